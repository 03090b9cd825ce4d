/* One target on the two sides of a comparison, and what differs about it. */
#pragma once

#include "model/pairing.h"

enum pair_kind {
    PAIR_TIMED,       /* Both sides have a measured compile. */
    PAIR_NEW,         /* The earlier side did not have it. */
    PAIR_REMOVED,     /* The later side does not have it. */
    PAIR_UNMEASURED,  /* Both have it, or it is new, but a time is not known. */
    PAIR_ONLY_BEFORE, /* These two may be part of the other side too, which did not build them. */
    PAIR_ONLY_AFTER,
};

enum difference {
    SAME_WORK,   /* The input digests are equal, so a change in time is the machine's. */
    SLIGHT,      /* Something may differ, but nothing bears a change in time out. */
    SUBSTANTIAL, /* The amount of text or code bears it out, or the other files that changed alike.
                  */
};

/* docs/slower.md describes each. */
enum cause_kind {
    CAUSE_UNKNOWN,
    CAUSE_HEADER,
    CAUSE_FLAG,
    CAUSE_HOST_COMPILER,
    CAUSE_TOOLKIT,
    CAUSE_INSTANTIATIONS,
    CAUSE_SOURCE,
    CAUSE_INPUTS,
    CAUSE_ARCHITECTURE,
    CAUSE_NEW_FILE,
    CAUSE_REMOVED_FILE,
    CAUSE_MACHINE
};

const char *cause_name(enum cause_kind kind);

struct cause {
    enum cause_kind kind;
    const char *subject, *evidence;
    double change_s;
    int64_t sources; /* in a verdict, how many files it acts on */
};

struct cause_list {
    LIST_OF(struct cause);
};

/* Less those that name places or architectures, and macros that change in every build. */
struct flag_changes {
    struct strings added, removed;
};

struct pair {
    struct target old, new;                   /* A side that lacks it is zeroed. */
    const struct measurement *before, *after; /* the compiles whose times count; may be NULL */
    enum pair_kind kind;
    enum difference difference;
    const struct flag_changes *flags;
    double pace;   /* the machine's CPU time for the same work, after over before */
    int direction; /* 1 if slower past noise and thresholds, -1 if faster, else 0 */
    bool memory_grew;
    struct cause_list causes;
};

struct pair_list {
    LIST_OF(struct pair);
};

struct pair pair_of(const struct match *match, const struct match_list *all);
/* The newest record of it on the later side, else on the earlier. It gives the pair's name. */
const struct measurement *pair_subject(const struct pair *pair);
double pair_change_s(const struct pair *pair);
/* Equal for pairs whose tools and options changed alike, and 0 where they did not change. */
uint64_t pair_settings_change(const struct pair *pair);
/* For a file whose text has no size, the share by which `heavy` read more headers; else 0. */
double pair_header_growth(const struct measurement *light, const struct measurement *heavy);
/* The largest growth of its text, its code or what it links, as a share of the lighter side. With
 * a `direction` of -1 it is the largest shrinkage. */
double pair_growth(const struct pair *pair, int direction);
/* Why its change in time is not known, or NULL if it is. */
const char *pair_why_unmeasured(const struct pair *pair);
/* "added sm_90", or NULL. */
const char *pair_arch_changes(const struct pair *pair);
