#include "base/secrets.h"

#include "base/json.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"
#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* A name is a secret's if one of its words is among these, or ends in one of the endings. */
#define WORDS "key pass pwd pw pat auth authorization dsn cookie salt sig signature"
#define ENDINGS                                                                               \
    "token secret password passwd passphrase credential webhook apikey accesskey privatekey " \
    "secretkey licensekey dbpass"
/* After such a word, these make it a kernel's setting, as in KEY_TYPE. */
#define MEASURES "type t size bits bytes len length count num dim width"
#define TOKEN_PREFIXES                                                                            \
    "ghp_* gho_* ghu_* ghs_* ghr_* github_pat_* glpat-* glcbt-* xoxb-* xoxp-* hf_* sk-* nvapi-* " \
    "AKIA* ASIA* AIza* eyJ*"

enum { SHORTEST_TOKEN = 20, LONGEST_SETTING = 5 };

/* "-DGitHubToken" gives git, hub, token. */
static struct strings words_of_name(const char *name, size_t length)
{
    struct buffer spaced = {0};
    for (size_t i = text_starts(name, "-D") ? 2 : 0; i < length; i++) {
        if (i && isupper((unsigned char)name[i]) &&
            (islower((unsigned char)name[i - 1]) ||
             (i + 1 < length && islower((unsigned char)name[i + 1]))))
            buffer_add_char(&spaced, ' ');
        buffer_add_char(
            &spaced,
            (char)(isalpha((unsigned char)name[i]) ? tolower((unsigned char)name[i]) : ' '));
    }
    return strings_split(buffer_text(&spaced), " ");
}

static bool has_secret_ending(const char *word)
{
    struct strings endings = strings_split(ENDINGS, " ");
    FOR_EACH (ending, &endings)
        if (text_ends(word, *ending) || text_ends(word, text_format("%ss", *ending)))
            return true;
    return false;
}

static bool is_secret(const char *name, size_t length, const char *value)
{
    struct strings words = words_of_name(name, length);
    const char *plain = text_lower(text_copy_n(value, strcspn(value, BLANKS)));
    bool is_number =
        *plain && strlen(plain) <= LONGEST_SETTING && !plain[strspn(plain, "0123456789")];
    if (text_among(plain, "on off true false yes no 0 1") ||
        (text_starts(name, "PWD=") && *value == '/'))
        return false;
    FOR_EACH (word, &words) {
        if (text_among(word[1], MEASURES) ||
            !(text_among(*word, WORDS) || has_secret_ending(*word)))
            continue;
        /* MAX_TOKENS=2048 and NUM_PASS=3 are settings, and PASSWORD=2048 is not. */
        if (!is_number || text_among(*word, "passw* secret*"))
            return true;
    }
    return false;
}

/* To the next blank outside quotes. */
static size_t value_length(const char *value)
{
    const char *end = value;
    for (char quote = 0; *end && (quote || !strchr(BLANKS, *end)); end++) {
        if (*end == '\\' && end[1] && !strchr("\"'", end[1]))
            end++;
        else if (*end == quote)
            quote = 0;
        else if (!quote && strchr("\"'", *end))
            quote = *end;
    }
    return (size_t)(end - value);
}

struct span {
    const char *start; /* NULL if there is no secret here */
    size_t length;
};

/* The user and password of a URL. A password may hold a slash. */
static struct span find_login(const char *rest)
{
    size_t host = strcspn(rest, "/" BLANKS);
    const char *at = memrchr(rest, '@', memchr(rest, ':', host) ? strcspn(rest, BLANKS) : host);
    return at ? (struct span){rest, (size_t)(at - rest)} : (struct span){0};
}

/* After NAME=, make's NAME+=, CMake's NAME:TYPE=, a header's NAME: , JSON's "NAME":, or --NAME. */
static const char *value_after(const char *name, const char *after)
{
    const char *sign = after + strspn(after, "\\\"'");
    const char *equals = *sign == ':' ? sign + 1 + strspn(sign + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
                                      : sign + (*sign == '+' || *sign == '?');
    if (*equals == '=')
        return equals + 1;
    if (*sign == ':' && (sign > after || sign[1] == ' '))
        return sign + 1 + strspn(sign + 1, " ");
    return *after == ' ' && after[1] != '-' && text_starts(name, "--") ? after + 1 : NULL;
}

/* The secret that the run of `length` name characters at `name` is, or introduces. */
static struct span find_secret(const char *name, size_t length)
{
    const char *after = name + length, *value = value_after(name, after);
    if (length >= SHORTEST_TOKEN && text_among(name, TOKEN_PREFIXES))
        return (struct span){name, strspn(name, TOKEN_CHARACTERS ".")};
    if (text_starts(after, "://"))
        return find_login(after + 3);
    if (strncasecmp(name, "Bearer ", strlen("Bearer ")) == 0)
        value = after + 1;
    else if (!value || !is_secret(name, length, value))
        return (struct span){0};
    /* The header's first word is only its scheme. */
    bool has_scheme = strncasecmp(name, "Authorization:", strlen("Authorization:")) == 0;
    return (struct span){value, has_scheme ? strcspn(value, "\"'") : value_length(value)};
}

static const char *mask_text(const char *text)
{
    struct buffer masked = {0};
    const char *copied = text;
    for (const char *at = text; *at;) {
        size_t length = strspn(at, TOKEN_CHARACTERS);
        struct span secret = length ? find_secret(at, length) : (struct span){0};
        at += length ? length : 1;
        if (!secret.start || !*secret.start)
            continue;
        buffer_add_n(&masked, copied, (size_t)(secret.start - copied));
        buffer_add(&masked, SECRETS_MASK);
        at = copied = secret.start + secret.length;
    }
    return copied == text ? text : text_format("%s%s", buffer_text(&masked), copied);
}

/* One argument is one value, blanks and all. */
static const char *mask_argument(const char *word)
{
    const char *masked = mask_text(word), *first = strstr(masked, "=" SECRETS_MASK);
    bool leads = first && !memchr(masked, ' ', (size_t)(first - masked));
    return leads && first[strlen("=" SECRETS_MASK)]
               ? text_format("%.*s=" SECRETS_MASK, (int)(first - masked), masked)
               : masked;
}

static bool names_next_secret(const char *word, const char *next)
{
    return text_starts(word, "--") && !strchr(word, '=') && *next != '-' &&
           is_secret(word, strlen(word), next);
}

static const char *mask_json(const char *json)
{
    struct strings words = json_strings(json);
    struct buffer masked = {0};
    bool is_list = *json == '[', changed = false;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *safe = is_list ? mask_argument(word) : mask_text(word);
        if (is_list && i && names_next_secret(words.items[i - 1], word))
            safe = SECRETS_MASK;
        changed |= !text_equal(safe, word);
        buffer_format(&masked, "%c%s",
                      !i                      ? *json
                      : is_list || i % 2 == 0 ? ','
                                              : ':',
                      json_string(safe));
    }
    return changed ? text_format("%s%c", buffer_text(&masked), is_list ? ']' : '}') : json;
}

const char *secrets_mask(const char *text)
{
    return text_starts(text, "[\"") || text_starts(text, "{\"") ? mask_json(text)
                                                                : mask_argument(text);
}
