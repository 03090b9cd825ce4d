#include "store/pages.h"
#include "base/arena.h"
#include "tests/unit/check.h"

#include <string.h>

struct totals {
    int64_t rows, numbers, text_bytes;
};

static void add_row(void *context, struct values row, bool has_rowid)
{
    struct totals *totals = context;
    if (!has_rowid || row.count != 3 || row.items[2].type != VALUE_TEXT)
        return;
    totals->rows++;
    totals->numbers += row.items[1].integer % 1000;
    totals->text_bytes += (int64_t)strlen(row.items[2].text);
}

/* The longest texts go on through several pages. */
static struct bytes make_database(void)
{
    return make_file("sqlite3 pages.db \"CREATE TABLE IF NOT EXISTS t (id INTEGER PRIMARY KEY, n, "
                     "text); REPLACE INTO t SELECT value, value, printf('%.*c', value * 100, 'x') "
                     "FROM generate_series(1, 100)\"",
                     "pages.db");
}

TEST(the_pages_of_a_sound_file_give_every_row)
{
    struct totals totals = {0};
    pages_read_rows(make_database(), add_row, &totals);
    CHECK(totals.rows == 100);
    CHECK(totals.numbers == 5050);
    CHECK(totals.text_bytes == 505000);
}

TEST(damaged_pages_give_no_more_text_than_the_file_holds)
{
    struct bytes sound = make_database();
    for (int round = 0; round < 300; round++) {
        struct arena_mark mark = arena_mark();
        struct totals totals = {0};
        pages_read_rows(random_damage(sound), add_row, &totals);
        CHECK(totals.text_bytes <= (int64_t)sound.size);
        arena_release(mark);
    }
}
