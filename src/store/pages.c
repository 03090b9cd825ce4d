/* The layout is that of "Database File Format" in SQLite's manual. */
#include "store/pages.h"

#include "base/arena.h"

#include <string.h>
#include <sys/param.h>

enum { PAGE_SIZE_AT = 16, SMALLEST_PAGE = 512, LARGEST_PAGE = 65536, MOST_COLUMNS = 64 };
/* A table without rowids is stored as an index, and has rows on its inner pages too. */
enum { INDEX_INNER = 2, INDEX_LEAF = 10, TABLE_LEAF = 13 };
enum { SERIAL_REAL = 7, SERIAL_ZERO = 8, SERIAL_ONE = 9, SERIAL_FIRST_TEXT = 13 };

struct paged_file {
    struct bytes image;
    size_t page_size;
    page_row_visit *visit;
    void *context;
};

/* Past its end, a text reads as zeros and has NULL for `data`. */
static struct bytes take(struct bytes *text, uint64_t size)
{
    struct bytes taken = {text->data, size};
    if (!text->data || size > text->size)
        return *text = (struct bytes){0};
    *text = (struct bytes){text->data + size, text->size - size};
    return taken;
}

static uint64_t take_number(struct bytes *text, size_t size)
{
    struct bytes digits = take(text, size);
    uint64_t number = 0;
    for (size_t i = 0; i < digits.size; i++)
        number = number << 8 | (unsigned char)digits.data[i];
    return number;
}

static uint64_t take_varint(struct bytes *text)
{
    uint64_t number = 0;
    for (int i = 0; i < 8; i++) {
        uint64_t byte = take_number(text, 1);
        number = number << 7 | (byte & 0x7f);
        if (byte < 0x80)
            return number;
    }
    return number << 8 | take_number(text, 1);
}

static struct bytes page_numbered(const struct paged_file *file, uint64_t number)
{
    struct bytes rest = file->image;
    take(&rest, (number - 1) * file->page_size);
    return take(&rest, file->page_size);
}

/* What does not fit in the cell follows on a chain of other pages. */
static struct bytes take_payload(const struct paged_file *file, struct bytes *cell, uint64_t size,
                                 bool has_rowid)
{
    size_t usable = file->page_size, least = (usable - 12) * 32 / 255 - 23;
    size_t most = has_rowid ? usable - 35 : (usable - 12) * 64 / 255 - 23;
    if (size <= most || size > file->image.size)
        return take(cell, size);
    size_t local = least + (size - least) % (usable - 4);
    struct bytes part = take(cell, local <= most ? local : least);
    struct buffer payload = {0};
    for (uint64_t next = take_number(cell, 4); part.data;) {
        buffer_add_n(&payload, part.data, part.size);
        if (payload.size == size)
            return (struct bytes){payload.data, payload.size};
        struct bytes page = page_numbered(file, next);
        next = take_number(&page, 4);
        part = take(&page, MIN(page.size, size - payload.size));
    }
    return (struct bytes){0};
}

static struct value take_value(struct bytes *body, uint64_t serial)
{
    static const size_t widths[] = {0, 1, 2, 3, 4, 6, 8, 8};
    if (serial >= SERIAL_FIRST_TEXT && serial % 2) {
        struct bytes text = take(body, (serial - SERIAL_FIRST_TEXT) / 2);
        return as_text(text.data ? text_copy_n(text.data, text.size) : NULL);
    }
    if (serial == SERIAL_ZERO || serial == SERIAL_ONE)
        return as_count(serial == SERIAL_ONE);
    /* No table of ours holds a blob. */
    if (serial > SERIAL_REAL)
        *body = (struct bytes){0};
    if (!serial || serial > SERIAL_REAL)
        return (struct value){0};
    uint64_t bits = take_number(body, widths[serial]), sign = 1ULL << (8 * widths[serial] - 1);
    struct value real = {.type = VALUE_REAL};
    memcpy(&real.real, &bits, sizeof bits);
    return serial == SERIAL_REAL ? real : as_signed((int64_t)((bits ^ sign) - sign));
}

static void read_cell(const struct paged_file *file, struct bytes cell, bool has_rowid)
{
    uint64_t size = take_varint(&cell), rowid = has_rowid ? take_varint(&cell) : 0;
    struct bytes body = take_payload(file, &cell, size, has_rowid), start = body;
    struct bytes serials = take(&body, take_varint(&start));
    struct value cells[MOST_COLUMNS];
    size_t count = 0;
    for (take_varint(&serials); serials.size && count < MOST_COLUMNS; count++)
        cells[count] = take_value(&body, take_varint(&serials));
    if (!body.data || body.size || !count || (has_rowid && cells[0].type))
        return;
    if (has_rowid)
        cells[0] = as_signed((int64_t)rowid);
    file->visit(file->context, (struct values){cells, count}, has_rowid);
}

static void read_page(const struct paged_file *file, struct bytes page)
{
    struct bytes header = page;
    uint64_t type = take_number(&header, 1);
    if (type != TABLE_LEAF && type != INDEX_LEAF && type != INDEX_INNER)
        return;
    take(&header, 2);
    uint64_t cells = take_number(&header, 2);
    take(&header, type == INDEX_INNER ? 7 : 3);
    for (uint64_t i = 0; i < cells && header.data; i++) {
        struct arena_mark mark = arena_mark();
        struct bytes cell = page;
        /* On an inner page, a cell starts with the number of its child. */
        take(&cell, take_number(&header, 2) + (type == INDEX_INNER ? 4 : 0));
        read_cell(file, cell, type == TABLE_LEAF);
        arena_release(mark);
    }
}

void pages_read_rows(struct bytes image, page_row_visit *visit, void *context)
{
    struct bytes header = image;
    take(&header, PAGE_SIZE_AT);
    size_t stated = take_number(&header, 2);
    struct paged_file file = {image, stated == 1 ? LARGEST_PAGE : stated, visit, context};
    /* The first page holds only the schema. */
    for (size_t number = 2;
         file.page_size >= SMALLEST_PAGE && number <= image.size / file.page_size; number++)
        read_page(&file, page_numbered(&file, number));
}
