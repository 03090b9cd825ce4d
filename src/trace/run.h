/* Runs a whole build with the probe preloaded, so that every compiler in it comes to us. */
#pragma once

#include "base/list.h"
#include "shims/notes.h"
#include "store/db.h"
#include "store/record.h"

struct run_result {
    int wait_status;
    const char *build_id; /* NULL if the build is part of an outer one */
    double started_at, wall_s;
};

/* `label` may be NULL. Exits as a shell would if there is no such command. */
struct run_result trace_run(const struct strings *argv, const char *label);
