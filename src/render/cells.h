/* A table's values as texts, for the formats that people read and for those that programs do. */
#pragma once

#include "base/document.h"

struct shown_column {
    const char *heading;
    bool is_number, is_path;
    struct strings cells; /* printable, one per row */
};

struct shown_columns {
    LIST_OF(struct shown_column);
};

/* The columns that the part shows to people, less those that are empty in every row. */
struct shown_columns cells_for_people(const struct part *part);
/* A number in full, to the microsecond; NULL for a text or for NULL. */
const char *cells_exact_number(struct value value);
