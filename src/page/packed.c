#include "page/packed.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"

#include <string.h>

enum { DIGIT_BITS = 5, MORE = 1 << DIGIT_BITS, MINUS_ZERO = 1 };

struct column {
    struct hash_map positions; /* in `texts`, + 1 */
    struct strings texts;      /* as JSON */
};

struct packer {
    FILE *out;
    struct column *columns;
    size_t bytes;
    int64_t first_before;
};

static void put_code(struct packer *packer, uint64_t code)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    do {
        (void)fputc(digits[code % MORE + (code >= MORE ? MORE : 0)], packer->out);
        packer->bytes++;
    } while (code >>= DIGIT_BITS);
}

static void put_integer(struct packer *packer, int64_t number)
{
    put_code(packer, number < 0 ? -(uint64_t)number << 1 | 1 : (uint64_t)number << 1);
}

static void put_text(struct packer *packer, struct column *column, const char *text)
{
    size_t *position = hash_map_at(&column->positions, hash_text(0, text));
    if (!*position) {
        const char *quoted = json_string(text);
        strings_add(&column->texts, quoted);
        *position = column->texts.count;
        packer->bytes += strlen(quoted) + 1;
    }
    put_integer(packer, (int64_t)*position - 1);
}

static void put_row(struct packer *packer, sqlite3_stmt *row)
{
    int64_t first = sqlite3_column_int64(row, 0);
    put_integer(packer, first - packer->first_before);
    packer->first_before = first;
    for (int i = 1; i < sqlite3_column_count(row); i++) {
        if (sqlite3_column_type(row, i) == SQLITE_NULL)
            put_code(packer, MINUS_ZERO);
        else if (sqlite3_column_type(row, i) == SQLITE_TEXT)
            put_text(packer, &packer->columns[i], (const char *)sqlite3_column_text(row, i));
        else
            put_integer(packer, sqlite3_column_int64(row, i));
    }
}

void packed_write(struct db *db, const char *sql, size_t most_bytes, FILE *out)
{
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v2(db->handle, sql, -1, &statement, NULL);
    int count = sqlite3_column_count(statement);
    struct packer packer = {.out = out,
                            .columns = arena_alloc((size_t)count * sizeof(struct column))};
    struct strings keys = {0};
    for (int i = 0; i < count; i++)
        strings_add(&keys, sqlite3_column_name(statement, i));
    (void)fprintf(out, "{\"keys\":%s,\"cells\":\"", json_array(&keys));
    while (statement && (result = sqlite3_step(statement)) == SQLITE_ROW &&
           packer.bytes < most_bytes)
        put_row(&packer, statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        db_fail(db, result & 0xff, text_copy(sqlite3_errmsg(db->handle)));
    (void)fputs("\",\"texts\":[", out);
    for (int i = 0; i < count; i++)
        (void)fprintf(out, "%s[%s]", i ? "," : "", strings_join(&packer.columns[i].texts, ","));
    (void)fprintf(out, "],\"cut\":%s}", result == SQLITE_ROW ? "true" : "false");
    sqlite3_finalize(statement);
}
