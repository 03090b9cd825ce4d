/* What a command has to say, in an order and in no format yet. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/* A row with less than this share of a file is left out for people. */
#define SMALL_SHARE 0.02
/* A part with this share is explained further. */
#define LARGE_SHARE 0.2

enum part_kind {
    PART_LEAD, /* a sentence for people: the answer */
    PART_TEXT, /* any other */
    PART_TABLE,
    PART_ITEMS,    /* for people alone: in each row a heading, then lines that their keys label */
    PART_OBJECT,   /* a table of one row, for programs alone */
    PART_FINDINGS, /* a table of id, severity, message, evidence, cost, fix, files */
};

struct part {
    enum part_kind kind;
    const char *text;
    const char *key; /* a table's name for programs; NULL if it is for people alone */
    bool is_heading;
    const struct table *table;
    const char *shown; /* "KEY=HEADING,...": the columns for people; NULL for none */
};

struct document {
    LIST_OF(struct part);
    const struct table *main_table; /* for formats that hold only one; by default the first */
    const char *next_command, *next_gives; /* for people, after all parts; may be NULL */
    bool is_for_page;                      /* Its JSON has the labels for people too. */
    bool has_brief_findings;               /* People get one line for each. */
};

void document_lead(struct document *document, const char *format, ...) PRINTF_LIKE(2);
void document_say(struct document *document, const char *format, ...) PRINTF_LIKE(2);
/* Says how many of `all` rows a `limit`, which may be UNKNOWN, has left out. */
void document_say_cut(struct document *document, size_t all, int64_t limit);
/* Names the one command, without the tool's own name, that goes deeper and what it `gives`. */
void document_next(struct document *document, const char *command, const char *gives);
void document_add_table(struct document *document, const char *key, const struct table *table,
                        const char *shown);
void document_add_object(struct document *document, const char *key, const struct table *table);
void document_add_findings(struct document *document, const struct table *findings);
/* A lead that a blank line sets off from any sentence before it. */
void document_add_heading(struct document *document, const char *text);
void document_add_items(struct document *document, const struct table *items);
