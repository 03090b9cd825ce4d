#include "trace/outputs.h"

#include "binary/code.h"
#include "binary/ptx.h"
#include "binary/sizes.h"

/* Packed cubins are opened for their sizes only while that costs little beside the call itself.
 * Each limit is on all of an output's cubins together, unpacked. */
enum { COMPILE_UNPACK_LIMIT = 32 * 1024 * 1024, LINK_UNPACK_LIMIT = 2 * 1024 * 1024 };

/* Returns the architecture that it read, or NULL. */
static const char *read_step_output(struct unit *unit, const struct step *step, const char *path)
{
    struct mapping file = mapping_open(path);
    const char *arch = NULL;
    if (step->phase == PHASE_CICC && ptx_read_functions(file.image, &file, &unit->functions))
        arch = ptx_arch(file.image);
    else if (cubin_read(file.image, &file, step->arch, &unit->kernels, &unit->functions))
        arch = step->arch;
    mapping_close(&file);
    return arch;
}

/* Returns the architectures that it read. */
static struct strings read_intermediates(const struct record *record, struct unit *unit,
                                         const struct scratch *scratch)
{
    struct strings archs = {0};
    FOR_EACH (step, &record->steps) {
        bool makes_code =
            step->phase == PHASE_CICC || step->phase == PHASE_PTXAS || step->phase == PHASE_NVLINK;
        if (!makes_code || step->unit != unit - record->units.items || step->exit_status > 0 ||
            step->output_bytes <= 0)
            continue;
        const char *arch = read_step_output(unit, step, scratch_find(scratch, step->output));
        if (arch)
            strings_add(&archs, arch);
    }
    return archs;
}

/* A cache or a remote worker can hide the steps of some architectures, or of all. */
static void read_unseen_code(struct record *record, struct unit *unit, struct mapping *output,
                             const struct strings *seen)
{
    struct code_list entries = code_find(output->image, output);
    bool lacks_archs = !record->effective.archs.count;
    FOR_EACH (entry, &entries) {
        if (lacks_archs && entry->kind != CODE_OTHER)
            strings_add_once(&record->effective.archs, entry->arch);
        if (!strings_contain(seen, entry->arch))
            code_read(entry, output, FATBIN_LARGEST_ENTRY, &unit->kernels, &unit->functions);
    }
}

static struct size_list read_sizes(struct mapping *output, int64_t unpack_limit)
{
    struct size_list by_headers = sizes_read(output->image, output, 0);
    int64_t unopened = 0;
    FOR_EACH (row, &by_headers)
        if (text_equal(row->kind, SIZE_CUBIN))
            unopened += row->unpacked_bytes == UNKNOWN ? unpack_limit + 1 : row->unpacked_bytes;
    return unopened && unopened <= unpack_limit
               ? sizes_read(output->image, output, (uint64_t)unpack_limit)
               : by_headers;
}

void outputs_read(struct record *record, struct unit *unit, const struct command *command,
                  const struct scratch *scratch)
{
    struct strings seen = read_intermediates(record, unit, scratch);
    bool owns_output = !unit->source || !command_links(command);
    if (!owns_output || unit->outcome == UNIT_FAILED)
        return;
    unit->object = object_read(unit->output);
    struct mapping output = mapping_open(unit->output);
    unit->sizes = read_sizes(&output, unit->source ? COMPILE_UNPACK_LIMIT : LINK_UNPACK_LIMIT);
    /* The code in any other link's output is that of its inputs, which have their own records. */
    if (unit->source || command->kind == KIND_DEVICE_LINK)
        read_unseen_code(record, unit, &output, &seen);
    mapping_close(&output);
}
