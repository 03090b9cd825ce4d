#include "experiment/relink.h"

#include "base/file.h"
#include "base/path.h"
#include "base/words.h"
#include "cuda/loader.h"
#include "cuda/toolkit.h"

#include <string.h>

void relink_prepare(struct replay *replay, const struct strings *arguments)
{
    struct strings words = words_expand_files(arguments);
    FOR_EACH_WORD (word, &words)
        if (word[1] && text_among(*word, "-o --output-file -MF -MT -MQ"))
            word++;
        else if (!text_among(*word,
                             "-o=* --output-file=* -MD -MMD -MP -MF* -MT* -Wp,-M* -run --run") &&
                 !file_same(*word, replay->unit->source))
            strings_add(&replay->words, *word);
}

static const char *library_folder_of(const char *nvcc)
{
    struct strings words = words_split(toolkit_ask_setting(nvcc, "LIBRARIES"), WORDS_BLANKS, "\""),
                   folders = words_values(&words, "-L");
    FOR_EACH (folder, &folders)
        if (file_exists(path_join(*folder, "libcudadevrt.a")))
            return path_real(*folder);
    return NULL;
}

/* Build systems name the toolkit's libraries by their folder, which another toolkit must not get.
 */
static const char *moved_to(const struct replay *replay, const char *word, const char *folder)
{
    const struct component *runtime = settings_component(replay->unit->settings, TOOL_CUDART);
    const char *searched = text_after(word, "-L");
    const char *path = path_real(path_join(replay->call.cwd, searched ? searched : word));
    const char *place = !path || searched ? path : path_folder(path);
    bool is_stubs = place && text_equal(path_base(place), "stubs");
    if (!runtime || !folder || !place ||
        !file_same(runtime->path,
                   path_join(is_stubs ? path_folder(place) : place, path_base(runtime->path))))
        return word;
    folder = is_stubs ? path_join(folder, "stubs") : folder;
    if (searched)
        return text_format("-L%s", folder);
    if (!loader_is_cuda_library(word))
        return word;
    const char *name = path_base(word), *version = strstr(name, ".so.");
    return path_join(folder, version ? text_format("%.*s.so", (int)(version - name), name) : name);
}

struct strings relink_options(const struct replay *replay, const struct variant *variant)
{
    const char *folder = variant->nvcc ? library_folder_of(variant->nvcc) : NULL;
    struct strings words = {0};
    FOR_EACH (word, &replay->words)
        if (!strings_contain(&variant->removed, *word))
            strings_add(&words, moved_to(replay, *word, folder));
    strings_add_all(&words, variant->added.items);
    return words;
}
