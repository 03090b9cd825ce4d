#include "trace/invocation.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "shims/event.h"
#include "trace/behind_cache.h"
#include "trace/find_nvcc.h"
#include "trace/host_call.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_NOT_FOUND = 127 };

_Noreturn void invocation_give_up(const char *reason)
{
    (void)fprintf(stderr, "nvcc-trace: %s\n", reason);
    exit(EXIT_NOT_FOUND);
}

static void note_cache(struct invocation *call, const char *program)
{
    const char *real = program ? path_real(program) : NULL;
    if (!call->cache && real && program_role(real) == PROGRAM_CACHE)
        call->cache = real;
}

/* Steps past a launcher's own settings, and other launchers, to the compiler's arguments. */
static enum program_role role_behind_launcher(struct invocation *call)
{
    struct strings *arguments = &call->arguments;
    enum program_role role = PROGRAM_UNKNOWN;
    while (arguments->count && arguments->items[0][0] != '-') {
        const char *word = arguments->items[0], *program = process_find(word);
        enum program_role next = program_role(word);
        bool is_us = text_equal(path_base(word), "nvcc-trace");
        /* What follows a cache is its compiler, whatever its name. */
        bool is_script = next == PROGRAM_UNKNOWN && !is_us && program &&
                         program_role(call->compiler) == PROGRAM_CACHE;
        if (next == PROGRAM_UNKNOWN && !is_us && !is_script && !strchr(word, '='))
            break;
        *arguments = (struct strings){arguments->items + 1, arguments->count - 1, 0};
        call->compiler = program ? program : call->compiler;
        note_cache(call, program);
        if (next == PROGRAM_NVCC || next == PROGRAM_HOST_COMPILER)
            return next;
        role = is_us ? PROGRAM_NVCC : role;
    }
    return role;
}

/* As in "rcs libx.a c.o". */
static bool looks_like_archiving(const struct strings *arguments)
{
    const char *letters = arguments->count > 2 ? arguments->items[0] : "";
    return strpbrk(letters, "qr") && !letters[strspn(letters, "-qrcsuvDSTU")] &&
           text_ends(arguments->items[1], ".a");
}

/* A first guess for a program that we do not know. Its processes decide in the end. */
static enum program_role role_by_arguments(const struct strings *arguments)
{
    struct command command = command_parse_host(arguments);
    if (command_has_cuda(&command))
        return PROGRAM_NVCC;
    if (looks_like_archiving(arguments))
        return PROGRAM_ARCHIVER;
    bool compiles = command.kind == KIND_COMPILE && command_count_sources(&command);
    return compiles || command_flag(&command, "-o") ? PROGRAM_HOST_COMPILER : PROGRAM_UNKNOWN;
}

static struct invocation describe(const char *path, const char *argv0, enum program_role role,
                                  struct strings arguments)
{
    struct invocation call = {.path = path, .compiler = path, .arguments = arguments, .role = role};
    strings_add(&call.argv, argv0);
    strings_add_all(&call.argv, arguments.items);
    note_cache(&call, path);
    call.is_launcher = call.cache || role == PROGRAM_UNKNOWN;
    if (role == PROGRAM_CACHE || role == PROGRAM_UNKNOWN)
        call.role = role_behind_launcher(&call);
    /* A cache that names no compiler is being asked or set up. */
    if (call.role == PROGRAM_UNKNOWN && program_role(call.compiler) != PROGRAM_CACHE)
        call.role = role_by_arguments(&call.arguments);
    call.command = drivers[driver_with_role(call.role)].parse(&call.arguments);
    return call;
}

static const char *find_or_give_up(const char *name)
{
    /* CMake writes the shell's ":" for a tool that it did not find. */
    const char *path = process_find(text_equal(name, ":") ? "true" : name);
    /* For one that exists but cannot run, exec has the better error. */
    if (!path && !(strchr(name, '/') && file_exists(name)))
        invocation_give_up(text_format("%s: command not found", name));
    return path ? path : name;
}

static struct invocation describe_nvcc(const struct strings *arguments, bool path_first)
{
    struct nvcc_choice nvcc = {.path = path_first ? NULL : find_nvcc_of_cmake(arguments)};
    if (!nvcc.path)
        nvcc = find_nvcc(path_first);
    if (!nvcc.path)
        invocation_give_up(nvcc.reason);
    find_nvcc_mark_entered(nvcc.path);
    /* nvcc finds its toolkit from the name it was started with. */
    return describe(nvcc.path, nvcc.path, PROGRAM_NVCC, *arguments);
}

struct invocation invocation_of_nvcc(const struct strings *arguments)
{
    struct invocation call = describe_nvcc(arguments, false);
    if (host_call_is_needed(&call, arguments)) {
        struct strings words = host_call_words(&call, arguments);
        call = describe(find_or_give_up(words.items[0]), words.items[0], PROGRAM_HOST_COMPILER,
                        (struct strings){words.items + 1, words.count - 1, 0});
    }
    behind_cache_answer(&call);
    return call;
}

struct invocation invocation_of_launcher(const struct strings *words)
{
    const char *name = words->items[0], *argv0 = text_copy(getenv(ENV_ARGV0));
    unsetenv(ENV_ARGV0);
    struct strings arguments = {words->items + 1, words->count - 1, 0};
    enum program_role role = program_role(name);
    if (!argv0 && text_equal(name, "nvcc"))
        return describe_nvcc(&arguments, true);

    /* The probe hands over the very file that the build was about to run. */
    const char *path = argv0 ? path_join(".", name) : find_or_give_up(name);
    if (find_nvcc_is_us(path))
        return invocation_of_nvcc(&arguments);
    return describe(path, argv0 ? argv0 : name, role > PROGRAM_CACHE ? PROGRAM_UNKNOWN : role,
                    arguments);
}
