#include "trace/child.h"

#include "base/clock.h"
#include "base/process.h"
#include "shims/event.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FORWARD_DELAY_MS = 20, ORPHAN_WAIT_MS = 250, GUARD_STACK = 64 * 1024 };

static const int forwarded_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGALRM};
static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE};
/* What the child must get as we got it. */
static const int changed_signals[] = {SIGCHLD, SIGPIPE, SIGXFSZ};

static struct {
    const char *path;
    char *const *argv;
    sigset_t mask;
    struct sigaction actions[COUNT_OF(changed_signals)];
    volatile pid_t child;
    volatile sig_atomic_t ended, wait_status;
} plain;

static void restore_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(changed_signals); i++)
        sigaction(changed_signals[i], &plain.actions[i], NULL);
    sigprocmask(SIG_SETMASK, &plain.mask, NULL);
}

_Noreturn void child_exec_plain(void)
{
    restore_signals();
    execvp(plain.path, plain.argv);
    int error = errno;
    (void)fprintf(stderr, "nvcc-trace: %s: %s\n", plain.path, strerror(error));
    _exit(error == ENOENT ? 127 : 126);
}

_Noreturn void child_exit_alike(int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        int number = WTERMSIG(wait_status);
        /* A core file of ours would replace the child's. */
        prctl(PR_SET_DUMPABLE, 0);
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        kill(getpid(), number);
    }
    _exit(process_exit_code(wait_status));
}

static void survive_crash(int number)
{
    (void)number;
    int wait_status = plain.wait_status;
    if (!plain.child)
        child_exec_plain();
    sigprocmask(SIG_SETMASK, &plain.mask, NULL);
    while (!plain.ended && waitpid(plain.child, &wait_status, 0) < 0 && errno == EINTR)
        continue;
    child_exit_alike(wait_status);
}

void child_guard(const char *path, const struct strings *plain_argv)
{
    static char stack[GUARD_STACK];
    plain.path = path;
    plain.argv = (char *const *)plain_argv->items;
    sigprocmask(SIG_SETMASK, NULL, &plain.mask);
    for (size_t i = 0; i < COUNT_OF(changed_signals); i++) {
        struct sigaction ours = {.sa_handler = changed_signals[i] == SIGCHLD ? SIG_DFL : SIG_IGN};
        sigaction(changed_signals[i], &ours, &plain.actions[i]);
    }
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i],
                  &(struct sigaction){.sa_handler = survive_crash, .sa_flags = SA_ONSTACK}, NULL);
}

static sigset_t watched_signals(void)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaddset(&watched, forwarded_signals[i]);
    return watched;
}

static _Noreturn void become_child(pid_t parent, const struct strings *argv,
                                   const struct strings *settings)
{
    plain.child = 0;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    struct strings inherited = {0};
    strings_add_all(&inherited, (const char *const *)environ);
    FOR_EACH (setting, settings)
        putenv((char *)*setting);
    restore_signals();
    execvp(plain.path, (char *const *)argv->items);
    /* Our additions may be what made the arguments too long. */
    environ = (char **)inherited.items;
    child_exec_plain();
}

struct child child_start(const struct strings *argv, const struct strings *settings)
{
    sigset_t watched = watched_signals();
    sigprocmask(SIG_BLOCK, &watched, NULL);
    struct child child = {.started_at = clock_unix(), .started_monotonic = clock_monotonic()};
    pid_t parent = getpid();
    child.pid = fork();
    if (child.pid < 0)
        child_exec_plain();
    if (child.pid == 0)
        become_child(parent, argv, settings);
    plain.ended = false;
    plain.child = child.pid;
    return child;
}

static void report_exit(const char *events, pid_t pid, int wait_status, const struct rusage *usage)
{
    struct event event = event_exit(pid, wait_status, usage);
    int fd = events ? open(events, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    (void)!write(fd, &event, sizeof event);
    close(fd);
}

/* Returns whether any child of ours is left. */
static bool reap(struct child *child, const char *events)
{
    int wait_status;
    struct rusage usage;
    pid_t pid;
    while ((pid = wait4(-1, &wait_status, WNOHANG, &usage)) > 0) {
        report_exit(events, pid, wait_status, &usage);
        if (pid != child->pid)
            continue;
        plain.wait_status = child->wait_status = wait_status;
        plain.ended = true;
        child->usage = usage;
        child->wall_s = clock_monotonic() - child->started_monotonic;
    }
    return pid == 0;
}

static void wait_for_orphans(struct child *child, const char *events)
{
    for (int waited = 0; waited < ORPHAN_WAIT_MS && reap(child, events); waited++)
        clock_sleep_ms(1);
}

void child_wait(struct child *child, const char *events)
{
    sigset_t watched = watched_signals();
    for (reap(child, events); !plain.ended; reap(child, events)) {
        siginfo_t signal;
        if (sigwaitinfo(&watched, &signal) < 0 || signal.si_signo == SIGCHLD)
            continue;
        child->interrupted = true;
        /* The terminal signals the whole group. So may a sender, and then the child is soon gone.
         */
        if (signal.si_code == SI_KERNEL && signal.si_signo != SIGHUP && signal.si_signo != SIGALRM)
            continue;
        clock_sleep_ms(FORWARD_DELAY_MS);
        reap(child, events);
        if (!plain.ended)
            kill(child->pid, signal.si_signo);
    }
    if (events && child->wait_status)
        wait_for_orphans(child, events);
}
