/* One thing that is set up wrong, and what the rules that look for such things share. */
#pragma once

#include "base/hash.h"
#include "base/text.h"
#include "config/config.h"
#include "store/db.h"

enum severity { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR };

struct finding {
    const char *id, *cause;
    enum severity severity;
    const char *message; /* FILES stands for their number: "2 files" */
    const char *cost, *fix;
    struct strings files; /* sources, or outputs that have none */
    struct {
        LIST_OF(struct evidence);
    } evidence;
    struct hash_map seen;
};

/* What is the matter with some files. */
struct evidence {
    const char *text;
    struct strings names;
};

struct inquiry {
    struct db *db; /* with the tables of members.sql; NULL if there are no records */
    const struct config *config;
    const struct survey *survey; /* NULL unless this machine is to be judged */
    struct {
        LIST_OF(struct finding);
    } findings;
};

/* A file that a finding is about. Each part may be NULL. */
struct subject {
    const char *source, *output;
    const char *name; /* for people; by default the source, else the output */
};

/* Adds `text` as evidence about `subject` to the finding with the id and cause of `about`, which
 * is created if it is the first. Does nothing if the config ignores it. */
void finding_add(struct inquiry *inquiry, struct finding about, struct subject subject,
                 const char *text);
/* Adds one for each row, which has the columns source, output, name and evidence. */
void finding_add_row(struct inquiry *inquiry, struct finding about, const struct table *rows,
                     size_t row);
/* One line for each piece of evidence, up to a few. */
const char *finding_evidence(const struct finding *finding);

/* Each of these runs the rules of one file. */
void find_toolkit_conflicts(struct inquiry *inquiry);
void find_flag_mistakes(struct inquiry *inquiry);
void find_resource_trouble(struct inquiry *inquiry);
void find_policy_breaches(struct inquiry *inquiry);
void find_machine_trouble(struct inquiry *inquiry);
