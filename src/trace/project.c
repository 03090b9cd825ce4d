#include "trace/project.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

enum { COMMIT_DIGITS = 40, LARGEST_FILE = 2 * 1024 * 1024 };

static const char *line_at(const char *text)
{
    return text && strcspn(text, "\r\n") ? text_copy_n(text, strcspn(text, "\r\n")) : NULL;
}

/* In a worktree or a submodule, .git is a file that names the real folder. */
static const char *git_folder(const char *root)
{
    const char *path = path_join(root, ".git");
    const char *named = line_at(text_after(file_read_text(path), "gitdir: "));
    return named ? path_join(root, named) : path;
}

static const char *resolve_reference(const char *git, const char *reference)
{
    const char *common = line_at(file_read_text(path_join(git, "commondir")));
    git = common ? path_join(git, common) : git;
    const char *commit = file_read_text(path_join(git, reference));
    if (commit)
        return commit;
    const char *packed = file_read(path_join(git, "packed-refs"), LARGEST_FILE).data;
    const char *found = packed ? strstr(packed, text_format(" %s\n", reference)) : NULL;
    while (found && found > packed && found[-1] != '\n')
        found--;
    return found;
}

static const char *commit_at(const char *text)
{
    size_t digits = text ? strspn(text, "0123456789abcdef") : 0;
    return digits >= COMMIT_DIGITS ? text_copy_n(text, digits) : NULL;
}

static const char *first_set(const char *variables)
{
    struct strings names = strings_split(variables, " ");
    FOR_EACH (name, &names)
        if (text_from_env(*name))
            return text_from_env(*name);
    return NULL;
}

/* CI systems check out a commit, not a branch, and may leave .git out. */
static void describe_from_ci(struct build *build)
{
    const char *branch = first_set("GITHUB_HEAD_REF GITHUB_REF_NAME CI_COMMIT_REF_NAME "
                                   "BUILDKITE_BRANCH BRANCH_NAME GIT_BRANCH");
    build->git_branch = text_starts(branch, "origin/") ? text_after(branch, "origin/") : branch;
    build->git_commit =
        commit_at(first_set("GITHUB_SHA CI_COMMIT_SHA BUILDKITE_COMMIT GIT_COMMIT"));
}

void project_describe(struct build *build, const char *folder, const char *source)
{
    const char *root = path_find_upward(folder, ".git");
    if (!root && source)
        root = path_find_upward(path_folder(source), ".git");
    build->root = root ? root : folder;
    describe_from_ci(build);
    if (!root)
        return;
    const char *git = git_folder(root), *head = file_read_text(path_join(git, "HEAD"));
    const char *reference = line_at(text_after(head, "ref: "));
    build->git_commit = commit_at(reference ? resolve_reference(git, reference) : head);
    if (build->git_commit && text_starts(reference, "refs/heads/"))
        build->git_branch = text_after(reference, "refs/heads/");
}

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
    const char *cache =
        folder ? file_read(path_join(folder, "CMakeCache.txt"), LARGEST_FILE).data : NULL;
    const char *entry = cache ? strstr(cache, "\nCMAKE_BUILD_TYPE:") : NULL;
    const char *value = entry ? strchr(entry, '=') : NULL;
    return value ? line_at(value + 1) : NULL;
}
