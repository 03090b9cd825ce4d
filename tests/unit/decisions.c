/* The decisions of the model and of the gate, on records that are made up in memory. */
#include "base/arena.h"
#include "base/path.h"
#include "compare/noise.h"
#include "model/lineage.h"
#include "model/series.h"
#include "store/format.h"
#include "store/write.h"
#include "tests/unit/check.h"

static int direction_of(double before_s, double after_s, double margin)
{
    struct config config = config_defaults();
    return noise_direction(before_s, after_s, margin, &config.regressions);
}

TEST(a_change_must_pass_the_threshold_the_least_time_and_the_margin)
{
    CHECK(direction_of(10, 11.5, 0.05) == 1);
    CHECK(direction_of(10, 10.9, 0.05) == 0);
    CHECK(direction_of(11.5, 10, 0.05) == -1);
    CHECK(direction_of(10, 12, 0.25) == 0);
    CHECK(direction_of(10, 13, 0.25) == 1);
    CHECK(direction_of(0.1, 0.29, 0.05) == 0);
}

static struct history *empty_history(void)
{
    return history_open(path_absolute("no-such.db"), HISTORY_OPERAND);
}

/* Each word of `story` is a build of k.cu: BRANCH,COMMIT,FLAG... and perhaps its output. Its id is
 * its place, from "a" on. Each word of `commits` is CHILD,PARENT... */
static struct history *tell(const char *commits, const char *story, const char *ci)
{
    struct history *history = empty_history();
    struct strings builds = words_of(story), parents = words_of(commits);
    db_run(history->db, "COMMIT");
    for (size_t i = 0; i < builds.count; i++) {
        struct strings parts = strings_split(builds.items[i], ",");
        struct record record = {.id = (int64_t)i + 1,
                                .kind = KIND_COMPILE,
                                .effective = flags_unknown(),
                                .build = {.id = text_format("%c", 'a' + (int)i),
                                          .root = "/p",
                                          .project = "p",
                                          .ci = ci,
                                          .git_branch = parts.items[0],
                                          .git_commit = parts.items[1],
                                          .git_base_branch = "main",
                                          .started_at = (double)i + 1,
                                          .has_work = true}};
        struct unit unit = {.source = "/p/k.cu", .output = "/p/k.o", .language = "cuda"};
        for (size_t part = 2; part < parts.count; part++)
            if (*parts.items[part] == '/')
                unit.output = parts.items[part];
            else
                *LIST_ADD(&record.flags) =
                    (struct flag){.spelling = parts.items[part], .origin = "command line"};
        *LIST_ADD(&record.units) = unit;
        FOR_EACH (word, &parents)
            *LIST_ADD(&record.commits) =
                (struct commit){text_copy_n(*word, 2), text_replace(*word + 3, ",", " ")};
        store_write(history->db, &record);
    }
    CHECK_TEXT(history->db->error, NULL);
    return history;
}

#define IN_CI "{\"GITHUB_RUN_ID\":\"1\",\"GITHUB_JOB\":\"build\"}"
#define LINE "c2,c1 c3,c2 c4,c3 t1,c1 t2,c2 t3,c3"

static const struct recorded_build *last_of(struct history *history)
{
    const struct build_list *builds = series_read(history);
    return builds->items[builds->count - 1];
}

/* The baseline on main of the story's last build, or else why there is none. */
static const char *baseline_in(const char *commits, const char *story)
{
    struct history *history = tell(commits, story, IN_CI);
    struct baseline baseline = lineage_baseline_on(last_of(history), "main");
    history_close(history);
    return baseline.build ? baseline.build->id : baseline.reason;
}

/* The ids of the builds that the story's last build follows, itself first. */
static const char *lineage_in(const char *story, const char *ci)
{
    struct history *history = tell(LINE, story, ci);
    struct build_list lineage = lineage_of(last_of(history));
    struct buffer ids = {0};
    FOR_EACH (build, &lineage)
        buffer_add(&ids, (*build)->id);
    history_close(history);
    return buffer_text(&ids);
}

TEST(a_new_flag_or_its_revert_continues_a_series)
{
    CHECK_TEXT(lineage_in("main,c1,-O2 main,c2,-O3 main,c3,-O2", IN_CI), "cba");
    CHECK_TEXT(baseline_in(LINE, "main,c1,-DTILE=2 main,c2,-DTILE=4 topic,t2,-DTILE=150"), "b");
    CHECK_TEXT(baseline_in(LINE, "main,c1,-DTILE=2 main,c2,-DTILE=4 topic,t2,-DTILE=2"), "b");
}

TEST(another_output_folder_is_another_series)
{
    CHECK_TEXT(lineage_in("main,c1,/p/out/a/k.o main,c2,/p/out/b/k.o main,c3,/p/out/a/k.o", NULL),
               "ca");
    CHECK(text_contains(
        baseline_in(LINE, "main,c1,/p/a/k.o topic,t1,/p/b/k.o"),
        "no build of this series (job build, in b), only of others (job build, in a)"));
}

TEST(each_entry_of_an_unnamed_matrix_follows_its_equal)
{
    const char *story = "main,c1,-O2,-DAT=1 main,c1,-G,-DAT=1 main,c2,-G,-DAT=2 main,c2,-O2,-DAT=2";
    CHECK_TEXT(lineage_in(story, IN_CI), "da");
    CHECK_TEXT(lineage_in(text_format("%s main,c3,-O2 main,c3,-G", story), IN_CI), "fcb");
    CHECK_TEXT(lineage_in(text_format("%s main,c3,-O2 main,c3,-G", story), NULL), "fcb");
    CHECK_TEXT(baseline_in(LINE, text_format("%s topic,t2,-G,-DAT=3,-lineinfo", story)), "c");
}

TEST(an_entry_that_did_not_run_is_not_replaced_by_another)
{
    CHECK_TEXT(baseline_in(LINE, "main,c1,-O2 main,c1,-G main,c2,-G topic,t2,-O2"), "a");
    CHECK(text_contains(baseline_in(LINE, "main,c1,-O2 topic,t1,-O2 topic,t1,-G"),
                        "NVCC_TRACE_SERIES"));
}

TEST(with_no_equal_among_several_the_answer_asks_for_a_name)
{
    const char *reason = baseline_in(LINE, "main,c1,-O2 main,c1,-G topic,t1,-O3");
    CHECK(text_contains(reason, "(-O2; -G)") && text_contains(reason, "NVCC_TRACE_SERIES"));
}

TEST(trying_flags_by_hand_follows_the_build_before)
{
    CHECK_TEXT(lineage_in("main,c1,-O2 main,c2,-O2 main,c2,-O3 main,c2,-G", NULL), "dcba");
}

TEST(the_baseline_is_at_the_nearest_ancestor_else_the_newest_earlier_build)
{
    CHECK_TEXT(baseline_in("c2,c1 t1,c1", "main,c1,-O2 main,c2,-O2 topic,t1,-O2"), "a");
    CHECK_TEXT(baseline_in("c2,c1 t1,c1 t2,t1,c2", "main,c1,-O2 main,c2,-O2 topic,t2,-O2"), "b");
    CHECK_TEXT(baseline_in("", "main,c1,-O2 main,c2,-O2 topic,t1,-O2"), "b");
    CHECK_TEXT(baseline_in("t2,t1", "topic,t1,-O2 topic,t2,-O2"),
               "main has no build of this series");
}

static struct target compiled(const struct recorded_build *build, const char *source,
                              const char *output)
{
    static const struct settings settings = {.kind = KIND_COMPILE};
    struct measurement *unit = ARENA_NEW(struct measurement);
    *unit = (struct measurement){.build = build,
                                 .settings = &settings,
                                 .source = path_join("/p", source),
                                 .output = path_join("/p", output),
                                 .project_source = source,
                                 .project_output = output,
                                 .target_id = hash_text(0, output)};
    return (struct target){.latest = unit, .made = unit, .measured = unit, .is_current = true};
}

/* Each word of a side is SOURCE,OUTPUT. For each later output, the result has its earlier one. */
static const char *pairs_of(const char *before, const char *after)
{
    struct history *history = tell("", "main,c1,-O2", NULL);
    const struct recorded_build *build = last_of(history);
    struct scope scopes[2] = {{.history = history, .build = build},
                              {.history = history, .build = build}};
    for (size_t side = 0; side < 2; side++) {
        struct strings words = words_of(side ? after : before);
        FOR_EACH (word, &words)
            *LIST_ADD(&scopes[side].targets) = compiled(build, strings_split(*word, ",").items[0],
                                                        strings_split(*word, ",").items[1]);
    }
    struct match_list matches = {0};
    struct strings earlier = {0};
    pairing_match(&scopes[0], &scopes[1], &matches);
    FOR_EACH (match, &matches)
        if (match->after.latest)
            strings_add(&earlier,
                        match->before.latest ? match->before.latest->project_output : "none");
    history_close(history);
    return strings_join(&earlier, " ");
}

TEST(targets_pair_by_source_and_by_output_only_where_a_source_has_several)
{
    CHECK_TEXT(pairs_of("a.cu,old/a.o b.cu,old/b.o", "b.cu,new/x.o a.cu,new/y.o c.cu,new/a.o"),
               "old/b.o old/a.o none");
    CHECK_TEXT(pairs_of("a.cu,x/dbg/a.o a.cu,x/rel/a.o", "a.cu,y/rel/a.o a.cu,y/dbg/a.o"),
               "x/rel/a.o x/dbg/a.o");
    CHECK_TEXT(pairs_of("one/u.c,u.o", "two/u.c,u.o"), "none");
}

TEST(the_same_work_is_told_by_the_preprocessed_text_or_else_by_the_inputs)
{
    struct measurement a = {.output_digest = 1, .source_digest = 2}, b = a;
    CHECK(!measurement_same_work(&a, &b));
    a.input_digest = b.input_digest = 3;
    b.output_digest = 4;
    a.work_digest = 5;
    CHECK(measurement_same_work(&a, &b));
    b.work_digest = 6;
    CHECK(!measurement_same_work(&a, &b));
    b.work_digest = 5;
    b.input_digest = 7;
    CHECK(measurement_same_work(&a, &b));
}
