/* Which builds mean to be the same thing: those of one project with one name in NVCC_TRACE_SERIES,
 * or else with one CI job and one output folder. All of that is on record with each build. */
#pragma once

#include "model/build.h"

/* Every build, oldest first, each with its `position` and its `project`. */
const struct build_list *series_read(struct history *history);
/* They may be of two histories, if series_read has seen both. */
bool series_same(const struct recorded_build *a, const struct recorded_build *b);
/* The same, whatever their projects. */
bool series_same_name(const struct recorded_build *a, const struct recorded_build *b);
/* For people, among the series of one project: its name, or "job linux, in build/release". */
const char *series_describe(const struct recorded_build *build);

/* Several builds of a series at one commit may be the entries of a matrix that has no names. These
 * are the flags and tools that tell such builds apart. */
struct distinctions {
    LIST_OF(struct distinction);
};

/* Adds what the two did differently to a source that both compiled. */
void series_distinguish(struct distinctions *distinctions, const struct recorded_build *a,
                        const struct recorded_build *b);
/* Whether the two are alike in each of these, as far as is known. */
bool series_agree(const struct distinctions *distinctions, const struct recorded_build *a,
                  const struct recorded_build *b);
/* Those that this build has, for people: "-G, CUDA 12.9". */
const char *series_describe_entry(const struct distinctions *distinctions,
                                  const struct recorded_build *build);
