#include "size/scan.h"

#include "base/file.h"
#include "base/path.h"
#include "base/quantity.h"
#include "binary/archive.h"
#include "binary/elf.h"
#include "binary/layout.h"
#include "binary/package.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* Lists the files that the operands of `size` stand for. Each file is listed once, whatever links
 * lead to it, and no link inside a folder is followed. */

struct operand_file {
    const char *path;
    const char *key; /* its path in the folder that was given; "" if it was given itself */
    int64_t size;
};

struct operand_files {
    LIST_OF(struct operand_file);
    int64_t total_bytes;
    struct hash_map seen;
};

/* Brings a file's fatbin entries into an inventory in their order, while other cores unpack the
 * ones that follow. Unpacking is most of the work on a large library. */

enum { MOST_WAITING_ENTRIES = 64 };

struct waiting_entry {
    struct worker_task task;
    struct opened_entry opened;
    bool is_packed_whole;
    struct packed_sizes packed;
};

/* Start with the first two fields. */
struct entry_queue {
    struct inventory *inventory;
    struct member *member;
    const char *error; /* why an entry cannot be read */
    size_t added, finished;
    uint64_t waiting_bytes;
    struct waiting_entry waiting[MOST_WAITING_ENTRIES];
};

static const char *add_path(struct operand_files *files, const char *path, const char *key);

/* The members of a thin archive are files of their own. */
static const char *add_thin_members(struct operand_files *files, const char *path)
{
    struct bytes image = file_map(path);
    struct archive archive;
    const char *error = NULL;
    bool is_thin = archive_open(image, &archive) && archive.thin;
    for (struct archive_member member; is_thin && !error && archive_next(&archive, &member);)
        error = add_path(files, path_join(path_folder(path), member.name), member.name);
    file_unmap(image);
    return error;
}

static const char *add_path(struct operand_files *files, const char *path, const char *key)
{
    struct stat info;
    if ((*key ? lstat(path, &info) : stat(path, &info)) != 0 ||
        (S_ISDIR(info.st_mode) && access(path, R_OK | X_OK) != 0))
        return text_format("cannot read %s: %s", path, strerror(errno));
    if (!S_ISDIR(info.st_mode) && !S_ISREG(info.st_mode))
        return *key ? NULL : text_format("cannot read %s: it is neither a file nor a folder", path);
    uint64_t identity = hash_number(hash_number(0, (int64_t)info.st_dev), (int64_t)info.st_ino);
    if ((*hash_map_at(&files->seen, identity))++)
        return NULL;
    if (S_ISREG(info.st_mode)) {
        *LIST_ADD(files) = (struct operand_file){path, key, info.st_size};
        files->total_bytes += info.st_size;
        return *key && !text_ends(key, ".a") ? NULL : add_thin_members(files, path);
    }
    const char *error = NULL;
    struct strings names = folder_list(path);
    FOR_EACH (name, &names)
        if (!error)
            error = add_path(files, path_join(path, *name), *key ? path_join(key, *name) : *name);
    return error;
}

/* Returns why a path cannot be read, or NULL. */
static const char *operands_list(const struct strings *paths, struct operand_files *files)
{
    const char *error = NULL;
    FOR_EACH (path, paths)
        error = error ? error : add_path(files, *path, "");
    return error;
}

enum { MOST_WAITING_BYTES = 32 * 1024 * 1024 };

static void open_entry(struct worker_task *task)
{
    struct waiting_entry *waiting = (struct waiting_entry *)task;
    struct opened_entry *opened = &waiting->opened;
    if (fatbin_is_readable(&opened->entry))
        opened->code = fatbin_open(&opened->entry, FATBIN_LARGEST_ENTRY);
    if (waiting->is_packed_whole && opened->code.size)
        waiting->packed = compression_pack_whole(opened->code);
}

static void finish_oldest(struct entry_queue *queue)
{
    struct waiting_entry *waiting = &queue->waiting[queue->finished++ % MOST_WAITING_ENTRIES];
    const struct opened_entry *opened = &waiting->opened;
    workers_wait(&waiting->task);
    if (!queue->error)
        queue->error = inventory_add_entry(queue->inventory, queue->member, opened);
    if (!queue->error && opened->code.size)
        compression_add(&queue->inventory->compression, &opened->entry, opened->shipped_bytes,
                        waiting->is_packed_whole ? &waiting->packed : NULL);
    fatbin_close(&opened->entry, opened->code);
    queue->waiting_bytes -= opened->entry.unpacked_size;
}

/* `entry` lacks its code. Its bytes must stay in memory until entries_finish returns. */
static void entries_add(struct entry_queue *queue, struct opened_entry entry)
{
    while (queue->added - queue->finished == MOST_WAITING_ENTRIES ||
           (queue->added > queue->finished &&
            queue->waiting_bytes + entry.entry.unpacked_size > MOST_WAITING_BYTES))
        finish_oldest(queue);
    struct waiting_entry *waiting = &queue->waiting[queue->added++ % MOST_WAITING_ENTRIES];
    *waiting = (struct waiting_entry){
        .task.run = open_entry,
        .opened = entry,
        .is_packed_whole = compression_wants_whole(&queue->inventory->compression, &entry.entry)};
    queue->waiting_bytes += entry.entry.unpacked_size;
    workers_submit(&waiting->task);
}

static void entries_finish(struct entry_queue *queue)
{
    while (queue->finished < queue->added)
        finish_oldest(queue);
}

/* All that is unpacked may come to FREE_BYTES and so many times the files' size. NVIDIA's
 * libraries unpack to at most 15 times their size, and single entries to 90 times. */
enum { MOST_GROWTH = 200, MOST_ENTRY_GROWTH = 1000, MEMBER_COST = 4096 };
static const uint64_t FREE_BYTES = 1 << 30, FREE_ENTRY_BYTES = 256 << 20;

struct scan {
    struct inventory *inventory;
    scan_progress *progress;
    int64_t total_bytes;
    uint64_t allowance;
    const char *error;
};

/* A file, or a member of one at any depth. */
struct scanned_file {
    struct scan *scan;
    const char *name, *key;
    struct bytes image;
    struct mapping *mapping;
    int depth;
    const struct scanned_file *parent;
    const struct package_member *packed; /* NULL if `image` is a part of the parent's */
    struct member *member;
    struct entry_queue *entries;
};

static void fail(const struct scanned_file *input, const char *reason)
{
    if (reason && !input->scan->error)
        input->scan->error = text_format("cannot read %s: %s", input->name, reason);
}

static bool may_unpack(void *context, size_t size)
{
    const struct scanned_file *input = context;
    struct scan *scan = input->scan;
    if (size > scan->allowance)
        fail(input, text_format("it unpacks to more than %s and %d times its size, which no real "
                                "file does",
                                quantity_bytes((double)FREE_BYTES), MOST_GROWTH));
    scan->allowance -= MIN(size, scan->allowance);
    return !scan->error;
}

/* Where this place of the input lies in the file on disk. */
static int64_t place_on_disk(const struct scanned_file *input, size_t offset)
{
    for (; input->parent; input = input->parent)
        offset = input->packed ? package_place_of(input->packed, offset)
                               : offset + (size_t)(input->image.data - input->parent->image.data);
    return (int64_t)offset;
}

static int64_t shipped_bytes_of(const struct scanned_file *input, struct bytes part)
{
    size_t start = (size_t)(part.data - input->image.data);
    return place_on_disk(input, start + part.size) - place_on_disk(input, start);
}

static struct member *member_of(struct scanned_file *input)
{
    if (!input->member)
        input->member = inventory_add_member(input->scan->inventory, input->name, input->key);
    return input->member;
}

static void show_progress(const struct scanned_file *input)
{
    const struct scan *scan = input->scan;
    if (scan->progress)
        scan->progress(input->name,
                       (double)scan->inventory->file_bytes / (double)scan->total_bytes);
}

static void add_host_part(void *context, const char *kind, struct bytes part, uint64_t unpacked)
{
    struct scanned_file *input = context;
    inventory_add_size(input->scan->inventory, member_of(input),
                       (struct size){NULL, kind, shipped_bytes_of(input, part),
                                     sizes_believable(unpacked, part.size)});
}

static const char *why_too_large(const struct fatbin_entry *entry)
{
    uint64_t most = MAX(FREE_ENTRY_BYTES, (uint64_t)entry->shipped.size * MOST_ENTRY_GROWTH);
    most = MIN(most, FATBIN_LARGEST_ENTRY);
    return entry->unpacked_size <= most
               ? NULL
               : text_format("an entry for %s claims to unpack from %s to %s, and the limit is %s",
                             entry->arch, quantity_bytes((double)entry->shipped.size),
                             quantity_bytes((double)entry->unpacked_size),
                             quantity_bytes((double)most));
}

static void add_entry(void *context, const struct fatbin_entry *entry)
{
    struct scanned_file *input = context;
    if (entry->packing != PACKING_NONE)
        fail(input, why_too_large(entry));
    if (!may_unpack(input, entry->packing == PACKING_NONE ? 0 : entry->unpacked_size))
        return;
    int64_t shipped = shipped_bytes_of(input, entry->shipped);
    entries_add(
        input->entries,
        (struct opened_entry){.entry = *entry,
                              .shipped_bytes = shipped,
                              .framing_bytes = shipped_bytes_of(input, entry->whole) - shipped});
    fail(input, input->entries->error);
    show_progress(input);
}

static void scan_parts(struct scanned_file *input)
{
    struct inventory *inventory = input->scan->inventory;
    struct entry_queue entries = {.inventory = inventory, .member = member_of(input)};
    struct elf elf;
    input->member->is_linked = elf_open(input->image, &elf) && elf.header.e_type != ET_REL;
    input->entries = &entries;
    fail(input, layout_walk(input->image, &(struct layout_visitor){add_host_part, add_entry, input,
                                                                   input->mapping}));
    entries_finish(&entries);
    input->entries = NULL;
    fail(input, entries.error);
    if (inventory->wants_digests && layout_knows(input->image))
        input->member->digest = mapping_digest(input->mapping, input->image);
}

static void scan_input(struct scanned_file *input);

static struct scanned_file input_within(const struct scanned_file *parent, const char *format,
                                        const char *name)
{
    const char *suffix = name ? text_format(format, name) : "";
    return (struct scanned_file){.scan = parent->scan,
                                 .name = text_format("%s%s", parent->name, suffix),
                                 .key = *parent->key ? text_format("%s%s", parent->key, suffix)
                                        : name       ? name
                                                     : "",
                                 .depth = parent->depth + 1,
                                 .parent = parent};
}

/* What the members left of an archive or a package are its own tables. */
static void add_tables(struct scanned_file *input, const char *kind, int64_t counted_before,
                       size_t members_size)
{
    struct inventory *inventory = input->scan->inventory;
    int64_t shipped =
        shipped_bytes_of(input, input->image) - (inventory->file_bytes - counted_before);
    if (!input->scan->error)
        inventory_add_size(
            inventory, member_of(input),
            (struct size){NULL, kind, shipped, (int64_t)(input->image.size - members_size)});
}

static void scan_archive(struct scanned_file *input, struct archive *archive)
{
    int64_t before = input->scan->inventory->file_bytes;
    size_t members_size = 0;
    for (struct archive_member member;
         may_unpack(input, MEMBER_COST) && archive_next(archive, &member);) {
        if (!member.contents.size)
            continue;
        struct scanned_file inner = input_within(input, "(%s)", member.name);
        inner.image = member.contents;
        inner.mapping = input->mapping;
        scan_input(&inner);
        mapping_advance(input->mapping, member.contents.size);
        members_size += member.contents.size;
    }
    if (archive->rest.size)
        fail(input, "it is cut short, or the header of a member is damaged");
    if (archive->thin && input->parent)
        strings_add(&input->scan->inventory->notes,
                    text_format("%s is a thin archive, which holds only the names of its members.",
                                input->name));
    add_tables(input, SIZE_HOST_DATA, before, members_size);
}

/* Data files such as .npz and .pt are zip files too, and test data can be damaged on purpose. So
 * only an operand, and what a gzip file holds, is opened whatever its name. */
static bool is_package(const char *name, struct bytes start)
{
    return package_is(start) && (!name || text_ends(name, ".tar.gz") ||
                                 text_among(path_suffix(name), ".whl .zip .egg .jar .tar .tgz"));
}

static bool is_known(const char *name, struct bytes start)
{
    struct archive archive;
    return archive_open(start, &archive) || layout_knows(start) || is_package(name, start);
}

struct package_scan {
    struct scanned_file input; /* first, for may_unpack */
    size_t members_size;
};

static bool scan_package_member(void *context, struct package_member *member)
{
    struct package_scan *package = context;
    struct scanned_file inner = input_within(&package->input, "/%s", member->name);
    inner.packed = member;
    inner.image = member->contents.image;
    inner.mapping = &member->contents;
    if (inner.image.size) {
        scan_input(&inner);
    } else if (member->size) {
        int64_t shipped = place_on_disk(&inner, member->size) - place_on_disk(&inner, 0);
        inventory_add_size(inner.scan->inventory, member_of(&inner),
                           (struct size){NULL, SIZE_OTHER, shipped, (int64_t)member->size});
    }
    package->members_size += package_place_of(member, member->size) - package_place_of(member, 0);
    return may_unpack(&package->input, MEMBER_COST);
}

static void scan_package(struct scanned_file *input)
{
    int64_t before = input->scan->inventory->file_bytes;
    struct package_scan package = {*input, 0};
    input->scan->inventory->is_in_package = true;
    fail(input, package_walk(input->image,
                             &(struct package_visitor){is_known, scan_package_member, may_unpack,
                                                       &package, input->mapping}));
    add_tables(input, SIZE_PACKAGING, before, package.members_size);
}

static void scan_input(struct scanned_file *input)
{
    struct archive archive;
    bool is_archive = archive_open(input->image, &archive);
    bool is_vetted = input->packed || !*input->key;
    show_progress(input);
    if (!is_archive &&
        (layout_knows(input->image) || !is_package(is_vetted ? NULL : input->key, input->image))) {
        scan_parts(input);
    } else if (input->depth >= ARCHIVE_DEEPEST) {
        fail(input,
             text_format("it is an archive within %d others, which is the limit", ARCHIVE_DEEPEST));
    } else if (is_archive) {
        scan_archive(input, &archive);
    } else {
        scan_package(input);
    }
}

static struct scan scan_start(struct inventory *inventory, int64_t total_bytes)
{
    compression_start(&inventory->compression, total_bytes);
    return (struct scan){.inventory = inventory,
                         .total_bytes = total_bytes,
                         .allowance = FREE_BYTES + MOST_GROWTH * (uint64_t)total_bytes};
}

static void scan_operand(struct scanned_file *input)
{
    if (!input->image.size)
        fail(input, "it is empty");
    else if (!is_known(NULL, input->image))
        fail(input, "it is no object, library, program, fatbin, cubin, PTX file or wheel");
    else
        scan_input(input);
}

static void scan_file(struct scan *scan, const struct operand_file *file)
{
    struct mapping mapping = mapping_open(file->path);
    /* Without a key, an operand is opened whatever its name. */
    struct scanned_file input = {.scan = scan,
                                 .name = file->path,
                                 .key = file->key,
                                 .image = mapping.image,
                                 .mapping = &mapping};
    if (file->size && !mapping.image.size)
        fail(&input, strerror(errno));
    else if (!*file->key)
        scan_operand(&input);
    else if (file->size)
        scan_input(&input);
    mapping_close(&mapping);
}

const char *scan_files(struct inventory *inventory, const struct strings *paths,
                       scan_progress *progress)
{
    struct operand_files files = {0};
    const char *error = operands_list(paths, &files);
    struct scan scan = scan_start(inventory, files.total_bytes);
    scan.progress = progress;
    scan.error = error;
    inventory->title = strings_sample(paths, 2);
    FOR_EACH (file, &files)
        if (!scan.error)
            scan_file(&scan, file);
    compression_finish(&inventory->compression);
    return scan.error;
}

const char *scan_bytes(struct inventory *inventory, const char *name, struct bytes image)
{
    struct scan scan = scan_start(inventory, (int64_t)image.size);
    inventory->title = name;
    scan_operand(&(struct scanned_file){.scan = &scan, .name = name, .key = "", .image = image});
    compression_finish(&inventory->compression);
    return scan.error;
}
