/* Notices a compiler's library as it is loaded, and puts the probe in front of its functions.
 *
 * Preloading their names would miss the programs that use dlsym, and would mislead those that ask
 * whether a name is there. But the C runtime's start code in every library calls __gmon_start__ if
 * anything defines it, before any other code of that library runs. */
#include "probe.h"
#include "redirect.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* The code of NVRTC is several times this. */
enum { LARGE_CODE_BYTES = 16 << 20, LONGEST_NAME = 128 };

/* Only the loader adds to these, and it holds its lock meanwhile. */
static struct hook hooks[REDIRECT_MOST];
static bool is_out_of_hooks;

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define SIXTY_FOUR(X, n) \
    EIGHT(X, n##0)       \
    EIGHT(X, n##1)       \
    EIGHT(X, n##2) EIGHT(X, n##3) EIGHT(X, n##4) EIGHT(X, n##5) EIGHT(X, n##6) EIGHT(X, n##7)
/* In octal. nvJitLink has each function once for every minor release before it. */
#define EACH_HOOK(X) SIXTY_FOUR(X, 00) SIXTY_FOUR(X, 01)

/* The words beyond those that the caller passed are whatever its stack holds, and go unused. */
#define DEFINE_ENTRY(n)                                                                        \
    static intptr_t entry_##n(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, \
                              uintptr_t f, uintptr_t g, uintptr_t h, uintptr_t i, uintptr_t j, \
                              uintptr_t k, uintptr_t l, uintptr_t m, uintptr_t o)              \
    {                                                                                          \
        return hooks[n].rule->act(&hooks[n],                                                   \
                                  (uintptr_t[]){a, b, c, d, e, f, g, h, i, j, k, l, m, o});    \
    }
#define NAME_ENTRY(n) (void *)entry_##n,

EACH_HOOK(DEFINE_ENTRY)
static void *const entries[REDIRECT_MOST] = {EACH_HOOK(NAME_ENTRY)};

intptr_t probe_call_real(const struct hook *hook, const uintptr_t *arguments)
{
    return hook->real(arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                      arguments[5], arguments[6], arguments[7], arguments[8], arguments[9],
                      arguments[10], arguments[11], arguments[12], arguments[13]);
}

hooked_function *probe_sibling(const struct hook *hook, const char *verb)
{
    const char *own = strstr(hook->name, hook->rule->verb);
    char name[2 * LONGEST_NAME];
    stpcpy(stpcpy(mempcpy(name, hook->name, (size_t)(own - hook->name)), verb),
           own + strlen(hook->rule->verb));
    return (hooked_function *)symbols_find_in(&hook->library, name);
}

/* Programs find the toolkit's headers by asking where one of its functions lies. */
static intptr_t locate(const struct hook *dladdr_hook, const uintptr_t *arguments)
{
    const struct hook *meant = NULL;
    for (size_t i = 0; i < REDIRECT_MOST; i++)
        if (arguments[0] == (uintptr_t)entries[i] && hooks[i].real)
            meant = &hooks[i];
    if (!meant)
        return probe_call_real(dladdr_hook, arguments);
    int found =
        (int)dladdr_hook->real((uintptr_t)meant->real, arguments[1], arguments[2], arguments[3]);
    Dl_info *info = (Dl_info *)arguments[1];
    if (found) {
        info->dli_sname = meant->name;
        info->dli_saddr = (void *)arguments[0];
    }
    return found;
}

static const struct hook_rule loader_rules[] = {
    {NULL, "dl", "addr", .act = locate}, {NULL, "dl", "addr1", .act = locate}, {0}};

/* This sees each of libc's thousands of names, nearly all of which differ in their first letter. */
static const char *after(const char *text, const char *prefix)
{
    for (; text && *prefix; prefix++)
        text = *text == *prefix ? text + 1 : NULL;
    return text;
}

static bool fits(const struct hook_rule *rule, const char *name)
{
    const char *bare = name;
    while (*bare == '_')
        bare++;
    const char *version = after(after(bare, rule->family), rule->verb);
    return version &&
           (!*version || (*version == '_' && !version[strspn(version, "_0123456789")])) &&
           strlen(name) < LONGEST_NAME;
}

static void *take_hook(const struct hook_rule *rule, const struct dl_phdr_info *library,
                       const char *name, void *function)
{
    while (rule->act && !fits(rule, name))
        rule++;
    for (size_t i = 0; rule->act && i < REDIRECT_MOST; i++)
        if (!hooks[i].real) {
            hooks[i] = (struct hook){(hooked_function *)function, rule, name, *library};
            return entries[i];
        }
    is_out_of_hooks |= rule->act != NULL;
    return NULL;
}

static void *choose_of_compiler(const struct dl_phdr_info *library, const char *name,
                                void *function)
{
    return take_hook(probe_jit_rules, library, name, function);
}

static void *choose_of_loader(const struct dl_phdr_info *library, const char *name, void *function)
{
    return take_hook(loader_rules, library, name, function);
}

static const char *base_of(const struct dl_phdr_info *library)
{
    const char *slash = strrchr(library->dlpi_name, '/');
    return slash ? slash + 1 : library->dlpi_name;
}

static int hook_if_loader(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    bool has_dladdr = after(base_of(library), "libc.so") || after(base_of(library), "libdl.so");
    return has_dladdr && !redirect_library(library, choose_of_loader);
}

static bool hook_loader(void)
{
    static bool is_hooked;
    is_hooked = is_hooked || !dl_iterate_phdr(hook_if_loader, NULL);
    return is_hooked;
}

/* A library that was closed may have come back in the same place. */
static void free_stale_hooks(const struct dl_phdr_info *newcomer)
{
    for (struct hook *hook = hooks; hook < hooks + REDIRECT_MOST; hook++)
        if (hook->real &&
            (hook->library.dlpi_addr == newcomer->dlpi_addr ||
             redirect_library_at((void *)hook->real).dlpi_addr != hook->library.dlpi_addr))
            hook->real = NULL;
}

static bool hook_compiler(const struct dl_phdr_info *library)
{
    free_stale_hooks(library);
    is_out_of_hooks = false;
    return hook_loader() && redirect_library(library, choose_of_compiler) && !is_out_of_hooks;
}

/* Wheels rename their copies, as in libnvrtc-672ee683.so.11.2. */
static bool is_compiler(const struct dl_phdr_info *library)
{
    for (const struct hook_rule *rule = probe_jit_rules; rule->act; rule++)
        if (after(base_of(library), rule->library))
            return !strstr(base_of(library), "-builtins");
    return false;
}

static bool is_large(const struct dl_phdr_info *library)
{
    for (size_t i = 0; i < library->dlpi_phnum; i++)
        if (library->dlpi_phdr[i].p_flags & PF_X &&
            library->dlpi_phdr[i].p_memsz > LARGE_CODE_BYTES)
            return true;
    return false;
}

/* Through these, a program may look dladdr up before it loads a compiler. */
static bool calls_by_name(const struct dl_phdr_info *library)
{
    return symbols_find_in(library, "ffi_call") || symbols_find_in(library, "PyInit__ctypes") ||
           symbols_find_in(library, "PyInit__cffi_backend");
}

static void greet(const struct dl_phdr_info *library)
{
    if (is_compiler(library)) {
        if (!hook_compiler(library))
            probe_jit_point_out(library->dlpi_name, JIT_UNHOOKED);
        return;
    }
    if (is_large(library))
        probe_jit_point_out(library->dlpi_name, JIT_LARGE);
    if (calls_by_name(library))
        hook_loader();
}

EXPORTED void __gmon_start__(void); // NOLINT: the C runtime's name
void __gmon_start__(void)           // NOLINT
{
    if (!probe_jit_is_wanted())
        return;
    int saved = errno;
    struct dl_phdr_info library = redirect_library_at(__builtin_return_address(0));
    if (library.dlpi_name)
        greet(&library);
    errno = saved;
}
