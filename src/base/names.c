#include "base/names.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 40, FAR = 1000 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, replacements and swaps of neighbours, letter case aside. */
static size_t edits_between(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_WORD || columns > LONGEST_WORD)
        return FAR;
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            cost[i][j] = i + j;
            if (i && j)
                cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                                 cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[rows][columns];
}

const char *suggest_closest(const char *word, const struct strings *choices)
{
    const char *closest = NULL;
    size_t letters = strlen(word) - strspn(word, "-");
    size_t fewest = letters > 4 ? 3 : 2;
    FOR_EACH (choice, choices) {
        size_t edits = edits_between(word, *choice);
        if (letters >= 3 && text_starts(*choice, word))
            edits = MIN(edits, 1);
        if (edits < fewest) {
            fewest = edits;
            closest = *choice;
        }
    }
    return closest;
}

const char *suggest_hint(const char *word, const struct strings *choices)
{
    const char *closest = suggest_closest(word, choices);
    return closest ? text_format("; did you mean '%s'?", closest) : "";
}

const char *names_at(const struct names *names, int value)
{
    return *(const char *const *)((const char *)names->rows + (size_t)value * names->row_size);
}

int names_find(const struct names *names, const char *name)
{
    for (int value = 0; (size_t)value < names->count; value++)
        if (text_equal(names_at(names, value), name))
            return value;
    return names->otherwise;
}

struct strings names_list(const struct names *names, size_t count)
{
    struct strings list = {0};
    for (int value = 0; (size_t)value < count; value++)
        strings_add(&list, names_at(names, value));
    return list;
}
