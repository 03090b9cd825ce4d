#include "trace/root.h"

#include "base/file.h"
#include "base/path.h"
#include "trace/bazel.h"

#include <string.h>

/* In a worktree or a submodule, .git is a file that names the real folder. */
const char *root_git_folder(const char *root)
{
    const char *path = path_join(root, ".git");
    const char *named = text_after(file_read_text(path), "gitdir: ");
    return named ? path_join(root, text_copy_n(named, strcspn(named, "\r\n"))) : path;
}

const char *root_common_git_folder(const char *root)
{
    const char *git = root_git_folder(root), *common = file_read_text(path_join(git, "commondir"));
    return common ? path_absolute(path_join(git, text_copy_n(common, strcspn(common, "\r\n"))))
                  : git;
}

const char *root_checkout(const char *folder)
{
    const char *root = path_find_upward(folder, ".git");
    if (!root || !root[1])
        return root;
    const char *git = root_git_folder(root);
    bool is_submodule = !text_ends(git, "/.git") && text_contains(git, "/modules/") &&
                        !text_ends(path_folder(git), "/worktrees");
    const char *outer = is_submodule ? root_checkout(path_folder(root)) : NULL;
    return outer ? outer : root;
}

/* pip builds a copy of the project, in a folder that has a new name each time. */
static const char *temporary_copy(const char *path)
{
    for (; path[1]; path = path_folder(path))
        if (text_starts(path_base(path), "pip-req-build-") ||
            text_among(path_base(path_folder(path)), "pip-install-* pip-wheel-* build-via-sdist-*"))
            return path;
    return NULL;
}

static const char *folder_of_build(const char *file, const struct strings *folders)
{
    FOR_EACH (folder, folders)
        if (path_is_under(file, *folder) || path_is_under(path_cwd(), *folder))
            return *folder;
    return path_cwd();
}

const char *root_of(const char *file, const struct strings *folders)
{
    if (bazel_workspace()) {
        const char *checkout = root_checkout(bazel_workspace());
        return checkout ? checkout : bazel_workspace();
    }
    const char *place = file ? path_folder(file) : path_cwd();
    const char *folder = folder_of_build(file, folders), *copy = temporary_copy(place);
    if (copy)
        return copy;
    const char *of_build = root_checkout(folder);
    if (path_is_under(place, of_build))
        return of_build;
    /* What CMake fetches is part of the build that fetched it. */
    bool is_fetched =
        path_is_under(place, folder) && text_contains(place + strlen(folder), "/_deps/");
    const char *of_file = is_fetched ? NULL : root_checkout(place);
    if (!of_file)
        return of_build ? of_build : folder;
    /* A file of a second checkout must not get the name of one in the first. */
    bool clashes = of_build && file_exists(path_join(of_build, path_relative(file, of_file)));
    return clashes ? of_build : of_file;
}
