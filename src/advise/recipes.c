#include "advise/recipes.h"

#include "base/json.h"
#include "base/path.h"
#include "base/words.h"

#include <string.h>

/* A longer change is only named, and --output writes it. */
enum { LONGEST_SHOWN = 300 };

const char *recipes_target_of(const struct measurement *unit)
{
    const char *start = unit->output ? strstr(unit->output, "/CMakeFiles/") : NULL;
    start = start ? start + strlen("/CMakeFiles/") : NULL;
    const char *end = start ? strstr(start, ".dir/") : NULL;
    return end ? text_copy_n(start, (size_t)(end - start)) : NULL;
}

const char *recipes_object_of(const struct measurement *unit)
{
    struct recorded_call call = details_call(unit);
    struct strings argv = json_strings(call.argv), outputs = words_values(&argv, "-o");
    return outputs.count ? outputs.items[outputs.count - 1] : path_relative(unit->output, call.cwd);
}

const char *recipes_cmake_word(const char *text)
{
    const char *safe = text_replace(text_replace(text, "\\", "\\\\"), "\"", "\\\"");
    return text_format("\"%s\"", text_replace(text_replace(safe, "$", "\\$"), ";", "\\;"));
}

const char *recipes_cmake_files(const struct strings *files)
{
    struct strings words = {0};
    FOR_EACH (file, files)
        strings_add(&words, recipes_cmake_word(path_shown(*file)));
    return strings_join(&words, " ");
}

static const char *recipes_make_word(const char *text)
{
    return text_replace(text_replace(text_replace(text, "$", "$$"), " ", "\\ "), "#", "\\#");
}

static const char *in_short(const char *text)
{
    struct strings words = strings_split(text, "\n");
    const char *line = strings_join(&words, " ");
    return strlen(line) <= LONGEST_SHOWN && words.count == 1 ? line : NULL;
}

void recipes_set(struct advice *advice, const char *make, const char *cmake)
{
    if (make) {
        *LIST_ADD(&advice->written) = (struct advice_file){text_format("%s.mk", advice->id), make};
        advice->make = in_short(make)
                           ? text_format("add to the makefile: %s", in_short(make))
                           : text_format("include %s.mk at the end of the makefile", advice->id);
    }
    if (cmake) {
        *LIST_ADD(&advice->written) =
            (struct advice_file){text_format("%s.cmake", advice->id), cmake};
        advice->cmake =
            in_short(cmake)
                ? text_format("add to the end of the top CMakeLists.txt: %s", in_short(cmake))
                : text_format("include %s.cmake at the end of the top CMakeLists.txt", advice->id);
    }
}

static const char *for_cmake(const struct advisor *advisor, const struct advice *advice,
                             const char *flags, bool is_for_all)
{
    struct strings targets = {0};
    struct buffer text = {0};
    FOR_EACH (probe, &advice->probes) {
        const char *target =
            recipes_target_of(schedule_unit(advisor->schedule, probe->units.items[0]));
        strings_add_once(&targets, text_or(target, "TARGET"));
    }
    FOR_EACH (target, &targets) {
        if (is_for_all) {
            buffer_format(&text,
                          "target_compile_options(%s PRIVATE \"$<$<COMPILE_LANGUAGE:CUDA>:%s>\")\n",
                          *target, text_replace(flags, " ", ";"));
            continue;
        }
        buffer_add(&text, "set_property(SOURCE");
        FOR_EACH (probe, &advice->probes) {
            const struct measurement *unit =
                schedule_unit(advisor->schedule, probe->units.items[0]);
            if (!text_differs(recipes_target_of(unit), *target))
                buffer_format(&text, "%s%s", advice->probes.count > 2 ? "\n    " : " ",
                              recipes_cmake_word(unit->source));
        }
        buffer_format(&text, " TARGET_DIRECTORY %s APPEND PROPERTY COMPILE_OPTIONS %s)\n", *target,
                      flags);
    }
    return buffer_text(&text);
}

struct strings recipes_make_targets(const struct advisor *advisor, const struct probe_list *probes)
{
    struct strings objects = {0};
    FOR_EACH (probe, probes)
        strings_add(&objects, recipes_make_word(recipes_object_of(
                                  schedule_unit(advisor->schedule, probe->units.items[0]))));
    return objects;
}

/* nvcc reads that variable itself, so the makefile's own names do not matter. */
void recipes_add_flags(const struct advisor *advisor, struct advice *advice, const char *flags)
{
    struct strings objects = recipes_make_targets(advisor, &advice->probes);
    size_t all = 0;
    for (size_t unit = 0; unit < advisor->schedule->compiles.count; unit++)
        all += advice_is_nvcc(advisor, unit);
    recipes_set(advice,
                text_format("%s%sexport NVCC_APPEND_FLAGS += %s\n",
                            objects.count < all ? strings_join(&objects, " ") : "",
                            objects.count < all ? ": " : "", flags),
                for_cmake(advisor, advice, flags, objects.count == all));
}
