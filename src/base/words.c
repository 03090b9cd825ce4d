#include "base/words.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

struct strings words_split(const char *text, const char *separators, const char *quotes)
{
    struct strings words = {0};
    while (text && *(text += strspn(text, separators))) {
        struct buffer word = {0};
        for (char quote = 0; *text && (quote || !strchr(separators, *text)); text++) {
            if (*text == '\\' && text[1])
                buffer_add_char(&word, *++text);
            else if (quote ? *text == quote : strchr(quotes, *text) != NULL)
                quote = (char)(quote ? '\0' : *text);
            else
                buffer_add_char(&word, *text);
        }
        strings_add(&words, buffer_text(&word));
    }
    return words;
}

static void expand(const struct strings *words, int depth, int *files, struct strings *out)
{
    FOR_EACH (word, words) {
        bool may_read = **word == '@' && depth < WORDS_FILE_DEPTH && (*files)++ < WORDS_FILE_COUNT;
        const char *text = may_read ? file_read(*word + 1, WORDS_FILE_SIZE).data : NULL;
        struct strings inner = words_split(text, WORDS_BLANKS, "\"'");
        if (text)
            expand(&inner, depth + 1, files, out);
        else
            strings_add(out, *word);
    }
}

struct strings words_expand_files(const struct strings *words)
{
    struct strings expanded = {0};
    int files = 0;
    expand(words, 0, &files, &expanded);
    return expanded;
}

bool words_have(const struct strings *words, const char *patterns)
{
    FOR_EACH (word, words)
        if (text_among(*word, patterns))
            return true;
    return false;
}

static const char *value_at(const char *const *word, const char *name)
{
    const char *rest = text_after(*word, name);
    if (!rest)
        return NULL;
    if (!*rest)
        return word[1];
    if (*rest == '=')
        return rest + 1;
    /* Tools have long options that start with -o, such as cicc's -olto. */
    return strlen(name) == 2 && name[1] != 'o' ? rest : NULL;
}

struct strings words_values(const struct strings *words, const char *name)
{
    struct strings values = {0};
    FOR_EACH (word, words)
        if (value_at(word, name))
            strings_add(&values, value_at(word, name));
    return values;
}

const char *words_value(const struct strings *words, const char *names)
{
    const char *value = NULL;
    struct strings each = strings_split(names, " ");
    FOR_EACH (word, words)
        FOR_EACH (name, &each)
            if (value_at(word, *name))
                value = value_at(word, *name);
    return value;
}
