/* The decisions of the model and of the gate, on records that are made up in memory. */
#include "base/arena.h"
#include "base/path.h"
#include "compare/judgement.h"
#include "model/commits.h"
#include "model/lineage.h"
#include "model/sample.h"
#include "model/series.h"
#include "tests/unit/check.h"

static int judge(double after_s, enum difference difference, struct pace pace, double margin)
{
    struct config config = config_defaults();
    return judgement_of_time(&(struct time_evidence){10, after_s, pace, margin, 0, difference},
                             &config.regressions);
}

static const struct pace no_pace = {UNKNOWN, false};

TEST(the_same_work_is_never_slower)
{
    CHECK(judge(100, SAME_WORK, no_pace, UNKNOWN) == 0);
}

TEST(a_change_that_is_borne_out_needs_only_the_threshold)
{
    CHECK(judge(11.5, SUBSTANTIAL, no_pace, UNKNOWN) == 1);
    CHECK(judge(10.9, SUBSTANTIAL, no_pace, UNKNOWN) == 0);
    CHECK(judge(8.5, SUBSTANTIAL, no_pace, UNKNOWN) == -1);
}

TEST(any_other_change_must_pass_the_noise_on_record_or_else_a_wide_margin)
{
    CHECK(judge(14, SLIGHT, no_pace, UNKNOWN) == 0);
    CHECK(judge(16, SLIGHT, no_pace, UNKNOWN) == 1);
    CHECK(judge(14, SLIGHT, (struct pace){1, false}, UNKNOWN) == 1);
    CHECK(judge(12, SLIGHT, no_pace, 0.15) == 1);
    CHECK(judge(12, SLIGHT, no_pace, 0.25) == 0);
    CHECK(judge(16, SLIGHT, no_pace, 3) == 1);
}

TEST(a_slower_machine_excuses_and_only_a_sure_pace_accuses)
{
    CHECK(judge(20, SUBSTANTIAL, (struct pace){1.9, false}, UNKNOWN) == 0);
    CHECK(judge(9, SUBSTANTIAL, (struct pace){0.5, true}, UNKNOWN) == 1);
    CHECK(judge(9, SUBSTANTIAL, (struct pace){0.5, false}, UNKNOWN) == 0);
    CHECK(judge(10.5, SLIGHT, (struct pace){0.5, false}, UNKNOWN) == 0);
}

static struct history *empty_history(void)
{
    struct history *history = history_open(path_absolute("no-such.db"), HISTORY_OPERAND);
    history->builds = ARENA_NEW(struct build_list);
    return history;
}

/* Each word of `story` is a build: BRANCH,COMMIT,FLAG. Its id is its place, from "a" on. */
static struct recorded_build **tell(struct history *history, const char *story)
{
    struct strings words = words_of(story);
    FOR_EACH (word, &words) {
        struct strings parts = strings_split(*word, ",");
        struct recorded_build *build = *LIST_ADD(history->builds) =
            ARENA_NEW(struct recorded_build);
        *build = (struct recorded_build){.history = history,
                                         .id = text_format("%c", 'a' + (int)(word - words.items)),
                                         .root = "/p",
                                         .git_branch = parts.items[0],
                                         .git_commit = parts.items[1],
                                         .git_base_branch = "main",
                                         .started_at = (double)(word - words.items),
                                         .has_work = true};
        struct sample *sample = ARENA_NEW(struct sample);
        *LIST_ADD(sample) = (struct sampled_unit){
            .source = 1, .target = 2, .language = "cuda", .flags = words_of(parts.items[2])};
        sample_set(build, sample);
    }
    series_assign(history, history->builds);
    return history->builds->items;
}

/* For each build, the id of the first build of its series. */
static const char *series_in(const char *story)
{
    struct history *history = empty_history();
    struct recorded_build **builds = tell(history, story);
    struct buffer firsts = {0};
    FOR_EACH (build, history->builds) {
        size_t first = 0;
        while (!series_same(builds[first], *build))
            first++;
        buffer_add(&firsts, builds[first]->id);
    }
    history_close(history);
    return buffer_text(&firsts);
}

TEST(a_new_flag_or_its_revert_continues_a_series)
{
    CHECK_TEXT(series_in("main,c1,-O2 main,c2,-O3 main,c3,-O2"), "aaa");
}

TEST(two_series_exist_where_both_are_built_at_one_commit_or_in_turns)
{
    CHECK_TEXT(series_in("main,c1,-O2 main,c1,-G main,c2,-G main,c2,-O2 topic,c3,-G"), "abbab");
    CHECK_TEXT(series_in("main,c1,-O2 main,c2,-G main,c3,-O2 main,c4,-G"), "abab");
}

TEST(a_macro_that_changes_in_every_build_distinguishes_nothing)
{
    CHECK_TEXT(series_in("main,c1,-DNOW=7 main,c1,-DNOW=8 main,c1,-DNOW=9"), "aaa");
}

/* The baseline on main of the story's last build. Each word of `commits` is CHILD,PARENT... */
static const char *baseline_in(const char *commits, const char *story)
{
    struct history *history = empty_history();
    struct strings words = words_of(commits);
    FOR_EACH (word, &words)
        commits_set_parents(history, text_copy_n(*word, 2), text_replace(*word + 3, ",", " "));
    struct recorded_build **builds = tell(history, story);
    struct baseline baseline = lineage_baseline_on(builds[history->builds->count - 1], "main");
    history_close(history);
    return baseline.build ? baseline.build->id : NULL;
}

TEST(the_baseline_is_at_the_nearest_ancestor_else_the_newest_earlier_build)
{
    CHECK_TEXT(baseline_in("c2,c1 t1,c1", "main,c1,-O2 main,c2,-O2 topic,t1,-O2"), "a");
    CHECK_TEXT(baseline_in("c2,c1 t1,c1 t2,t1,c2", "main,c1,-O2 main,c2,-O2 topic,t2,-O2"), "b");
    CHECK_TEXT(baseline_in("", "main,c1,-O2 main,c2,-O2 topic,t1,-O2"), "b");
    CHECK_TEXT(baseline_in("t1,c1", "main,c1,-O2 main,c1,-G topic,t1,-O2"), "a");
    CHECK_TEXT(baseline_in("t2,t1", "topic,t1,-O2 topic,t2,-O2"), NULL);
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
    struct history *history = empty_history();
    const struct recorded_build *build = *tell(history, "main,c1,-O2");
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

TEST(only_equal_input_digests_are_the_same_work)
{
    struct measurement a = {.output_digest = 1, .source_digest = 2}, b = a;
    CHECK(!measurement_same_work(&a, &b));
    a.input_digest = b.input_digest = 3;
    b.output_digest = 4;
    CHECK(measurement_same_work(&a, &b));
}
