#include "advise/model.h"

#include "advise/crowding.h"
#include "advise/model.sql.h"
#include "base/arena.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { JOB_BYTES = 12 << 20 };
/* Room for the few tasks and pieces that a change adds. */
enum { SPARE = 256 };

/* The recorded times of each piece, until they are turned into work. */
struct recording {
    struct model *model;
    struct table *calls;
    struct span *spans;
    double covered_until;
    size_t started_tasks;
};

static enum phase phase_named(const char *name)
{
    enum phase phase = PHASE_PREPROCESS;
    while (phase < PHASE_OTHER && !text_equal(phase_name(phase), name))
        phase++;
    return phase;
}

static void add_task(struct model *model, const struct table *calls, size_t row)
{
    double start =
        table_number(calls, row, "started_at") - table_number(model->build, 0, "started_at");
    const struct value *threads = table_cell(calls, row, "threads");
    *LIST_ADD(&model->tasks) =
        (struct task){.name = table_text(calls, row, "name"),
                      .is_nvcc = table_number(calls, row, "is_nvcc") > 0,
                      .threads = !threads->type         ? 1
                                 : threads->integer > 0 ? (int)threads->integer
                                                        : model->cores,
                      .rank = (double)row,
                      .asked_s = start - table_number(calls, row, "waited_s"),
                      .start_s = start,
                      .end_s = start + table_number(calls, row, "wall_s")};
}

/* Each task starts with a piece that holds the whole call, from which its steps are then taken. */
static void start_tasks_up_to(struct recording *recording, size_t count)
{
    struct model *model = recording->model;
    for (; recording->started_tasks < count; recording->started_tasks++) {
        size_t row = recording->started_tasks;
        struct task *task = &model->tasks.items[row];
        task->first = model->pieces.count;
        task->count = 1;
        recording->covered_until = task->start_s;
        recording->spans[task->first] = (struct span){task->start_s, task->end_s - task->start_s,
                                                      table_number(recording->calls, row, "cpu_s")};
        model->pieces.items[model->pieces.count++] =
            (struct piece){.phase = PHASE_OTHER,
                           .unit = UNKNOWN,
                           .bytes = table_number(recording->calls, row, "peak_rss_bytes")};
    }
}

static void add_step(const struct table *step, void *context)
{
    struct recording *recording = context;
    struct model *model = recording->model;
    size_t index = (size_t)table_number(step, 0, "task");
    start_tasks_up_to(recording, index + 1);
    struct task *task = &model->tasks.items[index];
    struct span span = {task->start_s + table_number(step, 0, "offset_s"),
                        table_number(step, 0, "wall_s"), table_number(step, 0, "cpu_s")};
    struct span *own = &recording->spans[task->first];
    double end = MAX(span.start_s + span.wall_s, recording->covered_until);
    own->wall_s = MAX(0, own->wall_s - (end - MAX(span.start_s, recording->covered_until)));
    own->cpu_s = MAX(0, own->cpu_s - span.cpu_s);
    recording->covered_until = end;
    model->pieces.items[task->first].bytes = 0;
    const struct value *unit = table_cell(step, 0, "unit");
    recording->spans[model->pieces.count] = span;
    struct piece *piece = &model->pieces.items[model->pieces.count++];
    *piece = (struct piece){.phase = phase_named(table_text(step, 0, "phase")),
                            .unit = unit->type ? (int)unit->integer : UNKNOWN,
                            .bytes = table_number(step, 0, "peak_rss_bytes"),
                            .output_bytes = table_number(step, 0, "output_bytes")};
    (void)snprintf(piece->arch, sizeof piece->arch, "%s",
                   table_text(step, 0, "arch") ? table_text(step, 0, "arch") : "");
    task->count++;
}

static void read_pieces(struct model *model, struct table *calls)
{
    size_t room =
        calls->rows.count + 1 +
        (size_t)db_value(model->db, "SELECT count(*) FROM replayed CROSS JOIN step USING (call_id)",
                         NO_VALUES)
            .integer;
    struct recording recording = {
        .model = model, .calls = calls, .spans = arena_alloc(room * sizeof(struct span))};
    model->pieces.items = arena_alloc(room * sizeof(struct piece));
    model->pieces.capacity = room;
    db_each(model->db, sql_steps, NO_VALUES, add_step, &recording);
    start_tasks_up_to(&recording, model->tasks.count);
    crowding_remove(model, recording.spans);
    FOR_EACH (task, &model->tasks)
        pieces_connect(model, task);
}

const char *model_choose_build(struct db *db, const char *newest_id)
{
    return db_value(db, sql_choose_build, VALUES(as_text(newest_id))).text;
}

struct model model_read(struct db *db, const char *build_id)
{
    struct model model = {.db = db,
                          .job_bytes = JOB_BYTES,
                          .build = db_query(db, sql_build, VALUES(as_text(build_id)))};
    model.cores = (int)MAX(1, table_number(model.build, 0, "cores"));
    model.wall_s =
        table_number(model.build, 0, "ended_at") - table_number(model.build, 0, "started_at");
    model.waited_s = table_number(model.build, 0, "waited_s");
    model.units = db_query(db, sql_units, NO_VALUES);
    struct table *calls = db_query(db, sql_calls, NO_VALUES);
    FOR_EACH_ROW (row, calls)
        add_task(&model, calls, row);
    read_pieces(&model, calls);
    struct table *edges = db_query(db, sql_link_edges, NO_VALUES);
    FOR_EACH_ROW (row, edges) {
        struct task *link = &model.tasks.items[(size_t)table_number(edges, row, "task")];
        size_t maker = (size_t)table_number(edges, row, "maker");
        /* A file of that name may have been there before this build made it again. */
        if (model.tasks.items[maker].end_s <= link->start_s)
            *LIST_ADD(&link->after) = maker;
    }
    if (model.tasks.count)
        order_infer(&model);
    return model;
}

static void *copy_of(const void *items, size_t count, size_t size)
{
    return memcpy(arena_alloc((count + SPARE) * size), items, count * size);
}

struct model model_copy(const struct model *model)
{
    struct model copy = *model;
    copy.tasks.items = copy_of(model->tasks.items, model->tasks.count, sizeof(struct task));
    copy.pieces.items = copy_of(model->pieces.items, model->pieces.count, sizeof(struct piece));
    copy.tasks.capacity = copy.tasks.count + SPARE;
    copy.pieces.capacity = copy.pieces.count + SPARE;
    return copy;
}

struct include_tree model_headers_of(const struct model *model, size_t unit)
{
    return headers_tree(model->db, table_cell(model->units, unit, "header_set")->integer,
                        table_text(model->units, unit, "cuda_headers"));
}

struct task *model_task_of(const struct model *model, size_t unit)
{
    return &model->tasks.items[(size_t)table_number(model->units, unit, "task")];
}

static double sum_and_scale(const struct model *model, size_t unit, const char *phases,
                            double factor)
{
    const struct task *task = model_task_of(model, unit);
    int n = (int)table_number(model->units, unit, "n");
    double seconds = 0;
    FOR_EACH_PIECE (piece, model, task)
        if (piece->unit == n && text_among(phase_name(piece->phase), phases)) {
            seconds += piece->seconds;
            piece->seconds *= factor;
        }
    return seconds;
}

double model_shorten(struct model *model, size_t unit, const char *phases, double share)
{
    return share * sum_and_scale(model, unit, phases, 1 - share);
}

double model_seconds(const struct model *model, size_t unit, const char *phases)
{
    return sum_and_scale(model, unit, phases, 1);
}

/* Each cicc parses the same text as cudafe++ does, with the same front end. */
double model_backend_share(const struct model *model, size_t unit)
{
    const struct task *task = model_task_of(model, unit);
    int n = (int)table_number(model->units, unit, "n"), runs = 0;
    FOR_EACH_PIECE (piece, model, task)
        runs += piece->unit == n && piece->phase == PHASE_CICC;
    double cicc = model_seconds(model, unit, "cicc");
    return cicc > 0 ? MAX(0, 1 - runs * model_seconds(model, unit, "cudafe++") / cicc) : 0;
}

struct indexes indexes_with(const struct indexes *indexes, size_t more)
{
    struct indexes longer = {0};
    FOR_EACH (index, indexes)
        *LIST_ADD(&longer) = *index;
    *LIST_ADD(&longer) = more;
    return longer;
}
