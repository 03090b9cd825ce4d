#include "base/json.h"

#include "base/text.h"
#include "base/utf8.h"

const char *json_string(const char *text)
{
    if (!text)
        return "null";
    struct buffer quoted = {0};
    buffer_add_char(&quoted, '"');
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
