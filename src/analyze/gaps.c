#include "analyze/gaps.h"

#include "analyze/gaps.sql.h"
#include "base/path.h"
#include "base/quantity.h"

enum { NAMED_OBJECTS = 4 };

static void add_untraced(struct table *problems, struct db *db)
{
    struct table *objects = db_query(db, sql_untraced, NO_VALUES);
    struct strings names = {0};
    FOR_EACH_ROW (row, objects) {
        const char *path = path_shown(table_text(objects, row, "path")),
                   *member = table_text(objects, row, "member");
        strings_add(&names, member ? text_format("%s(%s)", path, member) : path);
    }
    if (names.count)
        table_add(
            problems,
            VALUES(as_text("untraced"),
                   as_text(text_format(
                       "%s with device code reached a link without being traced (%s). The build "
                       "calls nvcc through another variable or by its path: clean, then run "
                       "'nvcc-trace make', which catches every call",
                       quantity_of((long long)names.count, "object"),
                       strings_sample(&names, NAMED_OBJECTS)))));
}

void gaps_report(struct document *document, struct db *db, const struct scope *scope)
{
    struct table *problems = db_query(db, sql_problems, VALUES(as_text(scope->build_id)));
    add_untraced(problems, db);
    FOR_EACH_ROW (row, problems) {
        long long calls = table_cell(problems, row, "calls")->integer;
        document_say(document, "Recording problem%s: %s.",
                     calls > 1 ? text_format(" in %lld calls", calls) : "",
                     table_text(problems, row, "message"));
    }
    document_add_table(document, "problems", problems, NULL);
}

size_t gaps_report_unjudged(struct document *document, struct db *db)
{
    struct table *files = db_query(db, sql_unjudged, NO_VALUES);
    struct strings names = {0};
    FOR_EACH_ROW (row, files)
        strings_add(&names, text_format("%s (%s)", path_shown(table_text(files, row, "source")),
                                        table_text(files, row, "reason")));
    if (names.count)
        document_say(document, "Flags and kernels are unknown, and were not checked, for %s.",
                     strings_sample(&names, NAMED_OBJECTS));
    document_add_table(document, "unchecked", files, NULL);
    return names.count;
}
