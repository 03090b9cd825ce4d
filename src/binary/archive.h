/* Walks the members of a static library as GNU's or BSD's ar writes it. Any bytes are safe input.
 */
#pragma once

#include "base/text.h"

enum { ARCHIVE_DEEPEST = 8 }; /* archives within archives */

struct archive {
    struct bytes image, rest, long_names;
    bool thin; /* the members are files of their own, named from the archive's folder */
};

struct archive_member {
    const char *name;
    struct bytes contents; /* empty in a thin archive */
    /* Where a thin archive lists a member of a plain one, `name` is that archive's, and this is
     * the member's place in it. Otherwise it is 0. */
    size_t origin;
};

bool archive_open(struct bytes image, struct archive *archive);
/* False after the last sound member. */
bool archive_next(struct archive *archive, struct archive_member *member);
/* The member at `origin`, in an archive that was just opened. */
bool archive_member_at(struct archive *archive, size_t origin, struct archive_member *member);
