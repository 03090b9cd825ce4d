#include "cli/output.h"

#include "base/file.h"
#include "base/path.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *unfinished;

static void remove_unfinished(void)
{
    if (unfinished)
        unlink(unfinished);
}

static void remove_and_die(int number)
{
    remove_unfinished();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

_Noreturn static void fail_to_write(const struct output *output)
{
    cli_fail("cannot write %s: %s", text_or(output->path, "the output"), strerror(errno));
}

/* Its name does not end as the file's does, so that no collector reads it half written. */
static void start_draft(struct output *output, const char *folder)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    char *draft = text_format("%s/.nvcc-trace-XXXXXX", folder);
    int fd = mkstemp(draft);
    if (fd < 0)
        fail_to_write(output);
    output->draft = unfinished = draft;
    output->stream = fdopen(fd, "w+");
    (void)atexit(remove_unfinished);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (signal(endings[i], remove_and_die) == SIG_IGN)
            (void)signal(endings[i], SIG_IGN);
}

/* A device or a pipe cannot be replaced. */
static bool is_replaceable(const char *path)
{
    return path && (file_size(path) >= 0 || !file_exists(path));
}

static FILE *open_directly(const struct output *output)
{
    FILE *stream = output->path ? fopen(output->path, "we") : stdout;
    if (!stream)
        fail_to_write(output);
    return stream;
}

struct output output_open(const char *name, bool needs_draft)
{
    struct output output = {0};
    if (name && !text_among(name, "- /dev/stdout"))
        output.path = path_real(name) ? path_real(name) : path_absolute(name);
    if (is_replaceable(output.path))
        start_draft(&output, path_folder(output.path));
    else if (needs_draft)
        start_draft(&output, folder_for_temporaries());
    else
        output.stream = open_directly(&output);
    if (!output.stream)
        fail_to_write(&output);
    return output;
}

void output_take_turn(const struct output *output)
{
    /* The lock lasts until we exit. Where folders cannot be locked, the export goes on without. */
    int folder =
        is_replaceable(output->path) ? open(path_folder(output->path), O_RDONLY | O_CLOEXEC) : -1;
    if (folder >= 0)
        flock(folder, LOCK_EX);
}

static void pass_draft_on(struct output *output)
{
    FILE *draft = output->stream;
    char block[BUFSIZ];
    output->stream = open_directly(output);
    for (size_t size; (size = fread(block, 1, sizeof block, draft));)
        (void)fwrite(block, 1, size, output->stream);
    if (ferror(draft) || fclose(draft) != 0)
        fail_to_write(output);
}

void output_close(struct output *output, bool is_private)
{
    bool replaces = is_replaceable(output->path);
    if (output->draft && !replaces)
        pass_draft_on(output);
    if (fflush(output->stream) != 0 || ferror(output->stream))
        fail_to_write(output);
    if (!replaces)
        return;
    mode_t denied = umask(0);
    umask(denied);
    /* Some file systems have no modes. */
    (void)fchmod(fileno(output->stream), is_private ? 0600 : 0666 & ~denied);
    if (fsync(fileno(output->stream)) != 0 || fclose(output->stream) != 0 ||
        rename(output->draft, output->path) != 0)
        fail_to_write(output);
    unfinished = NULL;
}
