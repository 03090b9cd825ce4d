/* The formats in which records leave for other systems. */
#pragma once

#include "compare/comparison.h"
#include "store/scope.h"

#include <stdio.h>

/* Secrets are masked in the private tables that `db` shows, but not in its public views. */
struct export_source {
    struct db *db;
    const struct scope *scope; /* one build for a timeline, else perhaps the tree */
    const char *build_id;      /* the scope's, or the tree's newest */
    const char *project;
    double wall_s;
    bool failed;                         /* the build, or a call in it */
    int64_t limit;                       /* of files to name */
    const struct table *findings;        /* as for PART_FINDINGS, with any regressions */
    const struct comparison *comparison; /* with the baseline; NULL unless they share a file */
    const struct table *trend;           /* as trend.h describes it, up to this build */
};

void export_html(const struct export_source *source, FILE *out);
void export_trace(const struct export_source *source, FILE *out);
void export_otlp(const struct export_source *source, FILE *out);
void export_markdown(const struct export_source *source, FILE *out);
void export_benchmark(const struct export_source *source, FILE *out);
void export_openmetrics(const struct export_source *source, FILE *out);
