#include "cuda/short_names.h"

#include "base/arena.h"
#include "base/hash.h"
#include "cuda/demangle.h"
#include "cuda/origin.h"
#include "cuda/source.h"

#include <string.h>

/* In characters: a name that is shown with all its arguments, and an argument that is shown whole.
 */
enum { SHORT_NAME = 56, SHORT_ARGUMENT = 16, DEEPEST = 200 };

static bool is_off;

void short_names_turn_off(void)
{
    is_off = true;
}

static void add_plain(struct buffer *out, const char *at, const char *end, int depth);

/* The namespaces go. A class with arguments stays before its member, and a function before its
 * lambda. */
static void add_plain_name(struct buffer *out, const struct name_parts *parts, int depth)
{
    bool has_begun = false;
    FOR_EACH (part, parts) {
        if (!has_begun && !part->arguments.data && !part->is_function &&
            part != &parts->items[parts->count - 1])
            continue;
        buffer_add(out, has_begun ? "::" : "");
        has_begun = true;
        const char *number = memrchr(part->word.data, '#', part->word.size);
        if (number)
            buffer_format(out, "lambda%.*s", (int)strcspn(number, "}"), number);
        else
            buffer_add_n(out, part->word.data, part->word.size);
        if (!part->arguments.data)
            continue;
        buffer_add_char(out, '<');
        add_plain(out, part->arguments.data, part->arguments.data + part->arguments.size,
                  depth + 1);
        buffer_add_char(out, '>');
    }
}

static void add_plain(struct buffer *out, const char *at, const char *end, int depth)
{
    while (end > at && end[-1] == ' ')
        end--;
    while (at < end && depth < DEEPEST) {
        if (demangle_starts_name(at)) {
            struct name_parts parts = demangle_parts(&at);
            add_plain_name(out, &parts, depth);
        } else {
            size_t length = strspn(at, DEMANGLE_WORD);
            buffer_add_n(out, at, length ? length : 1);
            at += length ? length : 1;
        }
    }
}

struct row {
    const char *whole, *plain;
    const char *head, *suffix; /* what comes before and after its arguments */
    struct strings arguments;
    struct strings *words; /* of each argument */
};

struct rows {
    LIST_OF(struct row *);
};

/* A lambda and its function count as one word. */
static struct strings words_of(const char *argument)
{
    struct strings words = {0}, all = strings_split(argument, "<>(),*& ");
    const char *owners[DEEPEST + 1] = {0}, *at = argument;
    size_t depth = 0;
    FOR_EACH (word, &all) {
        for (const char *start = strstr(at, *word); at < start; at++)
            depth += (size_t)(*at == '<' && depth < DEEPEST) - (*at == '>' && depth);
        at += strlen(*word);
        if (text_starts(*word, "::") && owners[depth])
            strings_add_once(&words, text_format("%s%s", owners[depth], *word));
        else
            strings_add_once(&words, owners[depth] = *word);
    }
    return words;
}

static struct row *row_of(const char *name)
{
    struct row *row = ARENA_NEW(struct row);
    struct buffer plain = {0};
    if (strchr(name, '<'))
        add_plain(&plain, name, name + strlen(name), 0);
    row->whole = name;
    row->plain = plain.size ? buffer_text(&plain) : demangle_brief(name);
    row->head = text_copy_n(row->plain, strcspn(row->plain, "<"));
    row->arguments = source_template_arguments(row->plain);
    struct origin origin = origin_of(name);
    row->suffix = origin.kind == ORIGIN_FUNCTION || origin.kind == ORIGIN_TYPE
                      ? text_format(" for %s", demangle_brief(origin.name))
                      : "";
    return row;
}

static const struct strings *words_at(struct row *row, size_t position)
{
    static const struct strings none;
    if (position >= row->arguments.count)
        return &none;
    if (!row->words)
        row->words = arena_alloc(row->arguments.count * sizeof *row->words);
    if (!row->words[position].count)
        row->words[position] = words_of(row->arguments.items[position]);
    return &row->words[position];
}

static bool has_argument(const struct row *row, size_t position, const char *argument)
{
    return position < row->arguments.count && text_equal(row->arguments.items[position], argument);
}

/* Takes the word that most rivals lack, until no word tells the row from any that is left. */
static void add_telling_words(struct strings *pieces, struct row *row, size_t position,
                              struct rows *rivals)
{
    for (;;) {
        const char *best = NULL;
        size_t most = 0, kept = 0;
        FOR_EACH (word, words_at(row, position)) {
            size_t lacking = 0;
            FOR_EACH (rival, rivals)
                lacking += !strings_contain(words_at(*rival, position), *word);
            if (lacking > most) {
                most = lacking;
                best = *word;
            }
        }
        if (!best)
            return;
        strings_add_once(pieces, best);
        FOR_EACH (rival, rivals)
            if (strings_contain(words_at(*rival, position), best))
                rivals->items[kept++] = *rival;
        rivals->count = kept;
    }
}

/* `kin` are the rows that would look the same without their arguments. */
static const char *shorten(struct row *row, const struct rows *kin)
{
    struct rows rivals = {0};
    struct strings pieces = {0};
    FOR_EACH (other, kin)
        if (*other != row)
            *LIST_ADD(&rivals) = *other;
    for (size_t i = 0; i < row->arguments.count; i++) {
        const char *argument = row->arguments.items[i];
        size_t before = pieces.count, kept = 0;
        bool is_shared = true;
        FOR_EACH (other, kin)
            is_shared &= has_argument(*other, i, argument);
        if (!is_shared && strlen(argument) <= SHORT_ARGUMENT) {
            strings_add(&pieces, argument);
            FOR_EACH (rival, &rivals)
                if (has_argument(*rival, i, argument))
                    rivals.items[kept++] = *rival;
            rivals.count = kept;
        } else if (!is_shared) {
            add_telling_words(&pieces, row, i, &rivals);
        }
        if (pieces.count == before && !(before && text_equal(pieces.items[before - 1], "...")))
            strings_add(&pieces, "...");
    }
    const char *arguments = strings_join(&pieces, ", "), *origin = text_after(row->suffix, " for ");
    if (origin)
        arguments = text_replace(arguments, text_format("%s::", origin), "");
    return text_format("%s<%s>%s", row->head, arguments, row->suffix);
}

static struct rows *kin_of(struct hash_map *all, const struct row *row)
{
    uint64_t key = hash_text(hash_text(0, row->head), row->suffix);
    struct rows *kin = hash_map_find(all, key);
    return kin ? kin : hash_map_put(all, key, ARENA_NEW(struct rows));
}

/* Rows that still look alike get their namespaces back, or else a number. */
static void tell_apart(const struct rows *rows, struct hash_map *labels)
{
    struct hash_map counts = {0}, numbers = {0};
    FOR_EACH (row, rows)
        ++*hash_map_at(&counts, hash_text(0, hash_map_find(labels, hash_text(0, (*row)->whole))));
    FOR_EACH (row, rows) {
        uint64_t key = hash_text(0, (*row)->whole);
        const char *label = hash_map_find(labels, key);
        if (hash_map_get(&counts, hash_text(0, label)) < 2)
            continue;
        if (strlen((*row)->whole) <= SHORT_NAME || text_ends((*row)->whole, "<...>"))
            hash_map_put(labels, key, (*row)->whole);
        else
            hash_map_put(
                labels, key,
                text_format("%s #%zu", label, ++*hash_map_at(&numbers, hash_text(0, label))));
    }
}

struct strings short_names(const struct strings *names)
{
    struct hash_map labels = {0}, kin = {0};
    struct rows rows = {0};
    FOR_EACH (name, names)
        if (!is_off && *name && demangle_starts_name(*name) &&
            !hash_map_find(&labels, hash_text(0, *name))) {
            struct row *row = *LIST_ADD(&rows) = row_of(*name);
            *LIST_ADD(kin_of(&kin, row)) = row;
            hash_map_put(&labels, hash_text(0, *name), row->plain);
        }
    FOR_EACH (row, &rows)
        if (strlen((*row)->plain) > SHORT_NAME && (*row)->arguments.count)
            hash_map_put(&labels, hash_text(0, (*row)->whole), shorten(*row, kin_of(&kin, *row)));
    tell_apart(&rows, &labels);
    struct strings shortened = {0};
    FOR_EACH (name, names)
        *LIST_ADD(&shortened) = text_or(hash_map_find(&labels, hash_text(0, *name)), *name);
    return shortened;
}

const char *short_name(const char *name)
{
    struct strings shortened = short_names(&(struct strings){&name, 1, 0});
    return shortened.count ? shortened.items[0] : name;
}

void short_names_in(struct table *table, const char *key)
{
    struct strings names = {0};
    FOR_EACH_ROW (row, table)
        *LIST_ADD(&names) = table_text(table, row, key);
    struct strings shortened = short_names(&names);
    for (size_t row = 0; row < shortened.count; row++)
        *table_cell(table, row, key) = as_text(shortened.items[row]);
}
