/* Learns which files a compile read. */
#pragma once

#include "record/observed.h"
#include "store/record.h"

/* Adds the settings with which a host compiler lists its headers in the scratch folder. */
void headers_request(const struct command *command, const struct scratch *scratch,
                     struct strings *settings);
/* Fills in the unit's headers, the source first. They stay empty where they cannot be told. */
void headers_read(const struct record *record, struct unit *unit, const struct command *command,
                  const struct scratch *scratch);
/* Whether the unit has a precompiled header, whose contents no compiler lists. */
bool headers_are_precompiled(const struct unit *unit, const struct command *command);
/* The folder of the toolkit's headers, if any of `headers` is one; else NULL. */
const char *headers_toolkit_folder(const struct header_list *headers);
