#include "record/bazel.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/path.h"

#include <string.h>

#define EXECROOT "/execroot/"
/* Bazel writes the workspace's path into this file, in its output base and in execroot/ there. */
#define MARKER "DO_NOT_BUILD_HERE"

struct bazel_layout {
    const char *workspace, *output_base;
    const char *sandbox, *execroot; /* where the action runs, and what that is a copy of */
};

static struct bazel_layout find_layout(const char *cwd)
{
    const char *found = strstr(cwd, EXECROOT);
    const char *marked = found ? path_find_upward(cwd, MARKER) : NULL;
    if (!marked)
        return (struct bazel_layout){0};
    const char *workspace = file_read_text(path_join(marked, MARKER));
    if (!text_starts(workspace, "/"))
        return (struct bazel_layout){0};
    const char *base = text_ends(marked, "/execroot") ? path_folder(marked) : marked;
    const char *name = found + strlen(EXECROOT);
    const char *sandbox = text_copy_n(cwd, (size_t)(name - cwd) + strcspn(name, "/"));
    return (struct bazel_layout){workspace, base, sandbox,
                                 text_format("%s" EXECROOT "%s", base, path_base(sandbox))};
}

static const struct bazel_layout *layout(void)
{
    static struct bazel_layout known;
    static bool is_known;
    if (!is_known) {
        ARENA_LASTING;
        known = find_layout(path_cwd());
        is_known = true;
    }
    return &known;
}

const char *bazel_workspace(void)
{
    return layout()->workspace;
}

/* Each command writes its process id into the lock. A variable could not tell the actions which
 * command they belong to, since a new value would make Bazel build everything again. */
uint64_t bazel_command_identity(void)
{
    return bazel_workspace() ? file_identity(path_join(layout()->output_base, "lock")) : 0;
}

/* The path by which an action names the file, or NULL for one that is not Bazel's. */
static const char *name_in_action(const char *path)
{
    if (!path || !bazel_workspace())
        return NULL;
    if (path_is_under(path, layout()->sandbox))
        return path_relative(path, layout()->sandbox);
    if (path_is_under(path, layout()->execroot))
        return path_relative(path, layout()->execroot);
    bool is_fetched = path_is_under(path, path_join(layout()->output_base, "external"));
    return is_fetched ? path_relative(path, layout()->output_base) : NULL;
}

const char *bazel_path_in_workspace(const char *path)
{
    const char *name = name_in_action(path);
    return name ? path_join(bazel_workspace(), name) : path;
}

static void move(const char **path)
{
    const char *name = name_in_action(*path);
    if (name)
        *path = path_join(text_starts(name, "bazel-out/")  ? layout()->execroot
                          : text_starts(name, "external/") ? layout()->output_base
                                                           : bazel_workspace(),
                          name);
}

void bazel_leave_sandbox(struct record *record)
{
    if (!bazel_workspace())
        return;
    record->cwd = text_replace(record->cwd, layout()->sandbox, layout()->execroot);
    move(&record->compiler);
    FOR_EACH (component, &record->components)
        move(&component->path);
    FOR_EACH (input, &record->inputs)
        move(&input->path);
    FOR_EACH (unit, &record->units) {
        move(&unit->source);
        move(&unit->output);
        FOR_EACH (header, &unit->headers)
            move(&header->path);
    }
}
