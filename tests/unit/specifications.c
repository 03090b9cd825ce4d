/* Corners of ELF, YAML and nvcc's command line. */
#include "binary/elf.h"
#include "config/tree.h"
#include "cuda/command.h"
#include "cuda/gpu.h"
#include "cuda/options.h"
#include "tests/unit/check.h"

TEST(an_elf_file_may_have_no_section_table_and_section_0_has_no_contents)
{
    struct {
        Elf64_Ehdr header;
        Elf64_Shdr sections[1];
    } file = {{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
               .e_shentsize = sizeof(Elf64_Shdr)},
              {{.sh_size = 1}}};
    struct bytes image = {(const char *)&file, sizeof file};
    struct elf elf;
    CHECK(!elf_open(image, &elf));
    file.header.e_shoff = sizeof file.header;
    CHECK(elf_open(image, &elf) && elf.section_count == 1 && !elf_section(&elf, 0).contents.size);
}

static const char *value_or_error(const char *yaml)
{
    const char *error;
    const struct node *map = tree_read(write_file("c.yaml", yaml), &error);
    return !map                                        ? error
           : map->children.items[1]->kind == NODE_TEXT ? map->children.items[1]->text
                                                       : NULL;
}

TEST(no_part_of_a_yaml_value_is_dropped_in_silence)
{
    CHECK_TEXT(value_or_error("path: !gen/*.cu"),
               "c.yaml:1: a value that starts with ! needs quotes");
    CHECK(text_ends(value_or_error("path: !{a}"), "a value that starts with ! needs quotes"));
    CHECK(text_starts(value_or_error("path: \"gen\\0ld\""), "c.yaml:1: this value holds a NUL"));
    CHECK_TEXT(value_or_error("path: !!str null"), "null");
    CHECK_TEXT(value_or_error("path: null"), NULL);
}

TEST(a_device_link_that_stops_early_names_the_file_that_nvcc_writes)
{
    make_file("nvcc -arch=sm_80 -dc $DATA/k.cu", "k.o");
    struct strings modes = words_of("-cubin -fatbin");
    FOR_EACH (mode, &modes) {
        const char *line = text_format("-arch=sm_80 -dlink %s k.o -odir elsewhere", *mode);
        struct strings words = words_of(line);
        struct command command = command_parse_nvcc(&words);
        CHECK(make_file(text_format("nvcc %s", line), command_output_of(&command, NULL)).size > 0);
    }
}

TEST(the_verbose_mode_of_13_2_would_show_our_keep)
{
    const char *value;
    const struct option_rule *rule = option_find("--verbose2", &value);
    CHECK(rule && rule->traits & OPTION_AGAINST_KEEP);
}

TEST(every_architecture_of_nvcc_has_an_occupancy)
{
    struct strings archs =
        strings_split(make_file("nvcc --list-gpu-code >archs", "archs").data, "\n");
    CHECK(archs.count > 5);
    /* A newer toolkit may have architectures beyond the table. */
    FOR_EACH (arch, &archs)
        check_that(text_number_after(*arch, "_") > 121 || occupancy_of(*arch, 256, 32, 0) == 1,
                   *arch, __FILE__, __LINE__);
}
