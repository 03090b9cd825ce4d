/* The formats in which records leave for other systems. */
#pragma once

#include "compare/comparison.h"
#include "store/scope.h"

#include <stdio.h>

/* Secrets are masked in the private tables that `db` shows, but not in its public views. */
struct export_source {
    struct db *db;
    const struct scope *scope;           /* always one build */
    const struct table *findings;        /* as for PART_FINDINGS, with any regressions */
    const struct comparison *comparison; /* with the baseline; NULL if there is none */
    const struct table *trend;           /* as trend.h describes it, up to this build */
};

void export_html(const struct export_source *source, FILE *out);
