#include "store/scope.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/suggest.h"
#include "store/scope.sql.h"

#include <string.h>

static const char *unknown_build(struct db *db, const char *name)
{
    struct table *labels = db_query(db,
                                    "SELECT label FROM build WHERE label NOT NULL UNION SELECT "
                                    "git_branch FROM build WHERE git_branch NOT NULL",
                                    NO_VALUES);
    struct strings choices = {0};
    strings_add(&choices, "last");
    FOR_EACH_ROW (row, labels)
        strings_add(&choices, table_text(labels, row, "label"));
    const char *hint = suggest_hint(name, &choices);
    return text_format("no build is called '%s'%s", name,
                       *hint ? hint : "; 'nvcc-trace builds' lists them");
}

static const char *find_build(struct db *db, const char *name, const char *avoided,
                              const char **error)
{
    long long back = 0;
    if (text_equal(name, "last") || text_to_count(text_after(name, "last~"), &back)) {
        const char *id = db_value(db, sql_find_last_build, VALUES(as_count(back))).text;
        int64_t count =
            db_value(db, "SELECT count(*) FROM build WHERE has_work", NO_VALUES).integer;
        *error = id ? NULL
                    : text_format("there is no build '%s': the database holds %s", name,
                                  quantity_of(count, "build"));
        return id;
    }
    const char *id =
        db_value(db, sql_find_named_build, VALUES(as_text(name), as_text(avoided))).text;
    struct table *similar = db_query(db, sql_find_builds_by_prefix, VALUES(as_text(name)));
    if (!id && similar->rows.count == 1)
        id = table_text(similar, 0, "id");
    if (!id)
        id = db_value(db, sql_find_build_in_git, VALUES(as_text(name), as_text(avoided))).text;
    *error = id ? NULL : unknown_build(db, name);
    return id;
}

const char *scope_find_build(struct db *db, const char *name, const char **error)
{
    return find_build(db, name, NULL, error);
}

const char *scope_last_build_here(struct db *db)
{
    const char *id = db_value(db, sql_find_last_build_in_tree, VALUES(as_text(path_cwd()))).text;
    return id ? id : db_value(db, sql_find_last_build, VALUES(as_count(0))).text;
}

static int64_t count_scoped(struct db *db)
{
    return db_value(db, "SELECT count(*) FROM scoped", NO_VALUES).integer;
}

static void select_build(struct db *db, struct scope *scope)
{
    db_run(db, "DELETE FROM candidate");
    db_query(db, sql_candidates_in_build, VALUES(as_text(scope->build_id)));
    db_run(db, sql_choose);
    scope->description = db_value(db, sql_describe_build, VALUES(as_text(scope->build_id))).text;
}

static void select_tree(struct db *db, struct scope *scope)
{
    db_query(db, sql_candidates_in_tree,
             VALUES(as_text(text_equal(path_cwd(), "/") ? "" : path_cwd())));
    db_run(db, sql_find_newest);
    db_query(db, sql_add_links_out_of_tree, VALUES(as_text(path_cwd())));
    db_run(db, sql_find_newest);
    db_run(db, sql_choose);
    db_run(db, sql_drop_outdated);
    if (count_scoped(db)) {
        scope->description = db_value(db, sql_describe_tree, VALUES(as_text(path_cwd()))).text;
        return;
    }
    scope->build_id = db_value(db, sql_find_last_build, VALUES(as_count(0))).text;
    if (!scope->build_id)
        return;
    select_build(db, scope);
    scope->description = text_format("%s, the last one, since nothing is recorded under %s",
                                     scope->description, path_cwd());
}

static void select_file(struct db *db, const char *file, struct scope *scope)
{
    db_query(db, sql_candidates_for_file,
             VALUES(as_text(path_canonical(file)), as_text(file), as_text(path_cwd())));
    if (scope->build_id) {
        db_run(db, "CREATE TEMP TABLE named AS SELECT target_id FROM candidate");
        select_build(db, scope);
        db_run(db, "DELETE FROM scoped WHERE target_id NOT IN named");
        return;
    }
    db_run(db, sql_find_newest);
    db_run(db, sql_choose);
    scope->description = "the newest record";
}

/* What does not start at the working folder may start at any folder. */
struct strings scope_patterns(const struct strings *given)
{
    struct strings patterns = {0};
    FOR_EACH (pattern, given) {
        const char *real = file_is_folder(*pattern) ? path_real(*pattern) : NULL;
        strings_add(&patterns, real ? real : path_canonical(*pattern));
        if (**pattern != '/' && !file_exists(*pattern))
            strings_add(&patterns, text_format("*%s", path_absolute(path_join("/", *pattern))));
    }
    return patterns;
}

static void keep_matching(struct db *db, const struct strings *given, struct scope *scope)
{
    struct strings patterns = scope_patterns(given);
    db_query(db, sql_keep_matching, VALUES(as_text(json_array(&patterns))));
    scope->description = text_format("%s; only %s", scope->description, strings_join(given, ", "));
}

struct scope scope_select(struct db *db, const struct scope_request *request)
{
    struct scope scope = {0};
    db_run(db, sql_prepare);
    if (request->build &&
        !(scope.build_id = find_build(db, request->build, request->avoided_build, &scope.error)))
        return scope;
    if (request->is_one_build && !request->build && !(scope.build_id = scope_last_build_here(db))) {
        scope.error = "nothing was recorded there yet";
        return scope;
    }
    if (request->file)
        select_file(db, request->file, &scope);
    else if (scope.build_id)
        select_build(db, &scope);
    else
        select_tree(db, &scope);
    if (request->patterns.count && scope.description)
        keep_matching(db, &request->patterns, &scope);
    scope.count = count_scoped(db);
    return scope;
}
