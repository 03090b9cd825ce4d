#include "base/proc.h"

#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { FIELD_STATE = 0, FIELD_PARENT = 1, FIELD_START = 19 };
enum { NAME_SPACE, NAME_PID, NAME_START, NAME_PARTS };

struct proc proc_read(long pid)
{
    const char *line = file_read_text(text_format("/proc/%ld/stat", pid));
    const char *open = line ? strchr(line, '(') : NULL, *close = line ? strrchr(line, ')') : NULL;
    struct strings fields = strings_split(open && close > open ? close + 1 : NULL, " ");
    if (fields.count <= FIELD_START)
        return (struct proc){.pid = pid, .name = "", .start = ""};
    return (struct proc){pid, strtol(fields.items[FIELD_PARENT], NULL, 10),
                         text_copy_n(open + 1, (size_t)(close - open - 1)),
                         fields.items[FIELD_START], text_equal(fields.items[FIELD_STATE], "Z")};
}

bool proc_is_above_us(long pid)
{
    struct proc next = {.parent = getppid()};
    for (int depth = 0; depth < MOST_ANCESTORS && next.parent > 0; depth++) {
        next = proc_read(next.parent);
        if (next.pid == pid)
            return true;
    }
    return false;
}

const char *proc_boot_id(void)
{
    const char *id = file_read_text("/proc/sys/kernel/random/boot_id");
    struct utsname names;
    return id || uname(&names) != 0 ? id : text_copy(names.nodename);
}

uint64_t proc_space(void)
{
    static uint64_t known;
    struct stat space = {0};
    if (!known) {
        (void)stat("/proc/self/ns/pid", &space);
        known = hash_number(hash_text(0, proc_boot_id()), (int64_t)space.st_ino);
    }
    return known;
}

const char *proc_name(struct proc process)
{
    if (!*process.start)
        return NULL;
    return text_format("%016llx %ld %s", (unsigned long long)proc_space(), process.pid,
                       process.start);
}

enum proc_state proc_find(const char *name, struct proc *found)
{
    struct strings parts = strings_split(name, " ");
    if (parts.count != NAME_PARTS || strtoull(parts.items[NAME_SPACE], NULL, 16) != proc_space())
        return PROC_OUT_OF_SIGHT;
    *found = proc_read(strtol(parts.items[NAME_PID], NULL, 10));
    /* /proc may hide the processes of other users. */
    if (!*found->start)
        return getpgid((pid_t)found->pid) < 0 && errno == ESRCH ? PROC_ENDED : PROC_OUT_OF_SIGHT;
    bool is_gone = found->has_ended || !text_equal(found->start, parts.items[NAME_START]);
    return is_gone ? PROC_ENDED : PROC_RUNNING;
}

bool proc_has_ended(const char *name)
{
    return proc_find(name, &(struct proc){0}) == PROC_ENDED;
}
