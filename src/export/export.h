/* The formats in which records leave for other systems. */
#pragma once

#include "compare/verdict.h"
#include "findings/failure.h"

#include <stdio.h>

struct export_source {
    const struct recorded_build *build;
    struct scope *scope; /* that build for a timeline, else perhaps the tree */
    const char *project;
    int64_t limit;                 /* of files to name */
    struct finding_list findings;  /* with any regressions */
    const struct verdict *verdict; /* against the baseline; NULL if there is none */
    struct failure failure;
    const char *why_no_baseline;
    const struct thresholds *thresholds;
};

void export_html(const struct export_source *source, FILE *out);
void export_trace(const struct export_source *source, FILE *out);
void export_otlp(const struct export_source *source, FILE *out);
void export_markdown(const struct export_source *source, FILE *out);
void export_benchmark(const struct export_source *source, FILE *out);
void export_openmetrics(const struct export_source *source, FILE *out);
