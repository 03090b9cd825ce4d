#include "trace/ci.h"

#include "base/file.h"
#include "base/list.h"
#include "base/text.h"

#include <string.h>

#define TARGET_VARIABLES                                                                   \
    "GITHUB_BASE_REF CI_MERGE_REQUEST_TARGET_BRANCH_NAME CHANGE_TARGET ghprbTargetBranch " \
    "CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME BUILDKITE_PULL_REQUEST_BASE_BRANCH"

static const char *first_set(const char *variables)
{
    struct strings names = strings_split(variables, " ");
    FOR_EACH (name, &names)
        if (text_from_env(*name))
            return text_from_env(*name);
    return NULL;
}

const char *ci_repository(const char *root)
{
    const char *workspace =
        first_set("GITHUB_WORKSPACE CI_PROJECT_DIR BUILDKITE_BUILD_CHECKOUT_PATH WORKSPACE");
    if (file_exists(workspace) && !file_same(root, workspace))
        return NULL;
    const char *github = text_from_env("GITHUB_REPOSITORY"),
               *gitlab = first_set("CI_MERGE_REQUEST_PROJECT_PATH CI_PROJECT_PATH");
    const char *server = first_set(github ? "GITHUB_SERVER_URL" : "CI_SERVER_URL CI_SERVER_HOST");
    if (github)
        return text_format("%s/%s", server ? server : "github.com", github);
    if (gitlab)
        return text_format("%s/%s", server ? server : "gitlab.com", gitlab);
    return first_set("BUILDKITE_REPO GIT_URL");
}

bool ci_may_build_other_code(void)
{
    return text_among(text_from_env("GITHUB_EVENT_NAME"),
                      "issue_comment workflow_run check_* repository_dispatch");
}

const char *ci_commit(void)
{
    return first_set("GITHUB_SHA CI_COMMIT_SHA BUILDKITE_COMMIT GIT_COMMIT");
}

const char *ci_branch(void)
{
    const char *branch = first_set("GITHUB_HEAD_REF GITHUB_REF_NAME CI_COMMIT_REF_NAME "
                                   "BUILDKITE_BRANCH BRANCH_NAME GIT_BRANCH");
    return text_starts(branch, "origin/") ? text_after(branch, "origin/") : branch;
}

const char *ci_pull_request(void)
{
    const char *number = text_after(text_from_env("GITHUB_REF"), "refs/pull/");
    if (!number && text_from_env("GITHUB_HEAD_REF") &&
        text_ends(text_from_env("GITHUB_REF_NAME"), "/merge"))
        number = text_from_env("GITHUB_REF_NAME");
    if (!number)
        number = first_set("CI_MERGE_REQUEST_IID CI_EXTERNAL_PULL_REQUEST_IID CHANGE_ID "
                           "ghprbPullId BUILDKITE_PULL_REQUEST");
    /* Buildkite says so of every other build. */
    if (text_equal(number, "false"))
        return NULL;
    if (number)
        return text_copy_n(number, strspn(number, "0123456789"));
    bool is_one = first_set("GITHUB_HEAD_REF CI_MERGE_REQUEST_ID " TARGET_VARIABLES) ||
                  text_starts(text_from_env("GITHUB_EVENT_NAME"), "pull_request") ||
                  text_equal(text_from_env("CI_PIPELINE_SOURCE"), "merge_request_event");
    return is_one ? "" : NULL;
}

const char *ci_base_branch(void)
{
    return first_set(TARGET_VARIABLES " CI_DEFAULT_BRANCH BUILDKITE_PIPELINE_DEFAULT_BRANCH");
}

const char *ci_merge_base(void)
{
    return text_from_env("CI_MERGE_REQUEST_DIFF_BASE_SHA");
}

/* A branch may itself end in a merge. Jenkins merges the other way round, and Buildkite only when
 * it is told to. */
bool ci_made_merge(const char *head)
{
    if (!ci_pull_request() || first_set("CHANGE_ID CI_EXTERNAL_PULL_REQUEST_IID"))
        return false;
    if (text_from_env("BUILDKITE_PULL_REQUEST"))
        return text_equal(text_from_env("BUILDKITE_PULL_REQUEST_USING_MERGE_REFSPEC"), "true");
    return (!ci_commit() || text_equal(ci_commit(), head)) &&
           !text_equal(text_from_env("CI_MERGE_REQUEST_EVENT_TYPE"), "detached");
}
