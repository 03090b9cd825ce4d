#include "base/process.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ASK_SECONDS = 10, ANSWER_LIMIT = 4 * 1024 * 1024 };

struct strings process_search(const char *name)
{
    struct strings found = {0};
    const char *rest = getenv("PATH");
    for (rest = text_or(rest, "/bin:/usr/bin");; rest++) {
        size_t length = strcspn(rest, ":");
        const char *path = path_join(length ? text_copy_n(rest, length) : ".", name);
        if (file_is_program(path))
            strings_add_once(&found, path);
        rest += length;
        if (!*rest)
            return found;
    }
}

const char *process_find(const char *name)
{
    if (strchr(name, '/'))
        return file_is_program(name) ? name : NULL;
    struct strings found = process_search(name);
    return found.count ? found.items[0] : NULL;
}

static _Noreturn void answer_into(int pipe_end, const char *const *argv,
                                  const char *const *environment)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    /* The pipe may itself be descriptor 0, 1 or 2, if our caller closed those, and a limit may
     * leave no spare one to move it to. */
    for (int out = STDOUT_FILENO; out <= STDERR_FILENO; out++)
        if ((out == pipe_end ? fcntl(out, F_SETFD, 0) : dup2(pipe_end, out)) < 0)
            _exit(127);
    close(STDIN_FILENO);
    if (open("/dev/null", O_RDWR) == STDIN_FILENO && environment)
        dup2(STDIN_FILENO, STDERR_FILENO);
    setenv("LC_ALL", "C", 1);
    execve(argv[0], (char *const *)argv, environment ? (char *const *)environment : environ);
    _exit(127);
}

static bool read_to_end(int fd, struct buffer *answer)
{
    double deadline = clock_monotonic() + ASK_SECONDS;
    while (clock_monotonic() < deadline && answer->size < ANSWER_LIMIT) {
        if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 100) <= 0)
            continue;
        char chunk[4096];
        ssize_t got = read(fd, chunk, sizeof chunk);
        if (got <= 0)
            return got == 0;
        buffer_add_n(answer, chunk, (size_t)got);
    }
    return false;
}

const char *process_ask(const char *const *argv, int *status)
{
    return process_read(argv, NULL, status);
}

const char *process_read(const char *const *argv, const char *const *environment, int *status)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    /* An ignored SIGCHLD would lose the status. */
    struct sigaction inherited;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &inherited);
    pid_t child = fork();
    if (child == 0)
        answer_into(ends[1], argv, environment);
    close(ends[1]);
    struct buffer answer = {0};
    bool complete = child > 0 && read_to_end(ends[0], &answer);
    close(ends[0]);
    int wait_status = 0;
    if (child > 0 && !complete)
        kill(child, SIGKILL);
    if (child > 0)
        waitpid(child, &wait_status, 0);
    sigaction(SIGCHLD, &inherited, NULL);
    if (status)
        *status = process_exit_code(wait_status);
    return complete ? buffer_text(&answer) : NULL;
}

int process_exit_code(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

bool process_is_stopped(pid_t child)
{
    siginfo_t state = {0};
    return waitid(P_PID, (id_t)child, &state, WSTOPPED | WNOHANG | WNOWAIT) == 0 && state.si_pid;
}

sigset_t process_signal_set(int number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    return only;
}

const char *process_own_path(void)
{
    const char *path = path_real("/proc/self/exe");
    if (!path)
        path = path_real((const char *)getauxval(AT_EXECFN));
    return path ? path : "nvcc-trace";
}
