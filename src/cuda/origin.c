#include "cuda/origin.h"

#include "cuda/demangle.h"

#include <string.h>

#define LIBRARIES "cub thrust cuda cutlass cute std nv __gnu_cxx nvcuda cooperative_groups"
#define BUILT_IN                                                                                  \
    "void bool char short int long signed unsigned float double const volatile true false "       \
    "decltype auto wchar_t nullptr __* CU* dim3 char2 char4 uchar2 uchar4 short2 short4 ushort2 " \
    "ushort4 int2 int3 int4 uint2 uint3 uint4 long2 long4 longlong2 ulonglong2 float2 float3 "    \
    "float4 double2 double3 double4"

/* A project can have Thrust and CUB put into a namespace of its own, as PyTorch does. */
const char *origin_library(const char *name)
{
    const char *libraries = LIBRARIES;
    for (int depth = 0; depth < 2; depth++, libraries = "cub thrust") {
        const char *word = text_copy_n(name, strspn(name, DEMANGLE_WORD));
        name = text_after(name + strlen(word), "::");
        if (!name || text_among(word, libraries))
            return name ? word : NULL;
    }
    return NULL;
}

bool origin_is_library(const char *name)
{
    return origin_library(name);
}

bool origin_is_surely_library(const char *name)
{
    return text_among(text_or(origin_library(name), ""), "std cub thrust");
}

const char *origin_kind_name(enum origin_kind kind)
{
    static const char *const names[] = {[ORIGIN_OWN] = "own",
                                        [ORIGIN_FUNCTION] = "function",
                                        [ORIGIN_TYPE] = "type",
                                        [ORIGIN_UNKNOWN] = "library"};
    return names[kind];
}

/* Up to its first function, if it has one, and without template arguments. */
static struct origin origin_in(const struct name_parts *parts)
{
    struct buffer name = {0};
    FOR_EACH (part, parts) {
        buffer_format(&name, "%s%.*s", name.size ? "::" : "", (int)part->word.size,
                      part->word.data);
        if (part->is_function)
            return (struct origin){buffer_text(&name), ORIGIN_FUNCTION};
    }
    return (struct origin){buffer_text(&name), ORIGIN_TYPE};
}

static bool is_pointed_at(const char *kernel, const char *start, const char *end)
{
    const char *rest = text_or(text_after(end, " const"), end);
    return *rest == '*' || (start - kernel > 4 && !strncmp(start - 4, "ptr<", 4));
}

/* A lambda is written where it is used, so its function is the best sign. Next comes a functor,
 * which unlike the data that it works on is never passed by a pointer. */
static struct origin origin_among_arguments(const char *kernel)
{
    struct strings types = {0}, data = {0};
    for (const char *at = kernel; (at = strpbrk(at, "<, ("));) {
        const char *start = ++at, *end = start;
        if (!demangle_starts_name(start) || origin_is_library(start))
            continue;
        struct name_parts parts = demangle_parts(&end);
        struct origin origin = origin_in(&parts);
        if (text_among(origin.name, BUILT_IN))
            continue;
        if (origin.kind == ORIGIN_FUNCTION)
            return origin;
        strings_add(is_pointed_at(kernel, start, end) ? &data : &types, origin.name);
    }
    FOR_EACH (type, &types)
        if (!strings_contain(&data, *type))
            return (struct origin){*type, ORIGIN_TYPE};
    if (data.count)
        return (struct origin){data.items[0], ORIGIN_TYPE};
    return (struct origin){demangle_family(kernel), ORIGIN_UNKNOWN};
}

struct origin origin_of(const char *kernel)
{
    if (origin_is_library(kernel))
        return origin_among_arguments(kernel);
    return (struct origin){demangle_family(kernel), ORIGIN_OWN};
}

const char *origin_shown(struct origin origin)
{
    if (origin.kind == ORIGIN_OWN)
        return demangle_brief(origin.name);
    if (origin.kind == ORIGIN_UNKNOWN)
        return text_format("%s::%s", origin_library(origin.name), demangle_brief(origin.name));
    struct strings words = strings_split(origin.name, ":");
    if (words.count < 2)
        return origin.name;
    return text_format("%s::%s", words.items[words.count - 2], words.items[words.count - 1]);
}
