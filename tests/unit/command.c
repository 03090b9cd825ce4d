#include "cuda/command.h"

#include "base/path.h"
#include "base/words.h"
#include "cuda/flags.h"
#include "cuda/options.h"
#include "tests/unit/check.h"

#include <string.h>

static struct command nvcc(const char *line)
{
    struct strings words = words_of(line);
    return command_parse_nvcc(&words);
}

static const char *summary(struct command command)
{
    const char *output = command_output_of(&command, "d/k.cu");
    return text_format("%s %zu %s", names_at(&call_kind_names, command.kind),
                       command_count_sources(&command), output ? path_shown(output) : "-");
}

TEST(nvcc_modes_give_kind_and_output)
{
    static const char *const cases[][2] = {
        {"-c d/k.cu", "compile 1 k.o"},
        {"--device-c d/k.cu -odir o", "compile 1 o/k.o"},
        {"-c d/k.cu -odir o --output-file=x.o", "compile 1 x.o"},
        {"-ptx d/k.cu -o /dev/null", "compile 1 -"},
        {"-c d/k.cu -diag-suppress 177 -o -G.o -MT x.cu", "compile 1 -G.o"},
        {"d/k.cu a.o", "compile-link 1 a.out"},
        {"a.o -lm -o app", "link 0 app"},
        {"-dlink a.o", "device-link 0 a_dlink.o"},
        {"-lib a.o", "archive 0 a.a"},
        {"-c -M d/k.cu", "preprocess 1 -"},
        {"-c d/k.cu --dryrun", "query 1 -"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK_TEXT(summary(nvcc(cases[i][0])), cases[i][1]);
}

TEST(host_modes_give_kind_and_output)
{
    struct strings words = words_of("-c -MF x.c -include y.h -x c++ d/k.cu -ox.o");
    CHECK_TEXT(summary(command_parse_host(&words)), "compile 1 x.o");
    words = words_of("-print-file-name=libc.a");
    CHECK_TEXT(summary(command_parse_host(&words)), "query 0 -");
    words = words_of("--plugin lto.so qc libx.a a.o");
    CHECK_TEXT(summary(command_parse_archiver(&words)), "archive 0 libx.a");
    words = words_of("t libx.a");
    CHECK_TEXT(summary(command_parse_archiver(&words)), "query 0 -");
}

TEST(the_table_agrees_with_every_option_in_nvcc_help)
{
    struct strings lines =
        strings_split(make_file("nvcc --help | grep '^--.*(-' >help", "help").data, "\n");
    CHECK(lines.count > 100);
    FOR_EACH (line, &lines) {
        struct strings words = strings_split(*line, " ()");
        const char *value;
        const struct option_rule *rule = option_find(words.items[0], &value);
        if (text_equal(words.items[0], "--m64"))
            continue;
        /* A newer toolkit may have options that the table lacks; they are passed on all the same.
         */
        CHECK(rule || !text_among(words.items[0], "--gpu* --device-[cdl]* --keep* --output*"));
        if (rule && words.count > 2)
            check_that(rule->traits & OPTION_VALUE, *line, __FILE__, __LINE__);
        if (rule)
            CHECK_TEXT(rule->name, words.items[words.count - 1]);
    }
}

TEST(spellings_of_one_option_become_one)
{
    struct strings spellings =
        command_spellings("--maxrregcount 32 --optimize=3 -D A,B --ptxas-options '-v,-O1' -Wall");
    CHECK_TEXT(strings_join(&spellings, " "),
               "-maxrregcount=32 -O3 -DA -DB -Xptxas=-v -Xptxas=-O1 -Wall");
}

TEST(an_options_file_that_names_itself_is_incomplete)
{
    write_file("loop.rsp", "-optf loop.rsp,loop.rsp,loop.rsp");
    CHECK(nvcc("-c k.cu -optf loop.rsp").incomplete);
    CHECK(nvcc("-c k.cu -optf /dev/zero").incomplete);
}

TEST(any_command_line_parses_and_every_input_is_one_of_its_words)
{
    for (int i = 0; i < 3000; i++) {
        struct strings words = words_of(random_text(" | | "
                                                    "|-c|-o|-x|cu|-O|3|=|,|\"|\\|-Xptxas|-G|k.cu|-|"
                                                    "--|-optf|-I|-l|@|-D|--opt-level|--image3|sm=",
                                                    14));
        struct command command = command_parse_nvcc(&words);
        FOR_EACH (input, &command.inputs)
            CHECK(strings_contain(&words, input->word));
        command = command_parse_host(&words);
        CHECK(command.inputs.count + command.flags.count <= words.count);
        struct effective_flags flags = flags_unknown();
        for (enum phase phase = 0; phase <= PHASE_OTHER; phase++)
            flags_read_step(&flags, phase, &words);
        CHECK(flags.host_opt && flags.ptxas_opt && flags.maxrregcount >= 0);
    }
}

TEST(the_last_option_of_a_step_wins)
{
    struct effective_flags flags = flags_unknown();
    struct strings words = words_of("-g -O0 -D NDEBUG -Os -g0 -UNDEBUG");
    flags_read_step(&flags, PHASE_CC1PLUS, &words);
    words = words_of("-O0 --opt-level 2 -maxrregcount=64 --maxrregcount 40");
    flags_read_step(&flags, PHASE_PTXAS, &words);
    CHECK_TEXT(text_format("%s %d %d %s %d %d", flags.host_opt, flags.host_debug, flags.ndebug,
                           flags.ptxas_opt, flags.maxrregcount, flags.fast_math),
               "s 0 0 2 40 -1");
}

static const char *step_of(const char *program, const char *line)
{
    struct strings words = words_of(line);
    enum phase phase = phase_of(program, &words, false);
    const char *arch = phase_arch(phase, &words);
    return text_format("%s %s", phase_name(phase), text_or(arch, "-"));
}

TEST(only_clangs_pass_for_a_cuda_device_counts_as_cicc)
{
    CHECK_TEXT(step_of("clang-22", "-cc1 -fcuda-is-device -target-cpu sm_90a"), "cicc compute_90a");
    CHECK_TEXT(step_of("clang++", "--cuda-device-only --offload-arch=sm_80 -S k.cu"),
               "cicc compute_80");
    CHECK_TEXT(step_of("clang-22", "-cc1 -target-cpu x86-64 -x cuda k.cu"), "cc1plus -");
    CHECK_TEXT(step_of("clang-22", "-cc1 -fcuda-is-device -target-cpu gfx90a -x hip"), "cc1plus -");
    CHECK_TEXT(step_of("clang-22", "-cc1 -fcuda-is-device -E"), "preprocess -");
}

TEST(ptxas_has_its_source_and_output_among_any_words)
{
    struct strings words = words_of("-lineinfo --gpu-name sm_90a k.ptx --opt-level 0 -o k.ptx.o");
    CHECK_TEXT(summary(command_parse_ptxas(&words)), "compile 1 k.ptx.o");
    for (int round = 0; round < 500; round++) {
        words = words_of(random_text(" | |-o|--output-file|=|k.ptx|-|-V|-O|--gpu-name|3", 12));
        struct command command = command_parse_ptxas(&words);
        CHECK(command.inputs.count + command.flags.count <= words.count);
        CHECK(command.kind == KIND_QUERY || command.inputs.count);
    }
}

static const char *flags_of_listing(const char *listing)
{
    struct effective_flags flags = flags_unknown();
    dry_run_read(&flags, listing);
    return text_format("%d %d %s %d %s", flags.device_debug, flags.maxrregcount,
                       text_or(flags.host_opt, "-"), flags.ndebug, strings_join(&flags.archs, ","));
}

TEST(a_dry_run_gives_the_flags_of_the_steps)
{
    struct bytes listing = make_file("nvcc --dryrun -G -O2 -DNDEBUG -maxrregcount=40 -arch=sm_80 "
                                     "-c $DATA/k.cu 2>listing",
                                     "listing");
    CHECK_TEXT(flags_of_listing(text_copy_n(listing.data, listing.size)),
               "1 40 2 1 sm_80,compute_80");
    for (int round = 0; round < 100; round++) {
        struct bytes damaged = random_damage(listing);
        CHECK(flags_of_listing(text_copy_n(damaged.data, damaged.size)) != NULL);
    }
}
