/* Starts programs in the two ways that the probe takes over, and tells which glibc it runs on. */
#include <gnu/libc-version.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

int main(void)
{
    int status = system("exit 3");
    pid_t child;
    char *argv[] = {"./no-first-line", NULL};
    int error = posix_spawn(&child, argv[0], NULL, NULL, argv, argv + 1);
    printf("glibc %s, status %d, %s\n", gnu_get_libc_version(), WEXITSTATUS(status),
           strerror(error));
    return 0;
}
