/* A recorded build as work that can be changed and run again in the simulator. */
#pragma once

#include "analyze/headers.h"
#include "cuda/phase.h"
#include "store/db.h"

struct indexes {
    LIST_OF(size_t);
};

/* One step. The first of each task stands for the driver's own time, and has no unit. */
struct piece {
    enum phase phase;
    int unit;       /* UNKNOWN for the whole call */
    char arch[16];  /* "sm_90", "compute_90" or "" */
    double seconds; /* on a machine with cores to spare */
    double cores;   /* that it keeps busy meanwhile */
    double bytes, output_bytes;
    struct indexes
        next; /* the pieces of its task that wait for it, counted from the task's first */
    size_t needs;
};

/* One call, or a stretch in which the build ran something that was not traced. */
struct task {
    const char *name;
    bool is_nvcc, is_untraced, is_inferred; /* the last: what it waits for was inferred */
    int threads;
    size_t first, count;            /* of the model's pieces */
    struct indexes after;           /* tasks that must end first */
    double rank;                    /* of the ready tasks, the lowest starts first */
    double asked_s, start_s, end_s; /* as recorded, from the build's start */
};

struct model {
    struct {
        LIST_OF(struct task);
    } tasks;
    struct {
        LIST_OF(struct piece);
    } pieces;
    struct db *db;
    struct table *build, *units; /* see model.sql; a unit's `task` is its index here */
    int jobs, cores;             /* as recorded */
    double wall_s, handover_s;   /* the second: from a call's end to the next one's start */
    double job_bytes;            /* that the wrapper and the driver hold beside a call's steps */
    double waited_s;             /* for the memory guard */
};

#define FOR_EACH_PIECE(piece, model, task)                               \
    for (struct piece * (piece) = (model)->pieces.items + (task)->first; \
         (piece) < (model)->pieces.items + (task)->first + (task)->count; (piece)++)

/* Of this project's recent builds, the newest that compiled much; NULL if there is none. */
const char *model_choose_build(struct db *db, const char *newest_id);
struct model model_read(struct db *db, const char *build_id);
/* Its tasks and pieces can be changed and added to, but its lists of indexes only replaced. */
struct model model_copy(const struct model *model);
/* Takes `share` of the time off one unit's pieces of the space-separated `phases`, and returns
 * the seconds that this saved. `unit` is a row of `units`. */
double model_shorten(struct model *model, size_t unit, const char *phases, double share);
double model_seconds(const struct model *model, size_t unit, const char *phases);
/* The share of a unit's cicc that is not parsing, and so follows the amount of device code. */
double model_backend_share(const struct model *model, size_t unit);
struct include_tree model_headers_of(const struct model *model, size_t unit);
struct task *model_task_of(const struct model *model, size_t unit);

/* A new list. */
struct indexes indexes_with(const struct indexes *indexes, size_t more);

/* The steps of model_read. */
void pieces_connect(struct model *model, const struct task *task);
void order_infer(struct model *model);
