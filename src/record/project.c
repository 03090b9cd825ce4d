#include "record/project.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "cuda/build_system.h"
#include "cuda/cmake_cache.h"
#include "record/bazel.h"
#include "record/git.h"

#include <string.h>

enum { LARGEST_SETTINGS = 4 * 1024 * 1024 };

const char *root_checkout(const char *folder)
{
    const char *root = path_find_upward(folder, ".git");
    if (!root || !root[1])
        return root;
    const char *git = git_folder(root);
    bool is_submodule = !text_ends(git, "/.git") && text_contains(git, "/modules/") &&
                        !text_ends(path_folder(git), "/worktrees");
    const char *outer = is_submodule ? root_checkout(path_folder(root)) : NULL;
    return outer ? outer : root;
}

/* The source folder of the build folder that `folder` is or lies in, or NULL. */
static const char *named_source_folder(const char *folder)
{
    for (enum build_system system = 0; system < SYSTEM_COUNT; system++) {
        const struct build_system_traits *traits = &build_systems[system];
        const char *top =
            traits->settings_file ? path_find_upward(folder, traits->settings_file) : NULL;
        const char *text =
            top ? file_read(path_join(top, traits->settings_file), LARGEST_SETTINGS).data : NULL;
        const char *found = text ? strstr(text, traits->source_label) : NULL;
        if (!found)
            continue;
        found += strlen(traits->source_label);
        const char *named =
            path_real(path_join(top, text_copy_n(found, strcspn(found, "\"'\r\n"))));
        if (named)
            return named;
    }
    return NULL;
}

const char *root_of_folder(const char *folder)
{
    const char *checkout = root_checkout(folder),
               *sources = checkout ? NULL : named_source_folder(folder);
    return sources ? text_or(root_checkout(sources), sources) : text_or(checkout, folder);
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
        return of_build ? of_build
                        : text_or(named_source_folder(path_cwd()), root_of_folder(folder));
    /* A file of a second checkout must not get the name of one in the first. */
    bool clashes = of_build && file_exists(path_join(of_build, path_relative(file, of_file)));
    return clashes ? of_build : of_file;
}

enum { DEEPEST_CLONE = 4 };

const char *project_configuration(const struct command *command)
{
    FOR_EACH (flag, &command->flags) {
        struct strings name = strings_split(text_after(flag->spelling, "-DCMAKE_INTDIR="), "\"\\");
        if (name.count)
            return name.items[0];
    }
    const char *folder = build_system_of_output(command->output) == SYSTEM_CMAKE
                             ? path_find_upward(path_cwd(), "CMakeCache.txt")
                             : NULL;
    return folder ? cmake_cache_entry(path_join(folder, "CMakeCache.txt"), "CMAKE_BUILD_TYPE")
                  : NULL;
}

/* "host/owner/name" for each way to write a remote, so without a user, a password or a port. */
static const char *name_of_url(const char *url)
{
    const char *scheme_end = strstr(url, "://"),
               *rest = scheme_end ? scheme_end + strlen("://") : url;
    rest = text_copy_n(rest, strcspn(rest, "?#"));
    if (strrchr(rest, '@'))
        rest = strrchr(rest, '@') + 1;
    struct strings parts = strings_split(text_lower(rest), ":/"), kept = {0};
    FOR_EACH (part, &parts) {
        long long port;
        if (part != parts.items + 1 || !scheme_end || !text_to_count(*part, &port))
            strings_add(&kept, *part);
    }
    const char *name = strings_join(&kept, "/");
    return text_ends(name, ".git") ? text_copy_n(name, strlen(name) - strlen(".git")) : name;
}

/* That of origin, or else of the first remote. */
static const char *remote_url(const char *git)
{
    struct strings lines = strings_split(file_read_text(path_join(git, "config")), "\r\n");
    const char *section = "", *first = NULL;
    FOR_EACH (line, &lines) {
        struct strings words = words_split(*line, WORDS_BLANKS, "\"");
        if (words.count && *words.items[0] == '[')
            section = strings_join(&words, " ");
        if (words.count != 3 || !text_equal(words.items[0], "url") ||
            !text_starts(section, "[remote "))
            continue;
        if (text_equal(section, "[remote origin]"))
            return words.items[2];
        first = first ? first : words.items[2];
    }
    return first;
}

/* A worktree is of the project of its checkout, and a clone of a folder is of that folder's. */
static const char *name_of_checkout(const char *root, int depth)
{
    const char *git = file_exists(path_join(root, ".git")) ? git_common_folder(root) : root;
    const char *url = remote_url(git),
               *local = text_starts(url, "file://") ? text_after(url, "file://") : url;
    if (local && (*local == '/' || *local == '.') && depth < DEEPEST_CLONE)
        return name_of_checkout(path_canonical(path_join(root, local)), depth + 1);
    if (url)
        return name_of_url(url);
    return text_ends(git, "/.git") ? path_canonical(path_folder(git)) : root;
}

/* What follows `label` at the start of a line of this file, up to a space or a quote. */
static const char *name_in(const char *file, const char *label)
{
    struct strings lines = strings_split(file_read_text(file), "\r\n");
    FOR_EACH (line, &lines) {
        struct strings words = strings_split(*line, " \t=:\"',");
        if (words.count > 1 && text_equal(words.items[0], label))
            return words.items[1];
    }
    return NULL;
}

/* The name of the Python package in one of pip's temporary copies. */
static const char *name_of_package(const char *root)
{
    const char *name = name_in(path_join(root, "PKG-INFO"), "Name");
    struct strings entries = folder_list(root);
    FOR_EACH (entry, &entries)
        if (!name && text_ends(*entry, ".egg-info"))
            name = path_stem(*entry);
    name = text_or(name, name_in(path_join(root, "pyproject.toml"), "name"));
    name = text_or(name, name_in(path_join(root, "setup.cfg"), "name"));
    return name ? text_format("python:%s", text_replace(text_lower(name), "_", "-")) : root;
}

const char *project_name(const char *root)
{
    const char *of_ci = ci_repository(root);
    if (of_ci)
        return name_of_url(of_ci);
    if (file_exists(path_join(root, ".git")))
        return name_of_checkout(root, 0);
    return temporary_copy(root) ? name_of_package(root) : root;
}
