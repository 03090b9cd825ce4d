#include "binary/ptx_lines.h"

#include "base/arena.h"
#include "base/value.h"
#include "tests/unit/check.h"

#include <stdlib.h>
#include <string.h>

enum { LINES = 6 };

struct counts {
    int64_t all, branches;
    int64_t by_outermost_line[LINES + 1]; /* Line 0 has those without a frame. */
    struct strings files, functions;
};

/* Whoever follows the callers of a frame relies on their being earlier frames. */
static bool has_sound_frames(const struct ptx_body *body)
{
    bool is_sound = true;
    FOR_EACH (frame, &body->frames)
        is_sound &= frame->caller >= UNKNOWN && frame->caller < frame - body->frames.items;
    FOR_EACH (site, &body->sites)
        is_sound &=
            site->count > 0 && site->frame >= UNKNOWN && site->frame < (int)body->frames.count;
    return is_sound;
}

static void count_body(const struct ptx_body *body, void *context)
{
    struct counts *counts = context;
    CHECK(body->name && body->sites.count && has_sound_frames(body));
    if (!has_sound_frames(body))
        return;
    FOR_EACH (frame, &body->frames) {
        strings_add_once(&counts->files, text_or(frame->file, "?"));
        if (frame->function)
            strings_add_once(&counts->functions, frame->function);
    }
    FOR_EACH (site, &body->sites) {
        int line = 0;
        for (int at = site->frame; at != UNKNOWN; at = body->frames.items[at].caller)
            line = body->frames.items[at].line;
        counts->by_outermost_line[line <= LINES ? line : 0] += site->count;
        counts->branches += site->is_branch ? site->count : 0;
        counts->all += site->count;
    }
}

/* The copy is on the heap, where the sanitizer sees a read past its end. */
static struct counts counts_of(const char *text)
{
    struct counts counts = {0};
    char *copy = strdup(text);
    ptx_lines_read(copy, count_body, &counts);
    free(copy);
    return counts;
}

/* Each depth has a column of its own, as a position tells only one chain of calls at a time. */
static void write_statement(struct buffer *text, struct counts *expected)
{
    int line = 1 + (int)random_below(LINES), outer = line;
    buffer_format(text, "\t.loc\t1 %d 0\n", line);
    for (int depth = 1; depth < 4 && random_below(2); depth++) {
        int inner = 1 + (int)random_below(LINES);
        buffer_format(text, "\t.loc\t1 %d %d, function_name $L__info_string0, inlined_at 1 %d %d\n",
                      inner, depth, outer, depth - 1);
        outer = inner;
    }
    for (size_t count = random_below(4); count--;) {
        bool is_branch = !random_below(3);
        buffer_add(text, random_text("\n|\t// add\n|$L__BB0_1:\n|\tparam0,\n|\t.reg .b32 r;\n", 3));
        buffer_add(text, is_branch ? "\t@%p1 bra \t$L__BB0_1;\n" : "\tadd.s32 \t%r1, %r1, 1;\n");
        expected->branches += is_branch;
        expected->by_outermost_line[line]++;
    }
}

TEST(each_ptx_instruction_counts_once_at_the_line_that_its_calls_start_from)
{
    for (int round = 0; round < 300; round++) {
        struct buffer text = {0};
        struct counts expected = {0};
        for (size_t bodies = 1 + random_below(3); bodies--;) {
            buffer_add(&text, random_below(2) ? ".visible .entry k(\n)\n{\n"
                                              : ".func  (.param .b32 r) f(\n)\n{\n");
            for (size_t statements = random_below(12); statements--;)
                write_statement(&text, &expected);
            buffer_add(&text, "}\n");
        }
        struct counts got = counts_of(buffer_text(&text));
        CHECK(got.branches == expected.branches);
        for (int line = 0; line <= LINES; line++)
            CHECK(got.by_outermost_line[line] == expected.by_outermost_line[line]);
    }
}

TEST(any_text_gives_ptx_frames_whose_callers_come_before_them)
{
    for (int round = 0; round < 2000; round++) {
        struct arena_mark mark = arena_mark();
        const char *text = random_text(
            "\n|\n.loc 1 2 3|\n.loc 1 0 1|\n.loc |1 4 5|99999999999999999999|, function_name |a|"
            ", inlined_at 1 2 3|, inlined_at |\nadd|\n@|\n{|\n.func |(|)|\n.file 1 |\"|\\|"
            "\n$L__info_string|\n.b8 65,",
            24);
        CHECK(counts_of(text_format(".entry k\n%s", text)).all <= (int64_t)strlen(text));
        arena_release(mark);
    }
}

TEST(real_ptx_names_its_file_and_what_was_inlined_and_is_safe_when_damaged)
{
    write_file("inlined.cu", "__device__ int cube(int x) { return x * x * x; }\n"
                             "__global__ void k(int *x) { *x = cube(*x); }\n");
    struct bytes sound = make_file("nvcc -ptx -lineinfo inlined.cu", "inlined.ptx");
    struct counts counts = counts_of(text_copy_n(sound.data, sound.size));
    CHECK(counts.files.count == 1 && text_ends(counts.files.items[0], "/inlined.cu"));
    CHECK_TEXT(strings_join(&counts.functions, " "), "_Z4cubei");
    CHECK(counts.all > 2 && counts.by_outermost_line[2] == counts.all);
    for (int round = 0; round < 500; round++) {
        struct arena_mark mark = arena_mark();
        struct bytes damaged = random_damage(sound);
        CHECK(counts_of(text_copy_n(damaged.data, damaged.size)).all <= (int64_t)damaged.size);
        arena_release(mark);
    }
}

TEST(a_file_name_in_ptx_loses_its_escapes)
{
    struct counts counts =
        counts_of(".entry k\n.loc 1 1 1\nret;\n.file 1 \"/\\303\\251/a\\\"b\\\\\", 0, 0\n");
    CHECK_TEXT(strings_join(&counts.files, " "), "/é/a\"b\\");
}
