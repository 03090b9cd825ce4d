#include "cli/sides.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/sides.sql.h"
#include "compare/comparison.h"
#include "store/mask.h"
#include "store/read.h"

/* Each side has a connection of its own, since a connection has one scope. */
static struct snapshot open_build(const struct reader *reader, const char *path,
                                  struct scope_request request)
{
    struct db *db = store_open_for_reading(path);
    /* One side may come from an export, and its masked flag is not a changed flag. */
    mask_in_connection(db, reader->masking);
    struct scope scope = scope_select(db, &request);
    if (!db->error && scope.error)
        cli_fail("%s: %s", path_shown(path), scope.error);
    struct snapshot snapshot = snapshot_take(db, &scope);
    if (db->error)
        cli_fail("%s", store_explain_error(db, path));
    /* Two builds of a large tree take much memory as it is. */
    db_run(db, "PRAGMA cache_size = -2000; PRAGMA shrink_memory");
    return snapshot;
}

struct snapshot sides_open(const struct reader *reader, const char *name)
{
    return sides_open_part(reader, (struct scope_request){.build = name});
}

struct snapshot sides_open_part(const struct reader *reader, struct scope_request request)
{
    const char *name = request.build;
    request.is_one_build = true;
    if (!name)
        return open_build(reader, reader->path, request);
    bool is_database = text_among(path_suffix(name), ".db .sqlite .sqlite3");
    if (is_database && file_size(name) <= 0)
        cli_fail("%s %s", name, file_exists(name) ? "is not a database" : "does not exist");
    /* Closing a file of our own would drop the locks that SQLite holds on it. */
    is_database = is_database || file_same(name, reader->path) ||
                  text_starts(file_read(name, 16).data, "SQLite format 3");
    request.build = is_database ? "last" : name;
    return open_build(reader, is_database ? path_absolute(name) : reader->path, request);
}

struct snapshot sides_open_baseline(const struct reader *reader, const char *name,
                                    const struct snapshot *after)
{
    struct snapshot before =
        sides_open_part(reader, (struct scope_request){.build = name, .avoided_build = after->id});
    if (!text_equal(before.id, after->id))
        return before;
    if (!db_value(after->db, sql_idle_build_since, VALUES(as_text(after->id))).integer)
        cli_fail("the baseline is the build under test, %s; name an earlier one, such as last~1",
                 after->description);
    db_close(before.db);
    return (struct snapshot){0};
}

const char *sides_note_on_failure(const struct snapshot *side)
{
    FOR_EACH (shot, &side->shots)
        if (text_equal(shot->state, "failed"))
            return text_format(" (%s failed to build in %s)", shot_name(shot), side->id);
    return "";
}

struct snapshot sides_find_previous(const struct reader *reader, const struct snapshot *after)
{
    struct table *builds = db_query(after->db, sql_earlier_builds, VALUES(as_text(after->id)));
    FOR_EACH_ROW (row, builds) {
        struct snapshot before = open_build(
            reader, reader->path, (struct scope_request){.build = table_text(builds, row, "id")});
        struct comparison comparison = {.before = &before, .after = after};
        pairing_match(&comparison);
        FOR_EACH (pair, &comparison.pairs)
            if (pair->after->source)
                return before;
        db_close(before.db);
    }
    return (struct snapshot){0};
}

struct snapshot sides_open_previous(const struct reader *reader, const struct snapshot *after)
{
    struct snapshot before = sides_find_previous(reader, after);
    if (!before.db)
        cli_fail("no earlier build compiled any file of %s%s; build again, or name two builds from "
                 "'nvcc-trace builds'",
                 after->description, sides_note_on_failure(after));
    return before;
}
