#include "cuda/toolkit.h"

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"

#include <string.h>

enum { PTX_HEADER_SIZE = 512, API_HEADER_SIZE = 16 * 1024 };

static const char *version_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;
    size_t length = found ? strspn(found + strlen(label), "0123456789.") : 0;
    return length ? text_copy_n(found + strlen(label), length) : NULL;
}

/* gcc's first line is "NAME (PACKAGE) VERSION", and the package may hold a version too. */
static const char *gcc_version(const char *answer)
{
    const char *line = text_copy_n(answer, strcspn(answer, "\n"));
    const char *version = NULL;
    for (; !version && (line = strstr(line, ") ")); line++)
        version = version_after(line, ") ");
    return version ? text_format("gcc %s", version) : NULL;
}

const char *toolkit_ask_version(const char *program)
{
    const char *answer = process_ask((const char *[]){program, "--version", NULL}, NULL);
    if (text_contains(answer, "Cuda compilation tools"))
        return version_after(answer, ", V");
    if (version_after(answer, "clang version "))
        return text_format("clang %s", version_after(answer, "clang version "));
    return text_contains(answer, "Free Software Foundation") ? gcc_version(answer) : NULL;
}

const char *toolkit_ptx_version(const char *path)
{
    return version_after(file_read(path, PTX_HEADER_SIZE).data, ", V");
}

const char *toolkit_headers_version(const char *folder)
{
    const char *text = file_read(path_join(folder, "cuda_runtime_api.h"), API_HEADER_SIZE).data;
    int number = (int)text_number_after(text, "#define CUDART_VERSION");
    return number > 0 ? text_format("%d.%d", number / 1000, number % 1000 / 10) : NULL;
}

static const char *shared_runtime_version(const char *path)
{
    const char *real = path_real(path);
    const char *version = real ? version_after(path_base(real), "libcudart.so.") : NULL;
    return text_contains(version, ".") ? toolkit_release(version) : NULL;
}

const char *toolkit_runtime_version(const char *library)
{
    const char *real = path_real(library);
    if (!real)
        return NULL;
    const char *folder = path_folder(real), *version = shared_runtime_version(real);
    if (!version)
        version = toolkit_headers_version(path_join(folder, "../include"));
    return version ? version : shared_runtime_version(path_join(folder, "libcudart.so"));
}

const char *toolkit_ask_setting(const char *nvcc, const char *name)
{
    const char *answer =
        process_ask((const char *[]){nvcc, "--dryrun", "-E", "-x", "c", "/dev/null", NULL}, NULL);
    struct strings lines = strings_split(answer, "\n");
    const char *value = NULL, *prefix = text_format("#$ %s=", name);
    FOR_EACH (line, &lines)
        if (text_starts(*line, prefix))
            value = text_after(*line, prefix);
    return value;
}

const char *toolkit_release(const char *version)
{
    const char *dot = version ? strchr(version, '.') : NULL;
    return dot ? text_copy_n(version, (size_t)(dot - version) + 1 + strcspn(dot + 1, "."))
               : version;
}

int toolkit_compare_versions(const char *a, const char *b)
{
    return strverscmp(a, b);
}
