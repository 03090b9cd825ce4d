#include "base/secrets.h"

#include "base/json.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define TOKEN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

/* A name is secret if its last word is one of these, or ends in one of the endings. */
#define LAST_WORDS "key pass pwd pw pat auth authorization dsn cookie salt sig signature"
#define ENDINGS                                                                                \
    "token secret secrets password passwd passphrase credential credentials apikey accesskey " \
    "privatekey"
#define TOKEN_PREFIXES                                                                            \
    "ghp_* gho_* ghu_* ghs_* ghr_* github_pat_* glpat-* glcbt-* xoxb-* xoxp-* hf_* sk-* nvapi-* " \
    "AKIA* ASIA* AIza* eyJ*"

enum { SHORTEST_TOKEN = 20, LONGEST_SETTING = 5 };

/* "-DGitHubToken" gives git, hub, token. */
static struct strings words_of_name(const char *name, size_t length)
{
    struct buffer spaced = {0};
    for (size_t i = text_starts(name, "-D") ? 2 : 0; i < length; i++) {
        if (i && isupper((unsigned char)name[i]) && islower((unsigned char)name[i - 1]))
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
        if (text_ends(word, *ending))
            return true;
    return false;
}

/* TOKEN_DIM=128 is a setting of a model; TOKEN_PROD=a8f3 and PASSWORD=128 are secrets. */
static bool is_secret(const char *name, size_t length, const char *value)
{
    struct strings words = words_of_name(name, length);
    size_t digits = strspn(value, "0123456789");
    bool is_setting = digits && digits <= LONGEST_SETTING && !isalnum((unsigned char)value[digits]);
    FOR_EACH (word, &words) {
        bool is_last = word == &words.items[words.count - 1];
        if (has_secret_ending(*word) && (is_last || !is_setting))
            return true;
        if (is_last && text_among(*word, LAST_WORDS) && !is_setting)
            return words.count > 1 || !text_equal(*word, "pwd");
        if (!is_last && !is_setting && text_equal(word[1], "key") &&
            text_among(*word, "api access private license"))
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

/* The secret that the run of `length` name characters at `name` is, or introduces. */
static struct span find_secret(const char *name, size_t length)
{
    const char *after = name + length;
    if (length >= SHORTEST_TOKEN && text_among(name, TOKEN_PREFIXES))
        return (struct span){name, strspn(name, TOKEN_CHARACTERS ".")};
    if (text_starts(after, "://")) {
        const char *at = memrchr(after + 3, '@', strcspn(after + 3, "/" BLANKS));
        return at ? (struct span){after + 3, (size_t)(at - after - 3)} : (struct span){0};
    }
    /* CMake puts a type between name and value. */
    const char *equals =
        *after == ':' ? after + 1 + strspn(after + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") : after;
    const char *value = *equals == '=' ? equals + 1 : NULL;
    if (!value && *after == ' ' && after[1] != '-' &&
        (text_starts(name, "--") || text_starts(name, "Bearer ")))
        value = after + 1;
    if (value && (text_starts(name, "Bearer ") || is_secret(name, length, value)))
        return (struct span){value, value_length(value)};
    return (struct span){0};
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
