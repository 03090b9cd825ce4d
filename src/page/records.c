#include "page/records.h"

#include "analyze/gaps.h"
#include "analyze/labels.h"
#include "compare/diff.h"
#include "page/packed.h"
#include "page/records.sql.h"
#include "render/render.h"

#include <sys/param.h>

enum { MOST_CHANGES = 200, LEAST_ROOM = 100000 };

static struct table *profiles(struct db *db)
{
    struct table *table = db_query(db, sql_profiles, NO_VALUES);
    FOR_EACH_ROW (row, table)
        *table_cell(table, row, "label") = as_text(label_of_flags(table, row));
    return table;
}

/* A finding can be about every file, so its files go into the packed table of blames. */
static struct table *findings_without_files(struct db *db, const struct table *findings)
{
    struct table *table = table_new("id severity message evidence cost fix");
    FOR_EACH_ROW (row, findings) {
        table_add(table, NO_VALUES);
        FOR_EACH (key, &table->keys)
            *table_cell(table, row, *key) = *table_cell(findings, row, *key);
        db_repeat(db, sql_add_blame,
                  VALUES(as_count((int64_t)row), *table_cell(findings, row, "files")));
    }
    return table;
}

static void write_overview(const struct export_source *source, FILE *out)
{
    struct document document = {0};
    document_add_object(&document, "build",
                        db_query(source->db, sql_page_build, VALUES(as_text(source->project))));
    document_add_table(&document, "profiles", profiles(source->db), NULL);
    document_add_table(&document, "findings", findings_without_files(source->db, source->findings),
                       NULL);
    document_add_table(&document, "trend", source->trend, NULL);
    gaps_report(&document, source->db, source->scope);
    render_json(&document, out);
}

/* The pairs of files join the packed table of units. */
static void write_comparison(struct db *db, const struct comparison *comparison, FILE *out)
{
    struct document diff = {0}, kept = {0};
    diff_report(&diff, comparison, MOST_CHANGES);
    const struct table *files = diff.main_table;
    FOR_EACH_ROW (row, files)
        db_repeat(db, sql_add_pair,
                  VALUES(*table_cell(files, row, "source"), *table_cell(files, row, "output"),
                         *table_cell(files, row, "before_s"), *table_cell(files, row, "after_s"),
                         *table_cell(files, row, "verdict")));
    FOR_EACH (part, &diff) {
        if (!part->key || part->table == files)
            continue;
        part->table = table_head(part->table, MOST_CHANGES);
        *LIST_ADD(&kept) = *part;
    }
    document_add_object(&kept, "baseline", comparison->before->build);
    render_json(&kept, out);
}

static size_t room_left(size_t most_bytes, FILE *out)
{
    return (size_t)MAX((long)most_bytes - ftell(out), LEAST_ROOM);
}

static void write_table(struct db *db, const char *key, const char *sql, size_t most_bytes,
                        FILE *out)
{
    (void)fprintf(out, ",\n\"%s\":", key);
    packed_write(db, sql, most_bytes, out);
}

void page_write_data(const struct export_source *source, size_t most_bytes, FILE *out)
{
    struct db *db = source->db;
    db_query(db, sql_page_tables, VALUES(as_text(source->build_id)));
    (void)fputs("{\"overview\":", out);
    write_overview(source, out);
    if (source->comparison) {
        (void)fputs(",\"comparison\":", out);
        write_comparison(db, source->comparison, out);
    }
    write_table(db, "calls", sql_page_calls, SIZE_MAX, out);
    write_table(db, "units", sql_page_units, SIZE_MAX, out);
    write_table(db, "steps", sql_page_steps, SIZE_MAX, out);
    write_table(db, "blames", sql_page_blames, SIZE_MAX, out);
    write_table(db, "history", sql_page_history, SIZE_MAX, out);
    write_table(db, "flags", sql_page_flags, room_left(most_bytes, out) / 2, out);
    write_table(db, "kernels", sql_page_kernels, room_left(most_bytes, out), out);
    (void)fputc('}', out);
}
