#include "trace/project.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "cuda/cmake_cache.h"
#include "trace/ci.h"
#include "trace/root.h"

#include <string.h>

enum { DEEPEST_CLONE = 4 };

const char *project_configuration(const struct command *command)
{
    FOR_EACH (flag, &command->flags) {
        struct strings name = strings_split(text_after(flag->spelling, "-DCMAKE_INTDIR="), "\"\\");
        if (name.count)
            return name.items[0];
    }
    const char *folder = text_contains(command->output, "CMakeFiles/")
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
    const char *git = file_exists(path_join(root, ".git")) ? root_common_git_folder(root) : root;
    const char *url = remote_url(git),
               *local = text_starts(url, "file://") ? text_after(url, "file://") : url;
    if (local && (*local == '/' || *local == '.') && depth < DEEPEST_CLONE)
        return name_of_checkout(path_canonical(path_join(root, local)), depth + 1);
    if (url)
        return name_of_url(url);
    return text_ends(git, "/.git") ? path_canonical(path_folder(git)) : root;
}

const char *project_name(const char *root)
{
    const char *of_ci = ci_repository(root);
    if (of_ci)
        return name_of_url(of_ci);
    return file_exists(path_join(root, ".git")) ? name_of_checkout(root, 0) : root;
}
