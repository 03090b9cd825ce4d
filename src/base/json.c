#include "base/json.h"

#include "base/text.h"
#include "base/utf8.h"

#include <stdlib.h>
#include <string.h>

const char *json_string(const char *text)
{
    if (!text)
        return "null";
    struct buffer quoted = {0};
    buffer_add_char(&quoted, '"');
    /* Most texts need no escape, and exports write millions of them. */
    const char *plain = text;
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    buffer_add_n(&quoted, plain, (size_t)(text - plain));
    while (*text) {
        const char *start = text;
        int32_t code = utf8_next(&text);
        if (code == UTF8_INVALID)
            buffer_add(&quoted, "\\ufffd");
        else if (code == '"' || code == '\\')
            buffer_format(&quoted, "\\%c", (char)code);
        else if (code < 0x20 || (code >= 0x7f && code < 0xa0))
            buffer_format(&quoted, "\\u%04x", (unsigned)code);
        else
            buffer_add_n(&quoted, start, (size_t)(text - start));
    }
    buffer_add_char(&quoted, '"');
    return buffer_text(&quoted);
}

const char *json_array(const struct strings *texts)
{
    struct strings quoted = {0};
    FOR_EACH (text, texts)
        strings_add(&quoted, json_string(*text));
    return text_format("[%s]", strings_join(&quoted, ","));
}

static void add_code_point(struct buffer *text, unsigned long code)
{
    if (code >= 0x800)
        buffer_format(text, "%c%c", (int)(0xe0 | code >> 12), (int)(0x80 | (code >> 6 & 0x3f)));
    else if (code >= 0x80)
        buffer_add_char(text, (char)(0xc0 | code >> 6));
    buffer_add_char(text, (char)(code >= 0x80 ? 0x80 | (code & 0x3f) : code));
}

struct strings json_strings(const char *json)
{
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    struct strings items = {0};
    while (json && (json = strchr(json, '"'))) {
        struct buffer item = {0};
        for (json++; *json && *json != '"'; json++) {
            if (*json != '\\' || !json[1]) {
                buffer_add_char(&item, *json);
            } else if (*++json == 'u' && strnlen(json, 5) == 5) {
                add_code_point(&item, strtoul(text_copy_n(json + 1, 4), NULL, 16) & 0xffff);
                json += 4;
            } else {
                buffer_add_n(
                    &item,
                    strchr(letters, *json) ? &controls[strchr(letters, *json) - letters] : json, 1);
            }
        }
        strings_add(&items, buffer_text(&item));
        json += *json != '\0';
    }
    return items;
}
