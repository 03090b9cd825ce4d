/* What the variables of GitHub, GitLab, Jenkins and Buildkite say about the code being built. Each
 * function returns NULL where they say nothing. */
#pragma once

#include <stdbool.h>

/* The address of the job's repository, unless `root` is another checkout beside the job's own. */
const char *ci_repository(const char *root);
const char *ci_commit(void);
/* Whether the job runs on the default branch because of something that happened elsewhere. */
bool ci_may_build_other_code(void);
const char *ci_branch(void);
/* Its number, or "" if only the number is unknown. */
const char *ci_pull_request(void);
/* The target of the pull request, else the project's default branch. */
const char *ci_base_branch(void);
const char *ci_merge_base(void);
/* Whether the merge commit `head` is the one that CI made of a pull request, with the base branch
 * as its first parent. */
bool ci_made_merge(const char *head);
