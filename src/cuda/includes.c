#include "cuda/includes.h"

#include "base/file.h"
#include "base/path.h"
#include "base/value.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 * 1024, LONGEST_MARKER = 16 * 1024 };

/* A marker reads: # LINE "FILE" FLAGS */
static void read_marker(struct marker_scan *scan, const char *line, size_t length)
{
    if (length < 4 || line[1] != ' ' || !isdigit((unsigned char)line[2]))
        return;
    const char *name = memchr(line, '"', length), *end = memrchr(line, '"', length);
    /* <built-in> is no file, and under -g a name that ends in // is the working folder. */
    if (!name || end <= ++name || *name == '<' || end[-1] == '/')
        return;
    size_t *known = hash_map_at(&scan->index, hash_bytes(0, name, (size_t)(end - name)));
    /* A name that no #include led to comes from a #line, and is another for the current file. */
    if (!*known && scan->current && !text_starts(end, "\" 1")) {
        *known = scan->current;
    } else if (!*known) {
        *LIST_ADD(&scan->headers) = (struct header){
            .path = text_unescape(name, (size_t)(end - name)),
            .included_by = scan->current ? (int)scan->current - 1 : UNKNOWN,
        };
        *known = scan->headers.count;
    }
    scan->current = *known;
}

/* '#' is rare in preprocessed text, so this is much quicker than going line by line. */
static const char *next_directive(const struct marker_scan *scan, struct bytes text, const char *at)
{
    const char *end = text.data + text.size;
    for (; (at = memchr(at, '#', (size_t)(end - at))); at++)
        if (at == text.data ? !scan->inside_line : at[-1] == '\n')
            return at;
    return end;
}

size_t markers_scan(struct marker_scan *scan, struct bytes text)
{
    const char *at = text.data, *end = text.data + text.size;
    while (at < end) {
        const char *directive = next_directive(scan, text, at);
        if (scan->current)
            scan->headers.items[scan->current - 1].bytes += directive - at;
        at = directive;
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        if (!line_end) {
            at = end - at > LONGEST_MARKER ? end : at;
            break;
        }
        read_marker(scan, at, (size_t)(line_end - at));
        at = line_end + 1;
    }
    if (at > text.data)
        scan->inside_line = at[-1] != '\n';
    return (size_t)(at - text.data);
}

struct header_list markers_read(const char *path)
{
    struct marker_scan scan = {0};
    int fd = file_open(path);
    if (fd < 0)
        return scan.headers;
    char chunk[CHUNK_SIZE];
    size_t held = 0;
    for (ssize_t got; (got = read(fd, chunk + held, sizeof chunk - held)) > 0;) {
        held += (size_t)got;
        size_t used = markers_scan(&scan, (struct bytes){chunk, held});
        held -= used;
        memmove(chunk, chunk + used, held);
    }
    close(fd);
    return scan.headers;
}

bool includes_is_system(const char *path, const char *cuda_headers)
{
    return path_is_under(path, cuda_headers) ||
           text_among(path, "/usr/include/* /usr/lib/* /usr/lib64/*") ||
           text_contains(path, "/lib/gcc/") || text_contains(path, "/lib/clang/") ||
           text_contains(path, "/include/c++/") || text_contains(path, "/sysroot/usr/include/");
}

struct include_tree includes_tree(const struct header_list *headers, const char *cuda_headers)
{
    struct include_tree tree = {0};
    FOR_EACH (header, headers) {
        if (header->bytes < 0)
            return (struct include_tree){0};
        int includer = header->included_by < (int)tree.count ? header->included_by : UNKNOWN;
        *LIST_ADD(&tree) = (struct inclusion){header->path, includer, header->bytes, header->bytes,
                                              includes_is_system(header->path, cuda_headers)};
    }
    for (size_t i = tree.count; i--;)
        if (tree.items[i].included_by >= 0)
            tree.items[tree.items[i].included_by].bytes += tree.items[i].bytes;
    return tree;
}

bool includes_is_chosen(const struct include_tree *tree, const struct inclusion *header)
{
    /* nvcc and gcc include these two by themselves. */
    return header->included_by >= 0 && !tree->items[header->included_by].is_system &&
           !text_among(path_base(header->path), "cuda_runtime.h stdc-predef.h");
}

const char *includes_name(const char *path, bool is_system)
{
    const char *name = is_system ? strstr(path, "/include/") : NULL;
    if (!name)
        return path_shown(path);
    name += strlen("/include/");
    if (text_starts(name, "c++/") && strchr(name + strlen("c++/"), '/'))
        name = strchr(name + strlen("c++/"), '/') + 1;
    return text_format("<%s>", text_starts(name, "cccl/") ? text_after(name, "cccl/") : name);
}

const char *includes_chain(const struct include_tree *tree, const struct inclusion *header)
{
    const char *chain = NULL;
    while (header->included_by >= 0) {
        header = &tree->items[header->included_by];
        chain = chain ? text_format("%s > %s", path_base(header->path), chain)
                      : path_base(header->path);
    }
    return chain;
}
