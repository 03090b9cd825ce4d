#include "base/utf8.h"

#include "base/text.h"

#include <locale.h>
#include <wchar.h>

int32_t utf8_next(const char **text)
{
    static const int32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return UTF8_INVALID;
    int more = 1 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    int32_t code = bytes[0] & (0x3f >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF8_INVALID;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return UTF8_INVALID;
    *text += more;
    return code;
}

static bool is_control(int32_t code)
{
    bool reorders_text = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders_text;
}

const char *utf8_printable(const char *text)
{
    struct buffer shown = {0};
    while (*text) {
        const char *start = text;
        if (!is_control(utf8_next(&text)))
            buffer_add_n(&shown, start, (size_t)(text - start));
        else
            for (; start < text; start++)
                buffer_format(&shown, "\\x%02x", (unsigned char)*start);
    }
    return buffer_text(&shown);
}

static size_t character_width(int32_t code)
{
    static locale_t unicode;
    if (code < 0x300)
        return 1;
    if (!unicode)
        unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(unicode);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t utf8_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += character_width(utf8_next(&text));
    return width;
}

const char *utf8_valid(const char *text)
{
    struct buffer valid = {0};
    while (*text) {
        const char *start = text;
        if (utf8_next(&text) == UTF8_INVALID)
            buffer_add(&valid, "\xef\xbf\xbd");
        else
            buffer_add_n(&valid, start, (size_t)(text - start));
    }
    return buffer_text(&valid);
}
