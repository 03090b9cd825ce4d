#include "analyze/labels.h"

#include "base/json.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

enum { MOST_ARCHS = 4 };

/* "sm_80,90+ptx", where the PTX is that of the last machine code; else "sm_90 compute_80". */
static void add_archs(struct strings *words, const char *json)
{
    static const char *const kinds[] = {"sm_", "compute_", "lto_"};
    struct strings archs = json_strings(json);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct strings numbers = {0};
        FOR_EACH (arch, &archs)
            if (text_starts(*arch, kinds[i]))
                strings_add(&numbers, text_after(*arch, kinds[i]));
        const char **last = words->count ? &words->items[words->count - 1] : NULL;
        if (text_equal(kinds[i], "compute_") && numbers.count == 1 && last &&
            text_starts(*last, "sm_") && text_ends(*last, numbers.items[0]))
            *last = text_format("%s+ptx", *last);
        else if (numbers.count > MOST_ARCHS)
            strings_add(words, text_format("%s%s..%s", kinds[i], numbers.items[0],
                                           numbers.items[numbers.count - 1]));
        else if (numbers.count)
            strings_add(words, text_format("%s%s", kinds[i], strings_join(&numbers, ",")));
    }
}

const char *label_of_flags(const struct table *table, size_t row)
{
    struct strings words = {0};
    bool debug = table_cell(table, row, "device_debug")->integer;
    const char *host = table_text(table, row, "host_opt"),
               *ptxas = table_text(table, row, "ptxas_opt");
    if (debug)
        strings_add(&words, "-G");
    if (ptxas && !debug && !text_equal(ptxas, "3"))
        strings_add(&words, text_format("ptxas-O%s", ptxas));
    if (table_cell(table, row, "maxrregcount")->integer)
        strings_add(&words,
                    text_format("maxrregcount=%.0f", table_number(table, row, "maxrregcount")));
    if (host)
        strings_add(&words, text_format("-O%s", host));
    if (table_cell(table, row, "host_debug")->integer)
        strings_add(&words, "-g");
    add_archs(&words, table_text(table, row, "archs"));
    if (table_cell(table, row, "fast_math")->integer)
        strings_add(&words, "fast-math");
    if (table_cell(table, row, "lineinfo")->integer)
        strings_add(&words, "lineinfo");
    return strings_join(&words, " ");
}

/* The parts of `output` that not all of `others` have: "debug" for debug/obj/a.o. */
static const char *distinction(const char *output, const struct table *others)
{
    struct strings parts = strings_split(output, "/");
    size_t head = parts.count - 1, tail = parts.count - 1;
    FOR_EACH_ROW (row, others) {
        struct strings other = strings_split(table_text(others, row, "output"), "/");
        for (size_t i = 0; i < head; i++)
            if (i >= other.count || !text_equal(parts.items[i], other.items[i]))
                head = i;
        for (size_t i = 0; i < tail; i++)
            if (i >= other.count ||
                !text_equal(parts.items[parts.count - 1 - i], other.items[other.count - 1 - i]))
                tail = i;
    }
    struct strings middle = {parts.items + head,
                             head + tail < parts.count ? parts.count - head - tail : 1, 0};
    return strings_join(&middle, "/");
}

const char *label_of_target(struct db *db, const char *source, const char *output)
{
    if (!source)
        return text_format("%s (%s)", output ? path_shown(output) : "/dev/null",
                           text_ends(output, ".a") ? "archive" : "link");
    struct table *others =
        db_query(db, "SELECT output FROM scoped WHERE source = ?1 AND output != ?2",
                 VALUES(as_text(source), as_text(output)));
    if (!others->rows.count || !output[strspn(output, "/")])
        return path_shown(source);
    return text_format("%s [%s]", path_shown(source), distinction(output, others));
}
