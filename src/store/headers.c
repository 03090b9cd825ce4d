#include "store/headers.h"

#include "base/arena.h"
#include "store/headers.sql.h"
#include "store/keys.h"
#include "store/sets.h"

#include <stdlib.h>
#include <string.h>

/* Stands for the source as an includer, so that a row can serve any source. */
enum { THE_SOURCE = 1 };

struct header_row {
    int64_t id, bytes;
    uint64_t path_id, includer_id, digest;
    const char *path;
};

struct part {
    LIST_OF(struct header_row);
};

static const struct field row_fields[] = {FIELD(struct header_row, id),
                                          FIELD(struct header_row, bytes),
                                          FIELD(struct header_row, path_id),
                                          FIELD(struct header_row, includer_id),
                                          FIELD(struct header_row, digest),
                                          FIELD(struct header_row, path),
                                          {0}};

static uint64_t key_of_part(const struct part *part)
{
    uint64_t key = hash_number(0, (int64_t)part->count);
    FOR_EACH (row, part) {
        key = hash_number(hash_number(key, (int64_t)row->path_id), (int64_t)row->includer_id);
        key = hash_number(hash_number(key, row->bytes), (int64_t)row->digest);
    }
    return key;
}

static int64_t write_row(struct db *db, const struct header_row *row)
{
    struct arena_mark mark = arena_mark();
    struct values cells = db_parameters(row_fields, row, NO_VALUES);
    struct header_row stored = {0};
    if (!db_select_one(db, sql_find_row, row_fields, cells, &stored)) {
        sets_write_text(db, row->path);
        db_repeat(db, sql_insert_row, cells);
        stored.id = db->error ? 0 : sqlite3_last_insert_rowid(db->handle);
    }
    arena_release(mark);
    return stored.id;
}

/* Rows get their numbers as they are first seen, so a list has few ranges: "[[1,57],[200,200]]". */
static struct value write_part(struct db *db, const struct part *part)
{
    struct value key = named("id", as_hash(key_of_part(part)));
    if (db_value(db, sql_has_part, VALUES(key)).integer)
        return key;
    struct buffer ranges = {0};
    long long last = 0;
    FOR_EACH (row, part) {
        long long id = write_row(db, row);
        if (row == part->items)
            buffer_format(&ranges, "[%lld,", id);
        else if (id != last + 1)
            buffer_format(&ranges, "%lld],[%lld,", last, id);
        last = id;
    }
    const char *json = part->count ? text_format("[%s%lld]]", buffer_text(&ranges), last) : "[]";
    db_repeat(db, sql_insert_part, VALUES(key, named("ranges", as_text(json))));
    return key;
}

static struct header_row row_of(const struct header_list *headers, const struct header *header)
{
    struct header_row row = {.path = header->path,
                             .path_id = (uint64_t)key_of_text(header->path).integer,
                             .bytes = header->bytes,
                             .digest = header->digest};
    if (header->included_by == 0)
        row.includer_id = THE_SOURCE;
    else if (header->included_by > 0 && header->included_by < header - headers->items)
        row.includer_id = (uint64_t)key_of_text(headers->items[header->included_by].path).integer;
    return row;
}

void header_lists_write(struct db *db, struct value key, const struct header_list *headers)
{
    if (!headers->count || db_value(db, sql_has_list, VALUES(named("id", key))).integer)
        return;
    struct part shape = {0}, own = {0};
    FOR_EACH (header, headers) {
        struct header_row row = row_of(headers, header);
        if (header == headers->items || header->digest) {
            *LIST_ADD(&own) = row;
            row.bytes = UNKNOWN;
            row.digest = 0;
        }
        if (header != headers->items)
            *LIST_ADD(&shape) = row;
    }
    db_repeat(db, sql_insert_list,
              VALUES(named("id", key), named("shape", write_part(db, &shape)),
                     named("own", write_part(db, &own))));
}

/* NULL if there is no such row. Those up to `last` are read with it. */
static const struct header_row *row_at(struct db *db, const char *sql, struct header_rows *rows,
                                       int64_t id, int64_t last)
{
    if ((size_t)id < rows->count && rows->items[id].path)
        return &rows->items[id];
    ARENA_LASTING;
    struct cursor cursor = db_select(
        db, sql, row_fields, VALUES(named("first", as_count(id)), named("last", as_count(last))));
    for (struct header_row row; db_next(&cursor, &row);) {
        while (rows->count <= (size_t)row.id)
            LIST_ADD(rows)->path = NULL;
        rows->items[row.id] = row;
    }
    return (size_t)id < rows->count && rows->items[id].path ? &rows->items[id] : NULL;
}

/* False if a row is missing. */
static bool read_part(struct db *db, const char *sql, struct header_rows *rows, const char *ranges,
                      struct part *part)
{
    part->count = 0;
    for (char *at = ranges ? strpbrk(ranges, "123456789") : NULL; at;
         at = strpbrk(at, "123456789")) {
        int64_t first = strtoll(at, &at, 10), last = *at ? strtoll(at + 1, &at, 10) : 0;
        for (int64_t id = first; id <= last; id++) {
            const struct header_row *row = id < INT32_MAX ? row_at(db, sql, rows, id, last) : NULL;
            if (!row)
                return false;
            *LIST_ADD(part) = *row;
        }
    }
    return ranges;
}

static void join_parts(const struct part *shape, const struct part *own, struct header *headers)
{
    struct hash_map places = {0};
    *hash_map_at(&places, THE_SOURCE) = 1;
    headers[0] =
        (struct header){own->items[0].path, UNKNOWN, own->items[0].bytes, own->items[0].digest};
    for (size_t i = 0, next_own = 1; i < shape->count; i++) {
        const struct header_row *row = &shape->items[i];
        if (next_own < own->count && own->items[next_own].path_id == row->path_id)
            row = &own->items[next_own++];
        int includer =
            row->includer_id ? (int)hash_map_get(&places, row->includer_id) - 1 : UNKNOWN;
        headers[i + 1] = (struct header){row->path, includer, row->bytes, row->digest};
        if (row->includer_id)
            *hash_map_at(&places, row->path_id) = i + 2;
    }
}

void header_lists_read(struct db *db, struct header_rows *rows, uint64_t key,
                       struct header_list *headers)
{
    /* A scope can have a hundred thousand lists, so they use these in turn. */
    static struct part shape, own;
    headers->count = 0;
    {
        ARENA_LASTING;
        struct stored_list {
            const char *shape, *own;
        } list = {0};
        static const struct field fields[] = {
            FIELD(struct stored_list, shape), FIELD(struct stored_list, own), {0}};
        db_select_one(db, sql_parts_of_list, fields, VALUES(named("id", as_hash(key))), &list);
        if (!read_part(db, sql_rows, rows, list.shape, &shape) ||
            !read_part(db, sql_rows, rows, list.own, &own) || !own.count)
            return;
    }
    while (headers->count <= shape.count)
        LIST_ADD(headers)->path = NULL;
    struct arena_mark mark = arena_mark();
    join_parts(&shape, &own, headers->items);
    arena_release(mark);
}

struct stored_parts {
    LIST_OF(struct stored_part);
};

struct stored_part {
    uint64_t id;
    const char *ranges;
};

static struct stored_parts read_stored_parts(struct db *db, const char *sql)
{
    static const struct field fields[] = {
        FIELD(struct stored_part, id), FIELD(struct stored_part, ranges), {0}};
    struct stored_parts parts = {0};
    DB_READ_ALL(&parts, db, sql, fields, NO_VALUES);
    return parts;
}

void header_lists_merge(struct db *db)
{
    struct stored_parts parts = read_stored_parts(db, sql_new_parts_of_other);
    struct header_rows rows = {0};
    struct part part = {0};
    FOR_EACH (stored, &parts)
        if (read_part(db, sql_rows_of_other, &rows, stored->ranges, &part))
            write_part(db, &part);
    db_run(db, sql_merge_lists);
}

void header_lists_drop_incomplete(struct db *db)
{
    struct stored_parts parts = read_stored_parts(db, sql_parts);
    struct header_rows rows = {0};
    struct part part = {0};
    FOR_EACH (stored, &parts)
        if (!read_part(db, sql_rows, &rows, stored->ranges, &part) ||
            key_of_part(&part) != stored->id)
            db_repeat(db, sql_delete_part, VALUES(named("id", as_hash(stored->id))));
    db_run(db, sql_delete_broken_lists);
}
