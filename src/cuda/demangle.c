#include "cuda/demangle.h"

#include "base/hash.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *, char *, size_t *, int *);

static demangler *find_demangler(void)
{
    static bool tried;
    static demangler *function;
    void *library = tried ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);
    tried = true;
    if (library)
        function = (demangler *)dlsym(library, "__cxa_demangle");
    return function;
}

static size_t length_without_parameters(const char *name)
{
    size_t length = strlen(name);
    for (int depth = 0; text_ends(name, ")") && length--;) {
        depth += (name[length] == ')') - (name[length] == '(');
        if (!depth)
            return length;
    }
    return strlen(name);
}

/* The name of a template's instantiation follows its return type, which need not be plain void. */
static const char *without_return_type(const char *name)
{
    const char *start = name;
    int depth = 0;
    if (!text_ends(name, ">"))
        return name;
    for (const char *at = name; *at && (depth || !text_starts(at, "operator")); at++) {
        depth +=
            (*at == '<' || *at == '(' || *at == '{') - (*at == '>' || *at == ')' || *at == '}');
        start = *at == ' ' && !depth ? at + 1 : start;
    }
    return depth ? name : start;
}

/* CUB and Thrust put their version and the list of architectures into an inline namespace. */
static const char *without_namespace(const char *name, const char *start)
{
    const char *found = strstr(name, start);
    const char *end = found ? strstr(found + strlen(start), "::") : NULL;
    return end ? text_replace(name, text_copy_n(found, (size_t)(end - found)), "") : name;
}

/* Reads one like "5sgemm", and moves past it; NULL if there is none. */
static const char *next_identifier(const char **at)
{
    char *word = NULL;
    size_t length = isdigit((unsigned char)**at) ? strtoul(*at, &word, 10) : 0;
    if (!length || strnlen(word, length) < length || !demangle_starts_name(word))
        return NULL;
    *at = word + length;
    return text_copy_n(word, length);
}

static const char *next_qualified(const char **at)
{
    struct strings words = {0};
    for (const char *word; (word = next_identifier(at));)
        if (!text_starts(word, "_GLOBAL__N"))
            strings_add(&words, word);
    return strings_join(&words, "::");
}

/* libstdc++ refuses names of over a thousand characters or so, which Thrust's often are. This keeps
 * the template's name, each name in its arguments that is spelled in full, and a hash of the rest.
 */
static const char *outline_of(const char *mangled)
{
    const char *at = mangled + strspn(mangled, "_ZNKL"), *name = next_qualified(&at);
    if (!*name || *at != 'I')
        return *name ? name : mangled;
    struct strings arguments = {0};
    while (*at) {
        bool is_local = text_starts(at, "ZN"), is_named = *at++ == 'N' || is_local;
        at += is_named ? strspn(at, "NK") : 0;
        const char *argument = next_qualified(&at);
        if (is_named && *argument)
            strings_add_once(&arguments,
                             text_format("%s%s", argument, is_local ? "()::{lambda}" : ""));
    }
    strings_add(&arguments, text_format("0x%08x", (unsigned)hash_text(0, mangled)));
    return text_format("%s<%s>", name, strings_join(&arguments, ", "));
}

const char *demangle_short(const char *symbol)
{
    /* Under -rdc, nvcc puts a prefix before the name of a static kernel. */
    const char *mangled = text_starts(symbol, "__nv_static_") ? strstr(symbol, "__Z") : NULL;
    mangled = mangled ? mangled + 1 : symbol;
    if (!text_starts(mangled, "_Z"))
        return symbol;
    int status;
    char *full = find_demangler() ? find_demangler()(mangled, NULL, NULL, &status) : NULL;
    const char *name = full ? text_or(text_after(full, "void "), full) : outline_of(mangled);
    name = without_return_type(text_copy_n(name, length_without_parameters(name)));
    free(full);
    name = text_replace(name, "(anonymous namespace)::", "");
    return demangle_without_versions(name);
}

const char *demangle_without_versions(const char *name)
{
    return without_namespace(without_namespace(name, "::CUB_"), "::THRUST_");
}

const char *demangle_without_file(const char *short_name)
{
    const char *colons = text_starts(short_name, "_INTERNAL_") ? strstr(short_name, "::") : NULL;
    return colons ? colons + strlen("::") : short_name;
}

const char *demangle_family(const char *short_name)
{
    const char *bracket = strchr(short_name, '<');
    return bracket ? text_format("%.*s<...>", (int)(bracket - short_name), short_name) : short_name;
}

const char *demangle_brief(const char *short_name)
{
    const char *name = short_name, *brackets = short_name + strcspn(short_name, "<");
    for (const char *colons; (colons = strstr(name, "::")) && colons < brackets;)
        name = colons + 2;
    return name;
}

const char *demangle_function(const char *short_name)
{
    struct buffer name = {0};
    int depth = 0;
    for (const char *at = short_name; *at; at++) {
        if (!depth && text_starts(at, "operator")) {
            const char *sign = at + strlen("operator");
            buffer_format(&name, "operator%.*s",
                          text_starts(sign, "()") ? 2 : (int)strspn(sign, "[]+-*/%=!&|^~"), sign);
            break;
        }
        if (!depth && (*at == '<' || *at == '('))
            buffer_add(&name, *at == '<' ? "<...>" : "()");
        depth += *at == '<' || *at == '(';
        if (!depth)
            buffer_add_char(&name, *at);
        depth -= depth && (*at == '>' || *at == ')');
    }
    return buffer_text(&name);
}

const char *demangle_last_name(const char *function)
{
    const char *colon = strrchr(function, ':'), *name = colon ? colon + 1 : function;
    return text_starts(name, "operator") ? name : text_copy_n(name, strcspn(name, "<"));
}

const char *demangle_start(const char *symbol)
{
    const char *at = symbol + strspn(symbol, "_ZNKL");
    return next_qualified(&at);
}

bool demangle_starts_name(const char *at)
{
    return isalpha((unsigned char)*at) || *at == '_';
}

/* Past the bracket that closes the one at `at`, or at the end of the text. */
static const char *past_brackets(const char *at)
{
    int depth = 0;
    do
        depth +=
            (*at == '<' || *at == '(' || *at == '{') - (*at == '>' || *at == ')' || *at == '}');
    while (*++at && depth);
    return at;
}

struct name_parts demangle_parts(const char **at)
{
    struct name_parts parts = {0};
    for (const char *start = *at;; start = *at + strlen("::")) {
        const char *end =
            *start == '{' ? past_brackets(start) : start + strspn(start, DEMANGLE_WORD);
        struct name_part *part = LIST_ADD(&parts);
        *part = (struct name_part){.word = {start, (size_t)(end - start)}};
        while (*end == '<' || *end == '(') {
            const char *open = end;
            end = past_brackets(open);
            if (*open == '<' && end - open > 1)
                part->arguments = (struct bytes){open + 1, (size_t)(end - open - 2)};
            part->is_function |= *open == '(';
        }
        *at = text_starts(end, " const::") ? end + strlen(" const") : end;
        if (!text_starts(*at, "::"))
            return parts;
    }
}
