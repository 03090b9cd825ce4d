/* A YAML file as a tree, within limits that keep any file quick to read. */
#pragma once

#include "base/list.h"

enum node_kind { NODE_EMPTY, NODE_TEXT, NODE_LIST, NODE_MAP };

struct node {
    enum node_kind kind;
    size_t line;
    const char *text;
    struct {
        LIST_OF(const struct node *);
    } children;    /* of a map: key, value, key, ... */
    size_t weight; /* its nodes, with every alias written out */
};

/* NULL, with "PATH:LINE: reason" in `*error`, if the file cannot be read. */
const struct node *tree_read(const char *path, const char **error);
