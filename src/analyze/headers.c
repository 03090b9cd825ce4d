#include "analyze/headers.h"

#include "analyze/headers.sql.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/quantity.h"

#include <string.h>

bool headers_is_system(const char *path, const char *cuda_headers)
{
    return path_is_under(path, cuda_headers) ||
           text_among(path, "/usr/include/* /usr/lib/* /usr/lib64/*") ||
           text_contains(path, "/lib/gcc/") || text_contains(path, "/lib/clang/") ||
           text_contains(path, "/include/c++/") || text_contains(path, "/sysroot/usr/include/");
}

struct include_tree headers_tree(struct db *db, int64_t header_set, const char *cuda_headers)
{
    struct include_tree tree = {0};
    struct table *rows = db_query(db, sql_header_rows, VALUES(as_hash((uint64_t)header_set)));
    FOR_EACH_ROW (row, rows) {
        const struct value *includer = table_cell(rows, row, "included_by");
        const char *path = table_text(rows, row, "path");
        double bytes = table_number(rows, row, "bytes");
        *LIST_ADD(&tree) = (struct inclusion){
            path,
            includer->type && (size_t)includer->integer < row ? (int)includer->integer : UNKNOWN,
            bytes, bytes, headers_is_system(path, cuda_headers)};
    }
    for (size_t i = tree.count; i--;)
        if (tree.items[i].included_by >= 0)
            tree.items[tree.items[i].included_by].bytes += tree.items[i].bytes;
    return tree;
}

bool headers_is_chosen(const struct include_tree *tree, const struct inclusion *header)
{
    /* nvcc and gcc include these two by themselves. */
    return header->included_by >= 0 && !tree->items[header->included_by].is_system &&
           !text_among(path_base(header->path), "cuda_runtime.h stdc-predef.h");
}

const char *headers_name(const struct inclusion *header)
{
    const char *name = header->is_system ? strstr(header->path, "/include/") : NULL;
    if (!name)
        return path_shown(header->path);
    name += strlen("/include/");
    if (text_starts(name, "c++/") && strchr(name + strlen("c++/"), '/'))
        name = strchr(name + strlen("c++/"), '/') + 1;
    return text_format("<%s>", text_starts(name, "cccl/") ? text_after(name, "cccl/") : name);
}

const char *headers_chain(const struct include_tree *tree, const struct inclusion *header)
{
    const char *chain = NULL;
    while (header->included_by >= 0) {
        header = &tree->items[header->included_by];
        chain = chain ? text_format("%s > %s", path_base(header->path), chain)
                      : path_base(header->path);
    }
    return chain;
}

static void add_tree(struct table *ranking, struct hash_map *rows, const struct include_tree *tree,
                     double parsing_s)
{
    FOR_EACH (header, tree) {
        if (!headers_is_chosen(tree, header))
            continue;
        size_t *known = hash_map_at(rows, hash_text(0, header->path));
        if (!*known) {
            table_add(ranking,
                      VALUES(as_text(headers_name(header)), as_text(header->path), as_count(0),
                             as_count(0), as_real(0), as_text(headers_chain(tree, header))));
            *known = ranking->rows.count;
        }
        struct value *files = table_cell(ranking, *known - 1, "sources"),
                     *bytes = table_cell(ranking, *known - 1, "text_bytes");
        struct value *seconds = table_cell(ranking, *known - 1, "estimated_s");
        *files = as_count(files->integer + 1);
        *bytes = as_count(bytes->integer + (int64_t)header->bytes);
        *seconds = as_real(seconds->real + parsing_s * header->bytes / (tree->items[0].bytes + 1));
    }
}

void headers_report(struct document *document, struct db *db, int64_t limit)
{
    struct table *sets = db_query(db, sql_header_sets, NO_VALUES);
    struct table *ranking = table_new("header path sources text_bytes estimated_s first_through");
    struct hash_map rows = {0};
    double total = 0;
    FOR_EACH_ROW (row, sets) {
        struct include_tree tree = headers_tree(db, table_cell(sets, row, "header_set")->integer,
                                                table_text(sets, row, "cuda_headers"));
        add_tree(ranking, &rows, &tree, table_number(sets, row, "parsing_s"));
        total += tree.count ? tree.items[0].bytes : 0;
    }
    table_sort(ranking, "text_bytes");
    document_lead(document, "%s of preprocessed text in %s", quantity_bytes(total),
                  quantity_of((long long)sets->rows.count, "CUDA file"));
    document_add_table(
        document, "headers", table_head(ranking, (size_t)limit),
        "text_bytes=text,estimated_s=estimate,sources=files,header,first_through=first through");
    if (ranking->rows.count)
        document_say(document,
                     "'text' is all that a header was the first to bring, summed over files. "
                     "'estimate' is that "
                     "text's share of preprocess and cudafe++; cicc and cc1plus parse it too.");
}
