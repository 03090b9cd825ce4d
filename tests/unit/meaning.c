#include "experiment/meaning.h"

#include "tests/unit/check.h"

#include <string.h>

static struct meaning meaning_of(const char *source)
{
    write_file("m.cpp", source);
    return meaning_read(make_file("g++ -O0 -w -S -fPIC m.cpp -o m.s", "m.s"));
}

static const char *first_difference(const char *before, const char *after)
{
    struct meaning old = meaning_of(before), now = meaning_of(after);
    const struct program_part *part = sameness_first_missing(&old.used, &now.used, NULL);
    return part ? part->name : NULL;
}

TEST(a_function_means_the_same_whatever_stands_before_it)
{
    const char *function =
        "const char *f(int x) { switch (x) { case 1: return \"a\"; } return \"b\"; }";
    CHECK_TEXT(
        first_difference(
            function,
            text_format("#include <iostream>\nint g(int x) { while (x) x--; return \"c\"[x]; }\n%s",
                        function)),
        NULL);
}

TEST(a_literal_an_overload_and_a_callee_are_part_of_the_meaning)
{
    CHECK_TEXT(
        first_difference("const char *f() { return \"a\"; }", "const char *f() { return \"b\"; }"),
        "f");
    CHECK_TEXT(first_difference("double f() { return 1.5; }", "double f() { return 2.5; }"), "f");
    CHECK_TEXT(first_difference("int g(long); int f() { return g(1); }",
                                "int g(int); int f() { return g(1); }"),
               "f");
    CHECK_TEXT(first_difference("static int g() { return 1; } int f() { return g(); }",
                                "static int g() { return 2; } int f() { return g(); }"),
               "g");
    CHECK_TEXT(first_difference("static int g() { return 1; } int f() { return 0; }",
                                "int f() { return 0; }"),
               NULL);
}

TEST(a_strong_definition_is_the_projects_whatever_its_name)
{
    CHECK_TEXT(first_difference("namespace cuda { int f() { return 1; } }",
                                "namespace cuda { int f() { return 2; } }"),
               "cuda::f");
    CHECK_TEXT(first_difference("extern \"C\" int __f() { return 1; }",
                                "extern \"C\" int __f() { return 2; }"),
               "__f");
    CHECK(meaning_of("namespace cute { int g(); int x = g(); }").initialiser != NULL);
}

TEST(a_namespace_that_is_named_as_a_librarys_hides_no_instance_and_no_initialiser)
{
    CHECK_TEXT(first_difference(
                   "namespace cuda { template <int> int f() { return 1; } template int f<0>(); }",
                   "namespace cuda { template <int> int f() { return 2; } template int f<0>(); }"),
               "cuda::f");
    CHECK(meaning_of("namespace cuda { int g(); static int x = g(); }").initialiser != NULL);
    CHECK(meaning_of("namespace nv { static int n; } int f() { return nv::n++; }").statics.count ==
          1);
    CHECK_TEXT(first_difference("namespace cuda { [[gnu::used]] inline constexpr int c = 1; }", ""),
               NULL);
}

TEST(the_projects_initialisers_and_writable_statics_are_found_and_the_librarys_are_not)
{
    struct meaning plain = meaning_of("#include <iostream>\nstatic const int table[] = {1, "
                                      "2};\nint f(int i) { return table[i]; }");
    CHECK(!plain.initialiser && !plain.statics.count);
    CHECK(meaning_of("int g(); static int ready = g();").initialiser);
    CHECK(meaning_of("__attribute__((constructor)) static void start() {}").initialiser);
    CHECK(meaning_of("static int next() { static int n; return ++n; } int f() { return next(); }")
              .statics.count == 1);
    CHECK_TEXT(first_difference("int g(int); static int ready = g(1);",
                                "int g(int); static int ready = g(2);"),
               "an initialiser");
    CHECK_TEXT(
        first_difference("__attribute__((used, section(\"hooks\"))) static int hook = 1;", ""),
        "hook");
}

TEST(a_name_is_the_same_in_any_file)
{
    const char *one = "_Z60__device_stub__ZN35_GLOBAL__N__9a81618c_4_a_cu__Z2goPi2anEPiPi",
               *other = "_Z64__device_stub__ZN39_GLOBAL__N__00000001_8_other_cu__Z2goPi2anEPiPi",
               *third = "_Z64__device_stub__ZN39_GLOBAL__N__00000001_8_other_cu__Z2goPi2onEPiPi";
    uint64_t key = sameness_key((struct bytes){other, strlen(other)});
    CHECK(sameness_key((struct bytes){one, strlen(one)}) == key);
    CHECK(sameness_key((struct bytes){third, strlen(third)}) != key);
}

TEST(any_text_has_the_meaning_of_itself)
{
    for (int round = 0; round < 3000; round++) {
        const char *text =
            random_text("f|.L1|.LC0|_Z|_ZS|:|\n|\t|,|\"|%|#|.globl |.type |@function|.size |.comm "
                        "|.set |.section |"
                        ".init_array|.quad |35_GLOBAL__N__|9a81618c_|4_|_INTERNAL_|_GLOBAL__sub_I",
                        40);
        struct meaning first = meaning_read((struct bytes){text, strlen(text)}),
                       second = meaning_read((struct bytes){text, strlen(text)});
        CHECK(!sameness_first_missing(&first.used, &second.used, NULL));
    }
}
