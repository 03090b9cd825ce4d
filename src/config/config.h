/* The settings of `check` and of the findings, validated. A compiler call reads `memory` alone. */
#pragma once

#include "base/list.h"

#define CONFIG_FILE ".nvcc-trace.yaml"
#define CONFIG_MEMORY_EXAMPLES "auto, off, or a size such as 16GiB"
#define CONFIG_MEMORY_AUTO (-1.0)
/* No finding has the last, so a check that fails on it never does. */
enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR, SEVERITY_NEVER };
extern const struct names severity_names;
#define CONFIG_SEVERITIES "error warning note never"

/* `origin` is "FILE:LINE", or NULL for a default. */
struct setting {
    const char *value, *origin;
};

struct list_setting {
    struct strings values;
    const char *origin;
};

/* The first three are for each file, and the rest for each kernel. */
enum budget_kind {
    BUDGET_TIME,
    BUDGET_MEMORY,
    BUDGET_SIZE,
    BUDGET_REGISTERS,
    BUDGET_SPILLS,
    BUDGET_STACK
};
#define BUDGET_KINDS (BUDGET_STACK + 1)

/* A path pattern is absolute. What is not given is NULL or UNKNOWN. */
struct budget {
    const char *path, *kernel, *origin;
    double limits[BUDGET_KINDS];
};

struct exemption {
    const char *id, *path, *origin;
};

/* How much worse than its baseline a file or kernel may get. Shares are from 0 up. */
struct thresholds {
    double time_share, least_seconds, memory_share, spill_bytes;
    /* These are UNKNOWN unless the config sets them, since their defaults are more lenient. */
    double total_time_share, register_share, size_share;
    const char *origin;
};

struct config {
    struct strings files; /* that were read, the weakest first */
    struct thresholds regressions;
    struct setting profile, toolkit, fail_on, memory;
    struct list_setting architectures, forbidden_flags, required_flags;
    struct {
        LIST_OF(struct budget);
    } budgets;
    struct {
        LIST_OF(struct exemption);
    } ignore;
};

struct config config_defaults(void);
/* Reads the user's own file and then the project's. `ids` are the findings that can be ignored;
 * NULL stands for any. Returns NULL, or "FILE:LINE: what is wrong". */
const char *config_load(struct config *config, const struct strings *ids);
/* Reads one file over what `config` holds. */
const char *config_read(struct config *config, const char *path, const struct strings *ids);
const char *config_budget_key(enum budget_kind kind);
/* The limit of the memory guard: bytes, CONFIG_MEMORY_AUTO, or 0 for off. */
bool config_parse_memory(const char *text, double *limit);
