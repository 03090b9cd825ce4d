#include "cli/sides.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/sides.sql.h"
#include "compare/comparison.h"
#include "store/read.h"

/* Each side has a connection of its own, since a connection has one scope. */
static struct snapshot open_build(const char *path, const char *name, struct strings patterns)
{
    struct db *db = store_open_for_reading(path);
    struct scope scope =
        scope_select(db, &(struct scope_request){.build = name, .patterns = patterns});
    if (!db->error && scope.error)
        cli_fail("%s: %s", path_shown(path), scope.error);
    struct snapshot snapshot = snapshot_take(db, &scope);
    if (db->error)
        cli_fail("%s", store_explain_error(db, path));
    return snapshot;
}

struct snapshot sides_open(const struct reader *reader, const char *name)
{
    return sides_open_part(reader, name, (struct strings){0});
}

struct snapshot sides_open_part(const struct reader *reader, const char *name,
                                struct strings patterns)
{
    bool is_database = text_starts(file_read(name, 16).data, "SQLite format 3");
    if (!is_database && text_among(path_suffix(name), ".db .sqlite .sqlite3"))
        cli_fail("%s %s", name, file_exists(name) ? "is not a database" : "does not exist");
    return is_database ? open_build(path_absolute(name), "last", patterns)
                       : open_build(reader->path, name, patterns);
}

struct snapshot sides_open_previous(const struct reader *reader, const struct snapshot *after)
{
    struct table *builds = db_query(after->db, sql_earlier_builds, VALUES(as_text(after->id)));
    FOR_EACH_ROW (row, builds) {
        struct snapshot before =
            open_build(reader->path, table_text(builds, row, "id"), (struct strings){0});
        struct comparison comparison = {.before = &before, .after = after};
        pairing_match(&comparison);
        FOR_EACH (pair, &comparison.pairs)
            if (pair->after->source)
                return before;
        db_close(before.db);
    }
    cli_fail("no earlier build compiled any file of %s; build again, or name two builds from "
             "'nvcc-trace builds'",
             after->description);
}
