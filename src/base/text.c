#include "base/text.h"

#include "base/arena.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *text_copy(const char *text)
{
    return text ? text_copy_n(text, strlen(text)) : NULL;
}

char *text_copy_n(const char *text, size_t length)
{
    return memcpy(arena_alloc(length + 1), text, length);
}

const char *text_lasting(const char *text)
{
    ARENA_LASTING;
    return text_copy(text);
}

char *text_vformat(const char *format, va_list values)
{
    char *formatted;
    int length = vasprintf(&formatted, format, values);
    if (length < 0)
        abort();
    char *text = text_copy_n(formatted, (size_t)length);
    free(formatted);
    return text;
}

char *text_format(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = text_vformat(format, values);
    va_end(values);
    return text;
}

bool text_equal(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

bool text_differs(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

const char *text_transition(const char *before, const char *after)
{
    return text_differs(before, after) ? text_format("%s to %s", before, after) : NULL;
}

int text_order(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) : !a - !b;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    return text && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool text_contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

const char *text_after(const char *text, const char *prefix)
{
    return text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

bool text_among(const char *word, const char *words)
{
    while (word && *words) {
        size_t length = strcspn(words, " ");
        bool is_prefix = length && words[length - 1] == '*';
        if (strncmp(word, words, length - is_prefix) == 0 && (is_prefix || !word[length]))
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

const char *text_unescape(const char *quoted, size_t length)
{
    char *text = text_copy_n(quoted, length), *to = text;
    for (const char *from = text; *from; to++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + from[3] - '0');
            from += 4;
        } else {
            from += *from == '\\' && from[1];
            *to = *from++;
        }
    }
    *to = '\0';
    return text;
}

bool text_to_count(const char *text, long long *count)
{
    if (!text || !isdigit((unsigned char)*text))
        return false;
    char *end;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (*end || errno)
        return false;
    *count = value;
    return true;
}

double text_number_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;
    if (!found)
        return -1;
    char *end;
    double value = strtod(found + strlen(label), &end);
    return end == found + strlen(label) ? -1 : value;
}

const char *text_replace(const char *text, const char *part, const char *replacement)
{
    struct buffer result = {0};
    for (const char *found; (found = strstr(text, part)); text = found + strlen(part)) {
        buffer_add_n(&result, text, (size_t)(found - text));
        buffer_add(&result, replacement);
    }
    buffer_add(&result, text);
    return buffer_text(&result);
}

const char *text_lower(const char *text)
{
    char *lower = text_copy_n(text, strlen(text));
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return lower;
}

const char *text_from_env(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *text_shell_word(const char *text)
{
    bool plain = *text;
    for (const char *c = text; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=,./:@%", *c));
    if (plain)
        return text;
    struct buffer word = {0};
    buffer_add_char(&word, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add(&word, "'\\''");
        else
            buffer_add_char(&word, *text);
    }
    buffer_add_char(&word, '\'');
    return buffer_text(&word);
}

void buffer_add_n(struct buffer *buffer, const char *text, size_t length)
{
    if (!buffer->data || buffer->size + length >= buffer->capacity) {
        buffer->capacity = 2 * buffer->size + length + 32;
        char *larger = arena_alloc(buffer->capacity);
        if (buffer->data)
            memcpy(larger, buffer->data, buffer->size);
        buffer->data = larger;
    }
    memcpy(buffer->data + buffer->size, text, length);
    buffer->size += length;
    buffer->data[buffer->size] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_n(buffer, text, strlen(text));
}

void buffer_add_char(struct buffer *buffer, char c)
{
    buffer_add_n(buffer, &c, 1);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    buffer_add(buffer, text_vformat(format, values));
    va_end(values);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}
