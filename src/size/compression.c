#include "size/compression.h"

#include "base/clock.h"
#include "base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* These levels give fatbinary's sizes to within 1%, or 7% for LZ4, whose level varies by release.
 */
static const struct {
    enum packing packing;
    int level;
} modes[] = {[MODE_SPEED] = {PACKING_LZ4, 2},
             [MODE_BALANCE] = {PACKING_ZSTD, 5},
             [MODE_SIZE] = {PACKING_ZSTD, 19}};

/* The samples together cost about half a second. */
enum { LARGEST_SAMPLE = 2 << 20, ALL_SLICES = 320 << 10, SMALLEST_SLICE = 4096, KEY_BYTES = 4096 };
/* An entry that is this much smaller than `balance` makes it was packed for size. */
static const double PACKED_FOR_SIZE = 0.97;

static void pack(struct packed_sizes *sizes, enum compression_mode mode, struct bytes code)
{
    double start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    size_t size =
        code.size ? unpack_size_if_packed(modes[mode].packing, modes[mode].level, code) : 0;
    sizes->cpu_s[mode] = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    sizes->bytes[mode] = size ? (double)size : NAN;
}

/* No flag packs a cubin or a PTX text that is outside a fatbin. */
static bool is_measured(const struct compression *compression, const struct fatbin_entry *entry)
{
    return compression->effort && fatbin_is_readable(entry) &&
           entry->whole.size > entry->shipped.size;
}

void compression_start(struct compression *compression, int64_t file_bytes)
{
    enum { QUICK_BYTES = 1 << 20, SMALL_FILES = 4 << 20 };
    uint64_t quick_bytes = file_bytes <= SMALL_FILES ? QUICK_BYTES : 0;
    compression->exact_bytes = compression->effort == EFFORT_EXACT ? UINT64_MAX : quick_bytes;
}

bool compression_wants_whole(struct compression *compression, const struct fatbin_entry *entry)
{
    if (!is_measured(compression, entry) || entry->unpacked_size > compression->exact_bytes)
        return false;
    compression->exact_bytes -= entry->unpacked_size;
    return true;
}

struct packed_sizes compression_pack_whole(struct bytes code)
{
    struct packed_sizes sizes;
    for (enum compression_mode mode = 0; mode < MODE_COUNT; mode++)
        pack(&sizes, mode, code);
    return sizes;
}

static void add_sizes(struct packed_sizes *sum, const struct packed_sizes *part, double factor)
{
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        sum->bytes[mode] += part->bytes[mode] * factor;
        sum->cpu_s[mode] += part->cpu_s[mode] * factor;
    }
}

static struct bytes middle_of(struct bytes code, size_t most)
{
    size_t size = MIN(code.size, most);
    return (struct bytes){code.data + (code.size - size) / 2, size};
}

/* Priority sampling: the chance of an entry follows its size. A hash stands in for chance, so that
 * one file always gives one answer. */
static void offer(struct compression_group *group, struct fatbin_entry entry, double weight)
{
    struct bytes key = middle_of(entry.shipped, KEY_BYTES);
    uint64_t chance = hash_bytes((uint64_t)group->weight, key.data, key.size);
    double priority = weight / ((double)chance / 0x1p64);
    /* A part of a packed entry cannot be compared with what it takes now, and all of a large one
     * takes long. So large ones are the last resort, with a priority below 1, smallest first. */
    if (entry.packing != PACKING_NONE && entry.unpacked_size > LARGEST_SAMPLE)
        priority = 1 / (double)entry.unpacked_size;
    struct compression_sample *lowest = group->samples;
    for (size_t i = 0; i < COMPRESSION_SAMPLES; i++)
        lowest = group->samples[i].priority < lowest->priority ? &group->samples[i] : lowest;
    group->weight += weight;
    group->threshold = MAX(group->threshold, MIN(priority, lowest->priority));
    if (priority <= lowest->priority)
        return;
    struct bytes kept =
        middle_of(entry.shipped, entry.packing == PACKING_NONE ? LARGEST_SAMPLE : SIZE_MAX);
    char *copy = realloc((void *)lowest->entry.shipped.data, kept.size);
    if (!copy)
        abort();
    double scale = (double)entry.shipped.size / (double)kept.size;
    entry.shipped = (struct bytes){memcpy(copy, kept.data, kept.size), kept.size};
    *lowest = (struct compression_sample){
        .entry = entry, .weight = weight, .priority = priority, .scale = scale};
}

void compression_add(struct compression *compression, const struct fatbin_entry *entry,
                     int64_t shipped_bytes, const struct packed_sizes *whole)
{
    if (!is_measured(compression, entry) || !shipped_bytes)
        return;
    compression->shipped_bytes += shipped_bytes;
    compression->is_sampled |= !whole;
    if (whole)
        add_sizes(&compression->packed, whole, 1);
    else
        offer(&compression->groups[entry->packing], *entry, (double)shipped_bytes);
}

/* At its highest levels, zstd packs the first block twice. */
static double slow_work(struct bytes code)
{
    enum { ZSTD_BLOCK = 128 * 1024 };
    return (double)(code.size + MIN(code.size, (size_t)ZSTD_BLOCK));
}

/* The slow mode packs only a slice, which tells how much better it does than `balance`. */
static void pack_sample(struct worker_task *task)
{
    struct compression_sample *sample = (struct compression_sample *)task;
    const struct fatbin_entry *entry = &sample->entry;
    struct bytes code = fatbin_open(entry, FATBIN_LARGEST_ENTRY);
    struct packed_sizes *whole = &sample->packed, slice = {0};
    pack(whole, MODE_SPEED, code);
    pack(whole, MODE_BALANCE, code);
    double balance = whole->bytes[MODE_BALANCE];
    if (entry->packing == PACKING_ZSTD && (double)entry->shipped.size < PACKED_FOR_SIZE * balance) {
        whole->bytes[MODE_SIZE] = (double)entry->shipped.size;
    } else if (code.size) {
        struct bytes part = middle_of(code, sample->slice_size);
        pack(&slice, MODE_BALANCE, part);
        pack(&slice, MODE_SIZE, part);
        whole->bytes[MODE_SIZE] = balance * slice.bytes[MODE_SIZE] / slice.bytes[MODE_BALANCE];
        whole->cpu_s[MODE_SIZE] = slice.cpu_s[MODE_SIZE] * slow_work(code) / slow_work(part);
    }
    fatbin_close(entry, code);
}

static int higher_priority_first(const void *first, const void *second)
{
    const struct compression_sample *a = first, *b = second;
    return (a->priority < b->priority) - (a->priority > b->priority);
}

/* A group gets samples by its share of the bytes, and at least one. */
static void start_group(struct compression_group *group, double share)
{
    qsort(group->samples, COMPRESSION_SAMPLES, sizeof *group->samples, higher_priority_first);
    size_t count = 1;
    while (count < COMPRESSION_SAMPLES && (double)count < 2 * share * COMPRESSION_SAMPLES &&
           group->samples[count].priority >= 1)
        count++;
    if (count < COMPRESSION_SAMPLES)
        group->threshold = group->samples[count].priority;
    for (size_t i = 0; i < count; i++) {
        group->samples[i].slice_size =
            MAX((size_t)(ALL_SLICES * share) / count, (size_t)SMALLEST_SLICE);
        group->samples[i].task.run = pack_sample;
        workers_submit(&group->samples[i].task);
    }
}

static void finish_group(struct compression *compression, struct compression_group *group)
{
    struct packed_sizes sum = {0};
    double represented = 0;
    for (size_t i = 0; i < COMPRESSION_SAMPLES; i++) {
        struct compression_sample *sample = &group->samples[i];
        if (sample->task.run) {
            double stands_for = MAX(sample->weight, group->threshold);
            workers_wait(&sample->task);
            add_sizes(&sum, &sample->packed, sample->scale * stands_for / sample->weight);
            represented += stands_for;
        }
        free((void *)sample->entry.shipped.data);
    }
    if (represented > 0)
        add_sizes(&compression->packed, &sum, group->weight / represented);
    *group = (struct compression_group){0};
}

void compression_finish(struct compression *compression)
{
    struct compression_group *groups = compression->groups;
    for (enum packing packing = 0; packing < PACKING_OTHER; packing++)
        if (groups[packing].weight > 0)
            start_group(&groups[packing],
                        groups[packing].weight / (double)compression->shipped_bytes);
    for (enum packing packing = 0; packing < PACKING_OTHER; packing++)
        finish_group(compression, &groups[packing]);
}
