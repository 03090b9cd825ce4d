/* The formats in which records leave for other systems. */
#pragma once

#include "compare/verdict.h"
#include "findings/failure.h"

#include <stdio.h>

struct export_source {
    const struct recorded_build *build;
    struct scope *scope; /* that build for a timeline, else perhaps the tree */
    bool is_current;     /* The user named no build, so the outputs on disk should be its own. */
    const char *project;
    const char *series;            /* NULL unless there are others */
    int64_t limit;                 /* of files to name */
    struct finding_list findings;  /* with any regressions */
    const struct verdict *verdict; /* against the baseline; NULL if there is none */
    struct failure failure;
    const char *why_no_baseline;
    const struct thresholds *thresholds;
    struct {
        LIST_OF(struct export_source);
    } others; /* for the page, the last build of each other series */
};

void export_html(const struct export_source *source, FILE *out);
void export_trace(const struct export_source *source, FILE *out);
void export_otlp(const struct export_source *source, FILE *out);
void export_markdown(const struct export_source *source, FILE *out);
void export_benchmark(const struct export_source *source, FILE *out);
void export_openmetrics(const struct export_source *source, FILE *out);
