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

/* Files and architectures that came or went are counted exactly. The rest of each phase's change
 * goes to the first cause that changed and can act on that phase. */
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

/* Less those that name places or architectures. */
struct flag_changes {
    struct strings added, removed;
};

struct pair {
    struct target old, new;                   /* A side that lacks it is zeroed. */
    const struct measurement *before, *after; /* the compiles whose times count; may be NULL */
    enum pair_kind kind;
    bool is_same_work; /* Then a change in time is the machine's. */
    bool is_stale; /* The baseline's commit changed it, and its build ended before compiling it. */
    const struct flag_changes *all_flags, *flags; /* `flags` is empty if they had no effect. */
    bool has_idle_flags; /* The same change of flags left another file's work as it was. */
    double pace;         /* the machine's CPU time for the same work, after over before */
    int direction;       /* 1 if slower past noise and thresholds, -1 if faster, else 0 */
    bool counts; /* Its change is the build's own: it has a direction, alone or with the other small
                    ones. */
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
/* Whether its work changed, and its time no more than chance could move it. */
bool pair_is_within_noise(const struct pair *pair);
/* Whether its source has another name now. */
bool pair_is_renamed(const struct pair *pair);
/* Whether `baseline` broke off before it came to this pair, at a later commit than the pair's last
 * compile. */
bool pair_was_not_reached(const struct pair *pair, const struct recorded_build *baseline);
/* Takes the times from such a pair, unless the record shows that those commits left it as it was.
 */
void pair_doubt_baseline(struct pair *pair, const struct scope *baseline);
/* For a file whose text has no size, the share by which `heavy` read more headers; else 0. */
double pair_header_growth(const struct measurement *light, const struct measurement *heavy);
/* Why its change in time is not known, or NULL if it is. */
const char *pair_why_unmeasured(const struct pair *pair);
/* "added sm_90", or NULL. */
const char *pair_arch_changes(const struct pair *pair);
