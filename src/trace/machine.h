/* The machine that a call runs on, and the parts of its environment that may be stored. */
#pragma once

#include "store/record.h"

/* Differs between machines and between restarts. */
const char *machine_boot_id(void);
/* The same for processes whose pids can be compared. */
uint64_t machine_process_space(void);
const char *machine_name(void);
/* What this process may use, within its cgroup's limits. */
int machine_cores(void);
int64_t machine_memory_bytes(void);
struct machine_load machine_load(void);
/* JSON objects of a fixed list of variables: those that steer compilers, those that name a CI job.
 */
const char *machine_build_variables(void);
const char *machine_ci_variables(void);
