/* Where an export goes: to stdout, or to a file that appears whole or not at all. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

struct output {
    FILE *stream;
    const char *path;  /* NULL for stdout */
    const char *draft; /* the file being written; NULL where the stream leads straight out */
};

/* `name` is NULL or "-" for stdout. These fail with the reason, and leave no draft behind. */
struct output output_open(const char *name, bool needs_draft);
/* For one who reads the file before replacing it: waits until no other does so in its folder. */
void output_take_turn(const struct output *output);
/* A private file is for its owner alone; any other follows the umask. */
void output_close(struct output *output, bool is_private);
