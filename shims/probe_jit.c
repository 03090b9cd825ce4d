/* Reports what a process asks of NVRTC, nvJitLink and the driver's compiler, in the format of
 * jit.h.
 *
 * A program may free its inputs before it compiles them. So what it gives to a handle goes into a
 * file named for that handle, and each compile starts as a copy of that file. Nothing is kept in
 * memory, and so threads and fork need no lock. */
#include "probe.h"
#include "surroundings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#define XXH_NO_STREAM
#include <xxhash.h>

enum {
    SHOWN_SOURCE = 256 << 10,
    LARGEST_OUTPUT = 256 << 20,
    LEAST_ROOM = 8 << 20,
    LONGEST_FOLDER = 1024
};

static char folder[LONGEST_FOLDER];

struct path {
    char text[LONGEST_FOLDER + 64];
};

/* One call of the compiler's that takes time. */
struct work {
    const struct hook *hook;
    uintptr_t handle;
    int fd;
    struct jit_span span;
};

bool probe_jit_is_wanted(void)
{
    static bool has_looked;
    const char *name = has_looked ? NULL : getenv(ENV_JIT);
    has_looked = true;
    if (name && strlen(name) < sizeof folder)
        stpcpy(folder, name);
    return *folder;
}

static char *put_number(char *end, uint64_t number)
{
    for (int shift = 60; shift >= 0; shift -= 4)
        *end++ = "0123456789abcdef"[number >> shift & 15];
    return end;
}

static struct path path_of(uint64_t first, uint64_t second, const char *suffix)
{
    struct path path;
    stpcpy(put_number(put_number(stpcpy(stpcpy(path.text, folder), "/"), first), second), suffix);
    return path;
}

void probe_jit_point_out(const char *file, const char *suffix)
{
    char program[LONGEST_FOLDER] = "";
    if (!*file && readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        file = program;
    (void)!symlink(file, path_of(0, XXH3_64bits(file, strlen(file)), suffix).text);
}

static int64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* A write past a limit on the size of files would kill the program. */
static size_t largest_output(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    return limit.rlim_cur / 2 < LARGEST_OUTPUT ? limit.rlim_cur / 2 : LARGEST_OUTPUT;
}

static int open_to_write(const char *path, int flags)
{
    return largest_output() < LEAST_ROOM ? -1 : open(path, O_WRONLY | O_CLOEXEC | flags, 0600);
}

static struct path path_of_handle(uintptr_t handle)
{
    return path_of((uint64_t)getpid(), handle, ".given");
}

static void put(int fd, enum jit_tag tag, const void *data, size_t size, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    struct jit_field field = {tag, (uint32_t)(size + length)};
    struct iovec parts[] = {{&field, sizeof field}, {(void *)data, size}, {(void *)text, length}};
    (void)!writev(fd, parts, 3);
}

static void put_digest(int fd, enum jit_tag tag, const void *data, size_t size, const char *name)
{
    uint64_t digest = XXH3_64bits(data, size);
    put(fd, tag, &digest, sizeof digest, name);
}

/* Calls the library, and if that went well has `note` add to what the handle was given. */
static intptr_t give(const struct hook *hook, const uintptr_t *arguments, bool creates,
                     void (*note)(int fd, const uintptr_t *arguments))
{
    int result = (int)probe_call_real(hook, arguments), saved = errno;
    if (result)
        return result;
    uintptr_t handle = creates ? *(const uintptr_t *)arguments[0] : arguments[0];
    int fd = open_to_write(path_of_handle(handle).text, creates ? O_CREAT | O_TRUNC : O_APPEND);
    if (fd >= 0) {
        note(fd, arguments);
        close(fd);
    }
    errno = saved;
    return result;
}

static intptr_t destroy(const struct hook *hook, const uintptr_t *arguments)
{
    int saved = errno;
    if (arguments[0])
        REAL(unlink)(path_of_handle(*(const uintptr_t *)arguments[0]).text);
    errno = saved;
    return probe_call_real(hook, arguments);
}

static struct path path_of_work(const struct work *work, const char *suffix)
{
    return path_of((uint64_t)work->span.unix_ns, (uint64_t)getpid() << 48 ^ work->handle, suffix);
}

static void copy_given(int to, uintptr_t handle)
{
    int from = open(path_of_handle(handle).text, O_RDONLY | O_CLOEXEC);
    if (from < 0)
        return;
    sendfile(to, from, NULL, LARGEST_OUTPUT);
    close(from);
}

/* Makes the call, and leaves its file open. errno is then the library's. `note` adds the inputs
 * that come with the call itself, and may be NULL. */
static struct work do_work(const struct hook *hook, const uintptr_t *arguments, uintptr_t handle,
                           void (*note)(int fd, const uintptr_t *arguments))
{
    int saved = errno;
    struct work work = {hook, handle, .span.unix_ns = nanoseconds(CLOCK_REALTIME)};
    struct jit_begin begin = {hook->rule->compiler, getpid(), work.span.unix_ns,
                              surroundings_file_identity(JIT_PID_SPACE)};
    work.fd = open_to_write(path_of_work(&work, JIT_RUNNING).text, O_CREAT | O_EXCL);
    if (work.fd >= 0) {
        copy_given(work.fd, work.handle);
        if (note)
            note(work.fd, arguments);
        put(work.fd, JIT_LIBRARY, NULL, 0, hook->library.dlpi_name);
        put(work.fd, JIT_BEGIN, &begin, sizeof begin, NULL);
        /* Another thread may close descriptors that it does not know while the compiler works. */
        close(work.fd);
    } else {
        probe_jit_point_out(hook->library.dlpi_name, JIT_UNHOOKED);
    }
    int64_t wall_ns = nanoseconds(CLOCK_MONOTONIC), cpu_ns = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    errno = saved;
    work.span.result = (int)probe_call_real(hook, arguments);
    saved = errno;
    work.span.wall_ns = nanoseconds(CLOCK_MONOTONIC) - wall_ns;
    work.span.thread_cpu_ns = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    work.fd = open_to_write(path_of_work(&work, JIT_RUNNING).text, O_APPEND);
    errno = saved;
    return work;
}

/* Both libraries hand a result over in two calls: GetXSize, and then GetX. */
static bool put_result(const struct work *work, enum jit_tag tag, const char *getter)
{
    char size_getter[32];
    stpcpy(stpcpy(size_getter, getter), "Size");
    hooked_function *ask = probe_sibling(work->hook, size_getter),
                    *get = probe_sibling(work->hook, getter);
    size_t size = 0;
    if (!ask || !get || (int)ask(work->handle, &size) || size <= 1 || size > largest_output())
        return false;
    void *data = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return false;
    if (!(int)get(work->handle, data))
        put(work->fd, tag, data, size, NULL);
    munmap(data, size + 1);
    return true;
}

static void hand_over(const struct work *work)
{
    put(work->fd, JIT_SPAN, &work->span, sizeof work->span, NULL);
    close(work->fd);
    (void)rename(path_of_work(work, JIT_RUNNING).text, path_of_work(work, JIT_DONE).text);
}

/* Takes the first of `outputs` that there is. */
static intptr_t finish(const struct work *work, const char *log, const char *const *outputs)
{
    if (work->fd < 0)
        return work->span.result;
    int saved = errno;
    if (work->span.result)
        put_result(work, JIT_LOG, log);
    while (!work->span.result && *outputs && !put_result(work, JIT_OUTPUT, *outputs))
        outputs++;
    hand_over(work);
    errno = saved;
    return work->span.result;
}

static void put_source(int fd, const char *source, size_t size)
{
    put(fd, JIT_SOURCE, source, size < SHOWN_SOURCE ? size : SHOWN_SOURCE, NULL);
}

/* nvrtcCreateProgram(&program, source, name, count, headers, names) */
static void note_program(int fd, const uintptr_t *arguments)
{
    const char *source = (const char *)arguments[1];
    const char *const *headers = (const char *const *)arguments[4];
    const char *const *names = (const char *const *)arguments[5];
    size_t size = source ? strlen(source) : 0;
    put(fd, JIT_NAME, NULL, 0, (const char *)arguments[2]);
    put_source(fd, source, size);
    put_digest(fd, JIT_INPUT, source, size, NULL);
    for (int i = 0; i < (int)arguments[3]; i++)
        put_digest(fd, JIT_HEADER, headers[i], headers[i] ? strlen(headers[i]) : 0, names[i]);
}

static intptr_t create_program(const struct hook *hook, const uintptr_t *arguments)
{
    return give(hook, arguments, true, note_program);
}

/* nvrtcAddNameExpression(program, expression) */
static void note_expression(int fd, const uintptr_t *arguments)
{
    put_digest(fd, JIT_INPUT, (const char *)arguments[1], strlen((const char *)arguments[1]), NULL);
}

static intptr_t add_expression(const struct hook *hook, const uintptr_t *arguments)
{
    return give(hook, arguments, false, note_expression);
}

/* nvrtcCompileProgram(program, count, options), nvJitLinkCreate(&link, count, options) */
static void note_options(int fd, const uintptr_t *arguments)
{
    const char *const *options = (const char *const *)arguments[2];
    for (int i = 0; options && i < (int)arguments[1]; i++)
        put(fd, JIT_OPTION, NULL, 0, options[i]);
}

static intptr_t compile_program(const struct hook *hook, const uintptr_t *arguments)
{
    if (!arguments[0])
        return probe_call_real(hook, arguments);
    struct work work = do_work(hook, arguments, arguments[0], note_options);
    return finish(&work, "GetProgramLog",
                  (const char *[]){"GetCUBIN", "GetPTX", "GetLTOIR", "GetOptiXIR", NULL});
}

static intptr_t create_link(const struct hook *hook, const uintptr_t *arguments)
{
    return give(hook, arguments, true, note_options);
}

/* PTX is compiled as it is added, so that time is kept for the link's record. */
static intptr_t add_input(const struct hook *hook, const uintptr_t *arguments,
                          void (*note)(int fd, const uintptr_t *arguments))
{
    if (!arguments[0])
        return probe_call_real(hook, arguments);
    struct work work = do_work(hook, arguments, arguments[0], NULL);
    if (work.span.result || work.fd < 0)
        return finish(&work, "GetErrorLog", (const char *[]){NULL});
    int saved = errno;
    close(work.fd);
    REAL(unlink)(path_of_work(&work, JIT_RUNNING).text);
    int fd = open_to_write(path_of_handle(work.handle).text, O_APPEND);
    if (fd >= 0) {
        note(fd, arguments);
        put(fd, JIT_SPAN, &work.span, sizeof work.span, NULL);
        close(fd);
    }
    errno = saved;
    return 0;
}

/* nvJitLinkAddData(link, type, data, size, name) */
static void note_data(int fd, const uintptr_t *arguments)
{
    put(fd, JIT_NAME, NULL, 0, (const char *)arguments[4]);
    put_digest(fd, JIT_INPUT, (const void *)arguments[2], arguments[3], NULL);
}

static intptr_t add_data(const struct hook *hook, const uintptr_t *arguments)
{
    return add_input(hook, arguments, note_data);
}

/* nvJitLinkAddFile(link, type, path) */
static void note_file(int fd, const uintptr_t *arguments)
{
    int input = open((const char *)arguments[2], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    put(fd, JIT_NAME, NULL, 0, (const char *)arguments[2]);
    if (input < 0)
        return;
    size_t size = (size_t)lseek(input, 0, SEEK_END);
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input, 0);
    close(input);
    if (data == MAP_FAILED)
        return;
    put_digest(fd, JIT_INPUT, data, size, NULL);
    munmap(data, size);
}

static intptr_t add_file(const struct hook *hook, const uintptr_t *arguments)
{
    return add_input(hook, arguments, note_file);
}

/* nvJitLinkComplete(link) */
static intptr_t complete_link(const struct hook *hook, const uintptr_t *arguments)
{
    if (!arguments[0])
        return probe_call_real(hook, arguments);
    struct work work = do_work(hook, arguments, arguments[0], NULL);
    return finish(&work, "GetErrorLog", (const char *[]){"GetLinkedCubin", "GetLinkedPtx", NULL});
}

/* The system says so where a read would crash. */
static bool is_readable(uintptr_t address)
{
    return address && (access((const char *)address, F_OK) == 0 || errno != EFAULT);
}

/* The driver reaches its compiler through one function, whose operations are not documented. The
 * first runs ptxas, as (1, argc, argv, &cubin, ...), in drivers 575 to 595. The arguments must show
 * that they are those, since another driver may differ. */
static bool runs_ptxas(const uintptr_t *arguments)
{
    const uintptr_t *argv = (const uintptr_t *)arguments[2];
    int saved = errno;
    bool is_ptxas = (int)arguments[0] == 1 && arguments[2] % sizeof *argv == 0 &&
                    is_readable(arguments[2]) && is_readable(*argv) &&
                    strcmp((const char *)*argv, "ptxas") == 0;
    errno = saved;
    return is_ptxas;
}

struct loaded {
    int fd;
    size_t size;
    char names[4 * LONGEST_FOLDER];
};

static void put_loaded(struct loaded *loaded)
{
    put(loaded->fd, JIT_LOADED, loaded->names, loaded->size, NULL);
    loaded->size = 0;
}

/* A process may have hundreds, so their names are written together. */
static int add_loaded(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    struct loaded *loaded = context;
    const char *name = library->dlpi_name;
    if (strlen(name) >= LONGEST_FOLDER)
        return 0;
    if (loaded->size > sizeof loaded->names - 2 * sizeof(struct path))
        put_loaded(loaded);
    char *end = loaded->names + loaded->size;
    if (*name != '/') {
        ssize_t length = readlink(*name ? "/proc/self/cwd" : "/proc/self/exe", end, LONGEST_FOLDER);
        end = stpcpy(end + (length > 0 ? length : 0), *name ? "/" : "");
    }
    loaded->size = (size_t)(stpcpy(end, name) + 1 - loaded->names);
    return 0;
}

static void note_ptxas(int fd, const uintptr_t *arguments)
{
    const char *const *argv = (const char *const *)arguments[2];
    int count = (int)arguments[1];
    for (int i = 1; i < count; i++) {
        if (i + 1 < count && strcmp(argv[i], "--input-as-string") == 0) {
            struct jit_ptx ptx = {.size = strlen(argv[++i])};
            ptx.digest = XXH3_64bits(argv[i], ptx.size);
            put_source(fd, argv[i], ptx.size);
            put(fd, JIT_PTX, &ptx, sizeof ptx, NULL);
        } else if (strcmp(argv[i], "-ok") == 0) {
            /* The key of scrambled PTX is its owner's secret. */
            i++;
        } else {
            put(fd, JIT_OPTION, NULL, 0, argv[i]);
        }
    }
    struct loaded loaded = {.fd = fd};
    dl_iterate_phdr(add_loaded, &loaded);
    put_loaded(&loaded);
}

/* A cubin ends with its tables of sections and of segments. */
static void put_cubin(int fd, uintptr_t place)
{
    if (!is_readable(place) || !is_readable(*(const uintptr_t *)place))
        return;
    const Elf64_Ehdr *cubin = *(const Elf64_Ehdr *const *)place;
    if (strncmp((const char *)cubin, ELFMAG, SELFMAG) != 0)
        return;
    size_t sections = cubin->e_shoff + (size_t)cubin->e_shnum * cubin->e_shentsize,
           segments = cubin->e_phoff + (size_t)cubin->e_phnum * cubin->e_phentsize,
           size = sections > segments ? sections : segments;
    if (size <= largest_output())
        put(fd, JIT_OUTPUT, cubin, size, NULL);
}

static intptr_t enter_driver(const struct hook *hook, const uintptr_t *arguments)
{
    if (!runs_ptxas(arguments))
        return probe_call_real(hook, arguments);
    /* argv is on the caller's stack, and so tells the threads apart. */
    struct work work = do_work(hook, arguments, arguments[2], note_ptxas);
    if (work.fd < 0)
        return work.span.result;
    int saved = errno;
    if (!work.span.result)
        put_cubin(work.fd, arguments[3]);
    hand_over(&work);
    errno = saved;
    return work.span.result;
}

const struct hook_rule probe_jit_rules[] = {
    {"libnvrtc", "nvrtc", "CreateProgram", JIT_NVRTC, create_program},
    {"libnvrtc", "nvrtc", "AddNameExpression", JIT_NVRTC, add_expression},
    {"libnvrtc", "nvrtc", "CompileProgram", JIT_NVRTC, compile_program},
    {"libnvrtc", "nvrtc", "DestroyProgram", JIT_NVRTC, destroy},
    {"libnvJitLink", "nvJitLink", "Create", JIT_NVJITLINK, create_link},
    {"libnvJitLink", "nvJitLink", "AddData", JIT_NVJITLINK, add_data},
    {"libnvJitLink", "nvJitLink", "AddFile", JIT_NVJITLINK, add_file},
    {"libnvJitLink", "nvJitLink", "Complete", JIT_NVJITLINK, complete_link},
    {"libnvJitLink", "nvJitLink", "Destroy", JIT_NVJITLINK, destroy},
    {"libnvidia-ptxjitcompiler", "cuda_", "CallJitEntryPoint", JIT_DRIVER, enter_driver},
    {0},
};
