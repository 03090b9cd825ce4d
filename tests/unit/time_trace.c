#include "experiment/time_trace.h"

#include "tests/unit/check.h"

#include <math.h>
#include <string.h>

#define EVENT(kind, detail, start, length)                                        \
    ",{\"args\":{\"detail\":\"" detail "\"},\"dur\":" #length ",\"name\":\"" kind \
    "\",\"ph\":\"X\","                                                            \
    "\"pid\":7,\"ts\":" #start "}"
#define FUNCTION "Instantiating Template Function"

static const char trace_text[] =
    "{\"otherData\":{\"inputFiles\":[\"{a.cu\"]},\"traceEvents\":[{}" EVENT(
        "Instantiating Template Class", "std::vector [std::vector<int>]", 10, 50)
        EVENT("Processing Header File", "/usr/include/vector", 0, 100)
            EVENT(FUNCTION, "cub::CUB_3_SM_800::Sum [cub::Sum<float, '\\\"', '}'>()]", 300, 100)
                EVENT(FUNCTION, "thrust::reduce [thrust::reduce<float *>()]", 250, 600)
                    EVENT(FUNCTION, "app::total [app::total<float>()]", 200, 1000)
                        EVENT(FUNCTION, "thrust::any_of [thrust::any_of<int *>()]", 2000, 300) "]}";

static struct time_trace read_text(const char *text)
{
    struct strings families = words_of("Sum");
    return time_trace_read(write_file("trace.json", text), &families, NULL, 0.001);
}

TEST(an_instantiation_is_charged_to_the_use_by_the_project_that_led_to_it)
{
    struct time_trace trace = read_text(trace_text);
    struct strings uses = {0};
    FOR_EACH (use, &trace.uses)
        strings_add(&uses, text_format("%s>%s %ld", text_or(use->caller, ""),
                                       text_or(use->callee, ""), lround(1e6 * use->seconds)));
    CHECK_TEXT(trace.error, NULL);
    CHECK_TEXT(strings_join(&uses, ", "),
               "app::total> 400, app::total>thrust::reduce 600, >thrust::any_of 300");
    CHECK(trace.kernels.count == 1 && trace.kernels.items[0].use == 1);
    CHECK(trace.headers->count == 1 && trace.templates->count == 5);
}

TEST(instantiations_get_their_share_of_the_front_end_without_its_timers)
{
    struct time_trace trace =
        read_text("{\"traceEvents\":[{}" EVENT("CUDA C++ Front-End", "a.ii", 0, 4000)
                      EVENT("Processing Header File", "a.h", 0, 100)
                          EVENT(FUNCTION, "app::total [app::total<float>()]", 200, 3000) "]}");
    CHECK(trace.uses.count == 1 && lround(1e6 * trace.uses.items->seconds) == 750);
    CHECK(lround(1e6 * trace.templates->sums.seconds) == 750);
    CHECK(lround(1e6 * trace.headers->sums.seconds) == 100);
}

TEST(a_damaged_time_trace_has_no_kernel_without_a_use)
{
    for (int round = 0; round < 300; round++) {
        struct bytes damaged = random_damage((struct bytes){trace_text, strlen(trace_text)});
        struct time_trace trace = read_text(text_copy_n(damaged.data, damaged.size));
        FOR_EACH (kernel, &trace.kernels)
            CHECK(kernel->use < trace.uses.count);
    }
}
