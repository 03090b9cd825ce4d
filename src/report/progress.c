#include "report/progress.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/secrets.h"
#include "base/statistics.h"
#include "model/edits.h"
#include "model/state.h"

#include <math.h>
#include <sys/param.h>

enum { SEARCHED_BUILDS = 200, RECORD_DELAY_S = 5 };

/* A file that has passed its expected time is taken to need this share of its time again. */
static const double overdue_share = 0.2;

/* The times of files come from a coarse clock. */
#define CLOCK_STEP_S 0.02

/* A target of an earlier build. */
struct usual {
    uint64_t key;
    double wall_s, started_at;
    bool is_link, is_due;
};

struct watched {
    bool has_plan, has_command; /* An earlier build ran the same command to its end. */
    bool is_forced;             /* A file was compiled although its output was the newer. */
    bool has_old_outputs;       /* The build is not the first in its folder. */
    struct {
        LIST_OF(struct usual); /* in the order in which they started */
    } plan;
    struct hash_map usual, counted, done_by_key;
    struct samples done_s; /* the time of each file that is done */
    double started_at, read_until, paced_s, paced_usual_s;
    int64_t surprises;
    uint64_t company; /* tells whether calls have come or gone since the last look */
    double changed_at;
};

/* pip gives each build other folders, so a source goes by its path in the project. */
static uint64_t key_of(const char *project_source, const char *output)
{
    return hash_text(0, project_source ? project_source : path_base(text_or(output, "")));
}

static const char *source_of(const struct running_build *build, const struct running_call *call)
{
    return text_or(call->unit.project_source, path_relative(call->unit.source, build->build.root));
}

const char *progress_name(const struct running_build *build, const struct running_call *call)
{
    if (call->unit.source)
        return source_of(build, call);
    return text_format("%s (link)", path_base(text_or(call->unit.output, "a.out")));
}

static struct history *history_at(struct watched_builds *watched, const char *path)
{
    struct history *history = hash_map_find(&watched->histories, hash_text(0, path));
    if (history || file_size(path) <= 0)
        return history;
    history = history_open(text_copy(path), HISTORY_UNMASKED);
    if (!history->db->error)
        return hash_map_put(&watched->histories, hash_text(0, path), history);
    history_close(history);
    return NULL;
}

static double modified_at(struct hash_map *known, const char *path)
{
    size_t *microseconds = hash_map_at(known, hash_text(0, path));
    if (!*microseconds)
        *microseconds = (size_t)(file_modified_at(path) * 1e6) + 1;
    return (double)(*microseconds - 1) / 1e6;
}

/* As the build tool judges it. A link is due whenever anything is. */
static bool is_due(const struct measurement *unit, const char *root, double started_at,
                   struct hash_map *times)
{
    const char *old_root = unit->build->root;
    if (!unit->source || !unit->output)
        return true;
    if (!text_equal(old_root, root))
        return !path_is_under(unit->output, old_root) ||
               !file_exists(path_join(root, path_relative(unit->output, old_root)));
    double made = modified_at(times, unit->output);
    if (!file_exists(unit->source))
        return !made && !file_exists(path_folder(unit->source));
    if (made < modified_at(times, unit->source) || made > started_at - CLOCK_STEP_S)
        return true;
    FOR_EACH (header, edits_own_digests(unit))
        if (made < modified_at(times, header->path))
            return true;
    return false;
}

static int by_start(const void *left, const void *right)
{
    return ORDER_OF(((const struct usual *)left)->started_at,
                    ((const struct usual *)right)->started_at);
}

/* The last one of this command, else of this project. */
static const struct recorded_build *find_earlier(struct history *history,
                                                 const struct recorded_build *now)
{
    struct build_list builds = build_read_newest(history, SEARCHED_BUILDS, false);
    const struct recorded_build *found = NULL;
    FOR_EACH (build, &builds) {
        if (text_equal((*build)->id, now->id) ||
            text_order((*build)->series_name, now->series_name) ||
            !(text_equal((*build)->project, now->project) || text_equal((*build)->root, now->root)))
            continue;
        if (build_same_goal(*build, now) && !build_is_unfinished(*build))
            return *build;
        found = found ? found : *build;
    }
    return found;
}

static void make_plan(struct watched *watched, struct history *history, const struct build *build,
                      const char *root)
{
    struct recorded_build now = {.id = build->id,
                                 .root = build->root,
                                 .folder = build->folder,
                                 .project = build->project,
                                 .argv = build->argv,
                                 .series_name = build->series_name};
    const struct recorded_build *earlier = find_earlier(history, &now);
    watched->has_plan = true;
    if (!earlier)
        return;
    const struct scope *state = state_of(earlier);
    struct hash_map times = {0};
    watched->has_command = build_same_goal(earlier, &now) && !build_is_unfinished(earlier);
    FOR_EACH (target, &state->targets) {
        const struct measurement *unit = target->measured ? target->measured : target->latest;
        if (unit->outcome == UNIT_FAILED || unit->usage.wall_s <= 0)
            continue;
        bool due = is_due(unit, root, watched->started_at, &times);
        watched->has_old_outputs |= !due;
        *LIST_ADD(&watched->plan) = (struct usual){
            key_of(unit->project_source, unit->output), unit->usage.wall_s, unit->started_at,
            !unit->source, due && build_same_goal(target->latest->build, earlier)};
    }
    LIST_SORT(&watched->plan, by_start);
    FOR_EACH (usual, &watched->plan)
        hash_map_put(&watched->usual, usual->key, usual);
}

static void count_done(struct watched *watched, const struct measurement *unit)
{
    uint64_t key = key_of(unit->project_source, unit->output);
    const struct usual *usual = hash_map_find(&watched->usual, key);
    if (unit->outcome == UNIT_UNRANKED ||
        (*hash_map_at(&watched->counted, hash_number((uint64_t)unit->n, unit->call_id)))++)
        return;
    ++*hash_map_at(&watched->done_by_key, key);
    watched->started_at = MIN(watched->started_at, unit->started_at);
    *LIST_ADD(&watched->done_s) = MAX(unit->usage.wall_s, 0);
    watched->surprises += !usual;
    bool had_output = clue_find(&unit->settings->clues, CLUE_HAD_OUTPUT);
    watched->has_old_outputs |= had_output;
    watched->is_forced |= had_output && !clue_find(&unit->settings->clues, CLUE_NEWER);
    watched->paced_s += usual ? MAX(unit->usage.wall_s, 0) : 0;
    watched->paced_usual_s += usual ? usual->wall_s : 0;
}

/* The database is asked only for a while after calls have come or gone. */
static void read_news(struct watched_builds *all, struct watched *watched,
                      const struct running_build *build)
{
    double now = clock_unix(), oldest = now;
    uint64_t company = 0;
    FOR_EACH (call, &build->calls) {
        company += hash_text(hash_number(0, call->pid), call->unit.source);
        oldest = MIN(oldest, now - call->elapsed_s);
    }
    watched->started_at = MIN(watched->started_at, oldest);
    watched->changed_at = company && company == watched->company ? watched->changed_at : now;
    watched->company = company;
    ARENA_LASTING;
    struct history *history =
        now - watched->changed_at < RECORD_DELAY_S ? history_at(all, build->database) : NULL;
    if (!history)
        return;
    const struct running_call *call = build->calls.items;
    if (!watched->has_plan && call)
        make_plan(watched, history, &build->build, text_or(call->unit.root, build->build.root));
    struct measurement_reader reader =
        measurement_select_since(history, build->build.id, watched->read_until);
    for (struct measurement unit; measurement_next(&reader, &unit);)
        if (watched->has_plan)
            count_done(watched, &unit);
    watched->read_until = watched->has_plan ? oldest - RECORD_DELAY_S : 0;
    history_catch_up(history);
}

/* The time at which each job slot will be free. */
static void add_job(struct samples *slots, double seconds)
{
    double *earliest = slots->items;
    FOR_EACH (slot, slots)
        earliest = *slot < *earliest ? slot : earliest;
    if (earliest)
        *earliest += seconds;
}

static double last_of(const struct samples *slots)
{
    double last = 0;
    FOR_EACH (slot, slots)
        last = MAX(last, *slot);
    return last;
}

static double rest_of(const struct running_call *call, double expected_s)
{
    return MAX(expected_s - call->elapsed_s, overdue_share * call->elapsed_s);
}

/* False if the earlier build does not tell what this one will do. */
static bool forecast_by_history(const struct watched *watched, const struct running_build *build,
                                struct progress *progress)
{
    /* One usual file weighs in, so that the first to end does not set the pace alone. */
    double weight =
               watched->done_s.count ? watched->paced_usual_s / (double)watched->done_s.count : 0,
           pace = weight ? (watched->paced_s + weight) / (watched->paced_usual_s + weight) : 1,
           links_s = 0;
    int64_t surprises = watched->surprises, to_come = progress->held;
    struct hash_map taken = {0};
    struct samples slots = {0};
    FOR_EACH (call, &build->calls) {
        uint64_t key = key_of(source_of(build, call), call->unit.output);
        const struct usual *usual = hash_map_find(&watched->usual, key);
        double usual_s = pace * (usual ? usual->wall_s : 0);
        ++*hash_map_at(&taken, key);
        /* A file that was not due shows that the build tool goes by more than we can see. */
        if (usual && !usual->is_due && !call->is_waiting)
            return false;
        surprises += !usual;
        if (call->is_waiting)
            add_job(&slots, usual_s);
        else
            *LIST_ADD(&slots) = rest_of(call, usual_s);
    }
    if (!watched->has_command || watched->is_forced || !slots.count ||
        2 * surprises > (int64_t)(watched->done_s.count + build->calls.count))
        return false;
    FOR_EACH (usual, &watched->plan) {
        size_t *seen = hash_map_at(&taken, hash_number(usual->key, 0));
        if (!usual->is_due || ++*seen <= hash_map_get(&watched->done_by_key, usual->key) +
                                             hash_map_get(&taken, usual->key))
            continue;
        to_come++;
        /* Only the links after the last compile cannot run beside others. */
        add_job(&slots, usual->is_link ? 0 : links_s + pace * usual->wall_s);
        links_s = usual->is_link ? links_s + pace * usual->wall_s : 0;
    }
    progress->to_come = to_come;
    progress->left_s = last_of(&slots) + links_s;
    return true;
}

static double left_if_each_takes(double each_s, const struct running_build *build, int64_t to_come)
{
    struct samples slots = {0};
    FOR_EACH (call, &build->calls)
        if (!call->is_waiting)
            *LIST_ADD(&slots) = rest_of(call, each_s);
    for (int64_t i = 0; i < to_come; i++)
        add_job(&slots, each_s);
    return last_of(&slots);
}

/* The files of a real build differ a hundredfold, and nothing tells which are still to come, so the
 * answer is a range. At its low end they are like the middle one so far, and the last is a quick
 * link. At its high end they are like the slowest, where a running file is taken as half done. */
static bool forecast_by_count(const struct watched *watched, const struct running_build *build,
                              struct progress *progress)
{
    struct tool_count count =
        progress->running ? running_count(build->calls.items) : (struct tool_count){0};
    double started = (double)(watched->done_s.count + build->calls.count);
    /* CMake's marks also count the files that are up to date, which ninja leaves out. */
    if (count.all <= 0 || count.done <= 0 || (!count.are_steps && watched->has_old_outputs))
        return false;
    double queued = count.are_steps ? count.all - count.done - (double)build->calls.count
                                    : started * (count.all - count.done) / count.done;
    progress->to_come = (int64_t)MAX(queued + 0.5, 0) + progress->held;
    if (!watched->done_s.count)
        return false;
    struct interval done_s = samples_range(&watched->done_s);
    double slowest_s = done_s.high;
    FOR_EACH (call, &build->calls)
        slowest_s = MAX(slowest_s, call->is_waiting ? 0 : 2 * call->elapsed_s);
    progress->least_left_s = left_if_each_takes(done_s.middle, build, progress->to_come - 1);
    progress->most_left_s = left_if_each_takes(slowest_s, build, progress->to_come);
    progress->left_s = sqrt(progress->least_left_s * progress->most_left_s);
    return true;
}

static const char *name_of(const struct build *build)
{
    struct strings words = json_strings(build->argv ? secrets_mask(build->argv) : NULL);
    if (build->label || !words.count)
        return text_or(build->label, path_base(build->root));
    words.items[0] = path_base(words.items[0]);
    return strings_join(&words, " ");
}

static struct watched *watch(struct watched_builds *all, const struct build *build)
{
    struct watched *watched = hash_map_find(&all->builds, hash_text(0, build->id));
    if (watched)
        return watched;
    ARENA_LASTING;
    watched = ARENA_NEW(struct watched);
    watched->started_at = build->started_at > 0 ? build->started_at : clock_unix();
    return hash_map_put(&all->builds, hash_text(0, build->id), watched);
}

struct progress progress_of(struct watched_builds *all, const struct running_build *build)
{
    struct watched *watched = watch(all, &build->build);
    read_news(all, watched, build);
    struct progress progress = {.name = name_of(&build->build),
                                .elapsed_s = clock_unix() - watched->started_at,
                                .left_s = UNKNOWN,
                                .least_left_s = UNKNOWN,
                                .most_left_s = UNKNOWN,
                                .done = (int64_t)watched->done_s.count,
                                .to_come = UNKNOWN,
                                .usual_s = arena_alloc(build->calls.count * sizeof(double))};
    FOR_EACH (call, &build->calls) {
        const struct usual *usual =
            hash_map_find(&watched->usual, key_of(source_of(build, call), call->unit.output));
        progress.usual_s[call - build->calls.items] = usual ? usual->wall_s : UNKNOWN;
        progress.memory_bytes += call->memory_bytes;
        progress.cores += call->cores;
        ++*(call->is_waiting ? &progress.held : &progress.running);
    }
    if (forecast_by_history(watched, build, &progress))
        progress.left_by = "history";
    else if (forecast_by_count(watched, build, &progress))
        progress.left_by = "count";
    return progress;
}

const char *progress_sentence(const struct progress *progress)
{
    struct buffer text = {0};
    buffer_format(&text, "%lld done, %lld running", (long long)progress->done,
                  (long long)progress->running);
    if (progress->held)
        buffer_format(&text, ", %lld waiting for memory", (long long)progress->held);
    if (progress->to_come > progress->held)
        buffer_format(&text, ", %lld to come", (long long)(progress->to_come - progress->held));
    if (progress->most_left_s >= 0)
        buffer_format(&text, "; %s to %s left", quantity_whole_seconds(progress->least_left_s),
                      quantity_whole_seconds(progress->most_left_s));
    else if (progress->left_s >= 0)
        buffer_format(&text, "; about %s left", quantity_whole_seconds(progress->left_s));
    return buffer_text(&text);
}
