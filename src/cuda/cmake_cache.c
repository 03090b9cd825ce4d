#include "cuda/cmake_cache.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { CACHE_LIMIT = 4 * 1024 * 1024 };

/* What follows the entry's name: "TYPE=VALUE". */
static const char *find_entry(const char *cache, const char *name)
{
    const char *text = cache ? file_read(cache, CACHE_LIMIT).data : NULL;
    const char *start = text_format("\n%s:", name), *entry = text ? strstr(text, start) : NULL;
    return entry ? text_copy_n(entry + strlen(start), strcspn(entry + strlen(start), ";\r\n"))
                 : NULL;
}

static const char *value_of(const char *entry)
{
    const char *equals = entry ? strchr(entry, '=') : NULL;
    return equals && equals[1] ? equals + 1 : NULL;
}

const char *cmake_cache_entry(const char *cache, const char *name)
{
    return value_of(find_entry(cache, name));
}

struct cmake_choice cmake_cache_read(const char *folder)
{
    const char *top = path_find_upward(folder, "CMakeCache.txt");
    const char *cache = top ? path_join(top, "CMakeCache.txt") : NULL;
    const char *entry = find_entry(cache, "CMAKE_CUDA_COMPILER");
    /* This is the name in the older FindCUDA. */
    if (!entry)
        entry = find_entry(cache, "CUDA_NVCC_EXECUTABLE");
    if (!value_of(entry))
        return (struct cmake_choice){0};
    return (struct cmake_choice){cache, value_of(entry), text_starts(entry, "FILEPATH")};
}

const char *cmake_cache_toolkit(const char *cache)
{
    static const char setting[] = "set(CMAKE_CUDA_COMPILER_TOOLKIT_ROOT \"";
    const char *files = path_join(path_folder(cache), "CMakeFiles"), *newest = NULL;
    struct strings versions = folder_list(files);
    FOR_EACH (version, &versions) {
        const char *file = text_format("%s/%s/CMakeCUDACompiler.cmake", files, *version);
        if (isdigit((unsigned char)**version) && file_modified_at(file) > file_modified_at(newest))
            newest = file;
    }
    const char *text = file_read_text(newest), *found = text ? strstr(text, setting) : NULL;
    return found ? text_copy_n(found + strlen(setting), strcspn(found + strlen(setting), "\""))
                 : NULL;
}
