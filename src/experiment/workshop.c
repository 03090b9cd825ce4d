#include "experiment/workshop.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "trace/child.h"
#include "trace/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_NS = 20 * 1000 * 1000, OUTPUT_LIMIT = 64 * 1024 * 1024, EXIT_NO_SCRATCH = 2 };

static struct scratch scratch;

static void clean_up(void)
{
    scratch_remove(&scratch);
}

const char *workshop_path(const char *name)
{
    static int count;
    if (!scratch.folder) {
        struct problem_list problems = {0};
        scratch = scratch_create("experiment", &problems);
        if (!scratch.folder || atexit(clean_up) != 0) {
            (void)fprintf(stderr, "nvcc-trace: %s is full or cannot be written\n",
                          folder_for_temporaries());
            exit(EXIT_NO_SCRATCH);
        }
    }
    return text_format("%s/%d-%s", scratch.folder, ++count, name);
}

static _Noreturn void become(const struct job *job, const char *log, const sigset_t *mask)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, mask, NULL);
    int out = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
        nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nothing, STDIN_FILENO);
    dup2(job->drops_stdout ? nothing : out, STDOUT_FILENO);
    dup2(out, STDERR_FILENO);
    FOR_EACH (setting, &job->settings)
        if (strchr(*setting, '=') ? putenv((char *)*setting) : unsetenv(*setting))
            break;
    if (!job->folder || chdir(job->folder) == 0)
        execvp(job->argv.items[0], (char *const *)job->argv.items);
    (void)fprintf(stderr, "%s: %s\n", job->argv.items[0], strerror(errno));
    _exit(127);
}

static int wait_for(pid_t child, const struct job *job, const sigset_t *watched)
{
    int status = W_EXITCODE(127, 0);
    while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
        int signal =
            sigtimedwait(watched, NULL, job->while_running ? &(struct timespec){0, POLL_NS} : NULL);
        if (signal < 0 && job->while_running)
            job->while_running(job->context);
        if (signal < 0 || signal == SIGCHLD)
            continue;
        kill(child, SIGTERM);
        waitpid(child, NULL, 0);
        clean_up();
        child_exit_alike(W_EXITCODE(0, signal));
    }
    return status;
}

struct job_result workshop_run(const struct job *job)
{
    static const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP};
    const char *log = workshop_path("output");
    sigset_t watched, mask;
    sigemptyset(&watched);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction inherited;
        sigaction(signals[i],
                  signals[i] == SIGCHLD ? &(struct sigaction){.sa_handler = SIG_DFL} : NULL,
                  &inherited);
        if (signals[i] == SIGCHLD || inherited.sa_handler != SIG_IGN)
            sigaddset(&watched, signals[i]);
    }
    sigprocmask(SIG_BLOCK, &watched, &mask);
    double start = clock_monotonic();
    pid_t child = fork();
    if (child == 0)
        become(job, log, &mask);
    struct job_result result = {.status = process_exit_code(wait_for(child, job, &watched))};
    result.wall_s = clock_monotonic() - start;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    const char *output = file_read(log, OUTPUT_LIMIT).data;
    result.output = output ? output : "";
    unlink(log);
    return result;
}

const char *workshop_complaint(const struct job_result *result)
{
    struct strings lines = strings_split(result->output, "\n");
    FOR_EACH (line, &lines)
        if (text_contains(*line, "error") || text_contains(*line, "fatal"))
            return *line;
    return lines.count ? lines.items[lines.count - 1]
                       : text_format("exit status %d", result->status);
}
