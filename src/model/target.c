#include "model/target.h"

#include "base/file.h"
#include "binary/code.h"
#include "binary/fatbin.h"
#include "binary/sizes.h"
#include "model/details.h"
#include "model/target.sql.h"

static const struct measurement *find(const struct measurement *unit, const char *sql)
{
    return measurement_first(unit->build->history, sql,
                             VALUES(named("call", as_count(unit->call_id)),
                                    named("target", as_hash(unit->target_id)),
                                    named("source", as_text(unit->source)),
                                    named("project_source", as_text(unit->project_source)),
                                    named("format", as_count(unit->format)),
                                    named("source_digest", as_hash(unit->source_digest)),
                                    named("input_digest", as_hash(unit->input_digest)),
                                    named("output_digest", as_hash(unit->output_digest))));
}

/* An include that nothing uses leaves a host object as it was, and still costs time. */
static bool read_other_headers(const struct measurement *hit, const struct measurement *compile)
{
    return hit->header_set && compile->header_set && hit->header_set != compile->header_set &&
           !measurement_is_cuda(hit) && hit->headers_are_partial == compile->headers_are_partial &&
           details_amounts(hit).headers != details_amounts(compile).headers;
}

static const struct measurement *compile_repeated_by(const struct measurement *hit,
                                                     const struct measurement *likely)
{
    if (likely && likely->outcome == UNIT_MEASURED && measurement_same_inputs(likely, hit) &&
        likely->output_digest == hit->output_digest)
        return likely;
    const struct measurement *compile = hit->output_digest ? find(hit, sql_repeated) : NULL;
    return compile && !read_other_headers(hit, compile) ? compile : NULL;
}

static struct target made_by(const struct measurement *made, const struct target *previous)
{
    struct target target = {.latest = made, .made = made, .measured = made, .is_current = true};
    const struct measurement *earlier = previous ? previous->measured : NULL;
    if (made->outcome == UNIT_MEASURED || (target.measured = compile_repeated_by(made, earlier)))
        return target;
    target.is_current = false;
    target.measured =
        earlier && earlier->outcome == UNIT_MEASURED ? earlier : find(made, sql_last_measured);
    if (!target.measured)
        target.measured = find(made, sql_slowest_unseen);
    return target;
}

/* A failure or a cache hit never replaces a measured time. */
struct target target_after(const struct measurement *latest, const struct target *previous)
{
    if (latest->outcome != UNIT_FAILED)
        return made_by(latest, previous);
    const struct measurement *made = previous ? NULL : find(latest, sql_last_made);
    struct target target = previous ? *previous : made ? made_by(made, NULL) : (struct target){0};
    target.latest = latest;
    return target;
}

static uint64_t sum_of_device_code(const struct kernel_list *kernels, const struct size_list *sizes)
{
    uint64_t sum = 0;
    FOR_EACH (kernel, kernels)
        sum += kernel->code_hash;
    FOR_EACH (size, sizes)
        sum += size->arch ? (uint64_t)size->shipped_bytes : 0;
    return sum;
}

/* Only a compile's record holds the kernels of its output. */
static bool has_other_device_code(const struct measurement *made)
{
    struct mapping file = mapping_open(made->output);
    struct size_list sizes = sizes_read(file.image, &file, 0), recorded = details_sizes(made);
    struct kernel_list kernels = {0}, none = {0};
    struct code_list entries = made->source ? code_find(file.image, &file) : (struct code_list){0};
    FOR_EACH (entry, &entries)
        code_read(entry, &file, FATBIN_LARGEST_ENTRY, &kernels, &(struct function_list){0});
    mapping_close(&file);
    return sum_of_device_code(&kernels, &sizes) !=
           sum_of_device_code(made->source ? details_kernels(made) : &none, &recorded);
}

bool output_was_replaced(const struct measurement *made)
{
    if (made->output_bytes < 0 || text_ends(made->output, ".a") ||
        file_changed_at(made->output) <= made->started_at + made->usage.wall_s)
        return false;
    struct object now = object_read(made->output);
    if (now.digest == made->output_digest || now.bytes < 0)
        return false;
    if (!made->size_set)
        return now.bytes != made->output_bytes;
    return now.host_code_bytes != made->host_code_bytes || has_other_device_code(made);
}

const struct measurement *target_product(const struct target *target)
{
    return target->is_current ? target->measured : target->made;
}

const struct measurement *target_timed_record(const struct target *target)
{
    return target->measured || target->latest->outcome != UNIT_FAILED ? target->measured
                                                                      : target->latest;
}

bool target_was_measured(const struct target *target)
{
    return target->is_current && target->measured->usage.wall_s > 0;
}

bool target_is_measured(const struct target *target)
{
    return target->latest->outcome != UNIT_FAILED && target_was_measured(target);
}

const char *target_why_unmeasured(const struct target *target)
{
    if (target->latest->outcome == UNIT_FAILED)
        return target->latest->interrupted ? "interrupted" : "failed";
    if (target->is_current)
        return target_is_measured(target) ? NULL : "steps not seen";
    return target->latest->outcome == UNIT_CACHED ? "from a cache, with no compile on record"
                                                  : "a cache or another machine hid its steps";
}
