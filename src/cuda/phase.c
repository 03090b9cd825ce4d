#include "cuda/phase.h"

#include "base/arena.h"
#include "base/text.h"
#include "base/words.h"
#include "cuda/command.h"
#include "shims/programs.h"

#include <stdlib.h>

static const struct {
    const char *programs, *argument;
    enum phase phase;
} rules[] = {
    {"cc1plus cc1", "-E", PHASE_PREPROCESS},
    {"cc1plus", NULL, PHASE_CC1PLUS},
    {"cc1", NULL, PHASE_CC1},
    {"cudafe++", NULL, PHASE_CUDAFE},
    {"cicc", NULL, PHASE_CICC},
    {"ptxas", NULL, PHASE_PTXAS},
    {"fatbinary", NULL, PHASE_FATBINARY},
    {"as", NULL, PHASE_AS},
    {"nvlink", NULL, PHASE_NVLINK},
    {"collect2 ld ld.*", NULL, PHASE_LINK},
};

const char *phase_name(enum phase phase)
{
    static struct strings names;
    if (!names.count) {
        names = strings_split(PHASE_NAMES, " ");
        arena_keep();
    }
    return names.items[phase];
}

const char *phase_column(const char *name)
{
    return text_format("%s_s", text_replace(name, "++", ""));
}

/* clang is driver and compiler in one: it starts no child for a single job. */
static enum phase phase_of_clang(const char *name, const struct strings *arguments)
{
    if (words_have(arguments, "-E -M -MM"))
        return PHASE_PREPROCESS;
    if (words_have(arguments, "-cc1as"))
        return PHASE_AS;
    if (!words_have(arguments, "-c -S -cc1"))
        return PHASE_OTHER;
    const char *language = words_value(arguments, "-x");
    FOR_EACH (word, arguments)
        if (!language && **word != '-')
            language = command_language_of(*word);
    return text_equal(language, "c") && text_equal(name, "clang") ? PHASE_CC1 : PHASE_CC1PLUS;
}

enum phase phase_of(const char *program, const struct strings *arguments, bool has_children)
{
    const char *name = program_name(program);
    if (text_among(name, "clang clang++") && !has_children)
        return phase_of_clang(name, arguments);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (text_among(name, rules[i].programs) &&
            (!rules[i].argument || strings_contain(arguments, rules[i].argument)))
            return rules[i].phase;
    return PHASE_OTHER;
}

static const char *preprocessed_arch(const struct strings *arguments)
{
    struct strings macros = words_values(arguments, "-D");
    const char *number = words_value(&macros, "__CUDA_ARCH__");
    return number ? text_format("compute_%ld", strtol(number, NULL, 10) / 10) : NULL;
}

const char *phase_arch(enum phase phase, const struct strings *arguments)
{
    if (phase == PHASE_PREPROCESS)
        return preprocessed_arch(arguments);
    if (phase == PHASE_CICC || phase == PHASE_PTXAS || phase == PHASE_NVLINK)
        return words_value(arguments, "-arch --arch --gpu-name");
    return NULL;
}

const char *phase_output(enum phase phase, const struct strings *arguments)
{
    if (phase == PHASE_CUDAFE)
        return words_value(arguments, "--gen_c_file_name");
    if (phase == PHASE_FATBINARY) {
        const char *fatbin = words_value(arguments, "--create");
        return fatbin ? fatbin : words_value(arguments, "--embedded-fatbin");
    }
    const char *output = words_value(arguments, "-o");
    return output ? output : words_value(arguments, "-olto");
}
