#include "export/records.h"

#include "base/secrets.h"
#include "render/render.h"
#include "store/format.h"
#include "store/functions.h"
#include "store/mask.h"
#include "store/merge.h"
#include "store/prune.h"

/* Each has a view of its name, with a column call_id. */
static const char *const parts_of_call[] = {"units", "phases", "kernels", "flags"};

struct stream {
    struct db *db;
    FILE *out;
    bool masks;
    const char *part_queries[COUNT_OF(parts_of_call)];
    size_t written; /* of the part at hand */
};

static const char *query_of(const char *table, const char *build_id)
{
    const char *filter = text_equal(table, "builds") ? "id = :build_id"
                         : text_among(table, "calls timings")
                             ? "build_id = :build_id"
                             : "call_id IN (SELECT id FROM calls WHERE build_id = :build_id)";
    return text_format("SELECT * FROM %s WHERE %s", table, build_id ? filter : "true");
}

static const struct table *prepared(const struct stream *stream, const struct table *row)
{
    for (size_t i = 0; i < row->keys.count; i++) {
        struct value *cell = &row->rows.items[0][i];
        /* Many readers of JSON would round 63 bits to 53. */
        if (cell->type == VALUE_INTEGER && text_among(row->keys.items[i], "id call_id"))
            *cell = as_text(text_format("%lld", (long long)cell->integer));
        else if (stream->masks && cell->text && text_among(row->keys.items[i], "argv flag ci_url"))
            cell->text = secrets_mask(cell->text);
    }
    return row;
}

static void write_csv_line(const struct table *row, void *context)
{
    const struct stream *stream = context;
    render_csv_rows(prepared(stream, row), stream->out);
}

static void write_object(const struct table *row, void *context)
{
    struct stream *stream = context;
    (void)fputs(stream->written++ ? ", {" : "{", stream->out);
    render_json_members(prepared(stream, row), 0, stream->out);
    (void)fputc('}', stream->out);
}

static void write_part(const struct table *row, void *context)
{
    /* The first column is the call's id, which the line has already. */
    struct value *rest = row->rows.items[0] + 1;
    write_object(&(struct table){{row->keys.items + 1, row->keys.count - 1, 0}, {&rest, 1, 0}},
                 context);
}

static void write_json_line(const struct table *row, void *context)
{
    struct stream *stream = context;
    stream->written = 0;
    write_object(row, stream);
    (void)fputc('\n', stream->out);
}

static void write_whole_call(const struct table *call, void *context)
{
    struct stream *stream = context;
    struct value id = *table_cell(call, 0, "id");
    (void)fputc('{', stream->out);
    render_json_members(prepared(stream, call), 0, stream->out);
    (void)fputs(", \"build\": ", stream->out);
    stream->written = 0;
    db_each(stream->db, "SELECT * FROM builds WHERE id = :id",
            VALUES(named("id", *table_cell(call, 0, "build_id"))), write_object, stream);
    (void)fputs(stream->written ? "" : "null", stream->out);
    for (size_t i = 0; i < COUNT_OF(parts_of_call); i++) {
        (void)fprintf(stream->out, ", \"%s\": [", parts_of_call[i]);
        stream->written = 0;
        db_each(stream->db, stream->part_queries[i], VALUES(named("id", id)), write_part, stream);
        (void)fputc(']', stream->out);
    }
    (void)fputs("}\n", stream->out);
}

void records_write_jsonl(struct db *db, const struct records_request *request, FILE *out)
{
    struct stream stream = {.db = db, .out = out, .masks = request->masks};
    for (size_t i = 0; i < COUNT_OF(parts_of_call); i++)
        stream.part_queries[i] =
            text_format("SELECT * FROM %s WHERE call_id = :id", parts_of_call[i]);
    db_each(db, query_of(text_or(request->table, "calls"), request->build_id),
            VALUES(named("build_id", as_text(request->build_id))),
            request->table ? write_json_line : write_whole_call, &stream);
}

void records_write_csv(struct db *db, const struct records_request *request, FILE *out)
{
    const char *table = text_or(request->table, "calls");
    render_csv(
        &(struct document){
            .main_table = db_query(db, text_format("SELECT * FROM %s LIMIT 0", table), NO_VALUES)},
        out);
    db_each(db, query_of(table, request->build_id),
            VALUES(named("build_id", as_text(request->build_id))), write_csv_line,
            &(struct stream){.db = db, .out = out, .masks = request->masks});
}

static struct db *copy_with_functions(struct db *copy)
{
    if (!copy->error)
        store_add_functions(copy);
    return copy;
}

const char *records_write_sqlite(struct db *db, const struct records_request *request,
                                 const char *earlier, const char *path)
{
    struct db *history =
        earlier ? copy_with_functions(store_upgraded_copy(store_open_as_it_is(earlier))) : NULL;
    if (history)
        prune_alike(history, db);
    struct db *copy = copy_with_functions(db_copy(db));
    if (request->build_id)
        prune_all_but(copy, request->build_id);
    if (history) {
        store_merge_open(history, copy);
        db_close(copy);
        copy = history;
    }
    mask_for_export(copy, request->masks);
    /* This writes only live rows, into one file that needs no log beside it. */
    db_query(copy, "VACUUM INTO :path", VALUES(named("path", as_text(path))));
    db_close(copy);
    return copy->error;
}
