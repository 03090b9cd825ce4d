#include "store/series.h"

#include "base/arena.h"
#include "base/path.h"
#include "base/text.h"
#include "cuda/build_system.h"
#include "store/keys.h"
#include "store/series.sql.h"

#include <string.h>

/* What a build's folder rests on, the weakest first. The database holds these numbers. */
enum evidence {
    NO_EVIDENCE,
    LAST_BUILD, /* It compiled only new sources or nothing, and goes on with the build before it. */
    OWN_OUTPUTS, /* It is the project's first, or wrote the objects of known sources to new places.
                  */
    KNOWN_OBJECT
};

struct placed_build {
    const char *id, *project, *root, *argv, *output_folder;
    double started_at;
    int evidence;
};

struct output {
    const char *project_source, *project_output;
};

struct earlier_compile {
    const char *output_folder;
    bool has_output;
};

static const struct field build_columns[] = {FIELD(struct placed_build, id),
                                             FIELD(struct placed_build, project),
                                             FIELD(struct placed_build, root),
                                             FIELD(struct placed_build, argv),
                                             FIELD(struct placed_build, output_folder),
                                             FIELD(struct placed_build, started_at),
                                             FIELD(struct placed_build, evidence),
                                             {0}};
static const struct field output_columns[] = {
    FIELD(struct output, project_source), FIELD(struct output, project_output), {0}};
static const struct field earlier_columns[] = {
    FIELD(struct earlier_compile, output_folder), FIELD(struct earlier_compile, has_output), {0}};

/* The folders that lead to all of the outputs so far, and to this one. */
static const char *common_folder(const char *so_far, const char *output)
{
    const char *objects = build_systems[build_system_of_output(output)].object_folder;
    struct strings parts = strings_split(output, "/"), others = strings_split(so_far, "/");
    size_t shared = 0;
    while (shared + 1 < parts.count &&
           !text_equal(text_format("%s/", parts.items[shared]), objects) &&
           (!so_far ||
            (shared < others.count && text_equal(parts.items[shared], others.items[shared]))))
        shared++;
    /* What pip and mktemp name has a new name each time. */
    for (size_t i = 0; i < shared; i++)
        if (text_starts(parts.items[i], "tmp") && strlen(parts.items[i]) > strlen("tmp.xxxxxx"))
            shared = i;
    parts.count = shared;
    return strings_join(&parts, "/");
}

static void follow_last_build(struct db *db, struct placed_build *build)
{
    if (build->evidence != NO_EVIDENCE)
        return;
    build->output_folder =
        db_value(db, sql_folder_of_last_build, db_parameters(build_columns, build, NO_VALUES)).text;
    build->evidence = build->output_folder ? LAST_BUILD : NO_EVIDENCE;
}

static void note_output(struct db *db, struct placed_build *build, const struct output *output)
{
    struct earlier_compile earlier = {0};
    struct values target = VALUES(named("source", as_text(output->project_source)),
                                  named("output", as_text(output->project_output)));
    db_select_one(db, sql_earlier_folder, earlier_columns,
                  db_parameters(build_columns, build, target), &earlier);
    follow_last_build(db, build);
    if (earlier.has_output) {
        build->output_folder = earlier.output_folder;
        build->evidence = KNOWN_OBJECT;
    } else if (build->evidence == NO_EVIDENCE || earlier.output_folder ||
               (build->evidence == OWN_OUTPUTS && output->project_source)) {
        build->output_folder = common_folder(
            build->evidence == OWN_OUTPUTS ? build->output_folder : NULL, output->project_output);
        build->evidence = OWN_OUTPUTS;
    }
}

static void note_outputs(struct db *db, struct placed_build *build, const char *sql,
                         struct values which)
{
    struct cursor outputs = db_select(db, sql, output_columns, which);
    for (struct output output; build->evidence != KNOWN_OBJECT && db_next(&outputs, &output);)
        note_output(db, build, &output);
    sqlite3_reset(outputs.statement);
    follow_last_build(db, build);
    db_repeat(db, sql_set_folder, db_parameters(build_columns, build, NO_VALUES));
}

void series_note_call(struct db *db, const char *build_id, int64_t call_id)
{
    struct values which =
        VALUES(named("build", as_text(build_id)), named("call", as_count(call_id)));
    struct placed_build build = {0};
    if (db_select_one(db, sql_build, build_columns, which, &build) &&
        build.evidence != KNOWN_OBJECT)
        note_outputs(db, &build, sql_outputs_of_call, which);
}

int64_t series_target_term(const char *project_source, const char *project_output)
{
    /* Millions of these must not overflow their sum. series.sql cuts them alike. */
    return key_of_target(project_source, project_output).integer & 0xffffffffff;
}

void series_note_again(struct db *db)
{
    struct strings ids = db_texts(
        db, sql_builds_since, VALUES(named("since", db_value(db, sql_first_unsettled, NO_VALUES))));
    keys_add_functions(db);
    db_run(db, sql_set_target_sums);
    FOR_EACH (id, &ids) {
        struct arena_mark mark = arena_mark();
        struct values which = VALUES(named("build", as_text(*id)));
        struct placed_build build = {0};
        db_select_one(db, sql_build, build_columns, which, &build);
        build.evidence = NO_EVIDENCE;
        note_outputs(db, &build, sql_outputs_of_build, which);
        arena_release(mark);
    }
}
