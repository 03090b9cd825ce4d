#include "binary/package.h"

#include "base/file.h"
#include "binary/library.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define LIBARCHIVE "libarchive.so.13"

/* libarchive gets the package in small steps, so that we see which bytes gave which. */
enum { INPUT_STEP = 2048, BLOCK_SIZE = 16 * 1024, TAR_MAGIC_AT = 257 };

#define EACH_FUNCTION(apply)                                                                   \
    apply(read_new) apply(read_free) apply(read_support_format_zip_seekable)                   \
        apply(read_support_format_tar) apply(read_support_format_raw)                          \
            apply(read_support_filter_gzip) apply(read_open_memory2) apply(read_next_header)   \
                apply(read_data) apply(read_data_skip) apply(filter_bytes) apply(error_string) \
                    apply(entry_pathname) apply(entry_filetype)
#define DECLARE(name) __typeof__ (&archive_##name)(name);
#define FIND(name) &&(api->name = LOAD(LIBARCHIVE, archive_##name))

struct libarchive {
    EACH_FUNCTION(DECLARE)
};

enum format { FORMAT_NONE, FORMAT_ZIP, FORMAT_TAR, FORMAT_GZIP };

struct package_reading {
    struct libarchive api;
    struct archive *archive;
    const struct package_visitor *visitor;
    size_t size, reached;
    const char *error;
};

static bool load(struct libarchive *api)
{
    return true EACH_FUNCTION(FIND);
}

static bool has_at(struct bytes image, size_t offset, const char *magic)
{
    return image.size >= offset + strlen(magic) &&
           memcmp(image.data + offset, magic, strlen(magic)) == 0;
}

static enum format format_of(struct bytes image)
{
    return has_at(image, 0, "PK\3\4") || has_at(image, 0, "PK\5\6") ? FORMAT_ZIP
           : has_at(image, 0, "\x1f\x8b\x08")                       ? FORMAT_GZIP
           : has_at(image, TAR_MAGIC_AT, "ustar")                   ? FORMAT_TAR
                                                                    : FORMAT_NONE;
}

bool package_is(struct bytes image)
{
    return format_of(image) != FORMAT_NONE;
}

static bool fail_to_read(struct package_reading *walk, const char *member)
{
    const char *reason = walk->api.error_string(walk->archive);
    reason = reason ? text_copy_n(reason, strcspn(reason, "\n")) : "no reason is given";
    walk->error = text_format("it is cut short or damaged%s (%s)",
                              member ? text_format(" at %s", member) : "", reason);
    return false;
}

static bool fail_to_write(struct package_reading *walk, const char *member)
{
    const char *reason = strerror(errno);
    walk->error = text_format("%s cannot be unpacked in %s (%s); TMPDIR names another folder",
                              text_or(member, "it"), folder_for_temporaries(), reason);
    return false;
}

static FILE *open_nameless_file(void)
{
    char *path = text_format("%s/nvcc-trace-XXXXXX", folder_for_temporaries());
    int fd = mkostemp(path, O_CLOEXEC);
    return fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;
}

/* libarchive unpacks further than it is asked to, so what comes without a further byte being read
 * belongs to the last point. A large member has many points, which the arena would keep. */
static void add_point(struct package_reading *walk, struct package_member *member, size_t unpacked)
{
    size_t place =
        member->point_count || member->name ? (size_t)walk->api.filter_bytes(walk->archive, -1) : 0;
    place = MAX(MIN(place, walk->size), walk->reached);
    bool extends = member->point_count > 1 && place == walk->reached;
    size_t count = extends ? member->point_count - 1 : member->point_count++;
    if (!extends && !(count & (count - 1))) {
        member->points = reallocarray(member->points, 2 * count + 2, sizeof *member->points);
        if (!member->points)
            abort();
    }
    mapping_advance(walk->visitor->mapping, place - walk->reached);
    member->points[count] = (struct package_point){unpacked, walk->reached = place};
}

/* libarchive counts the bytes of a stored member late, but we know where each of them lies. */
static void finish_points(struct package_reading *walk, struct package_member *member,
                          size_t padding)
{
    /* The zeros that fill up a tar file pack to next to nothing. */
    add_point(walk, member, member->size);
    for (size_t i = 0; !member->name && i < member->point_count; i++)
        member->points[i].unpacked = MIN(member->points[i].unpacked, member->size - padding);
    size_t start = member->points[0].packed;
    if (walk->reached - start >= member->size) {
        member->points[1] = (struct package_point){member->size, start + member->size};
        member->point_count = 2;
    }
}

/* Members that are not wanted are read too, since only that checks them. */
static bool unpack_member(struct package_reading *walk, struct package_member *member, FILE **file)
{
    char block[BLOCK_SIZE];
    la_ssize_t got;
    size_t padding = 0;
    add_point(walk, member, 0);
    while ((got = walk->api.read_data(walk->archive, block, sizeof block)) > 0) {
        if (!walk->visitor->may_unpack(walk->visitor->context, (size_t)got))
            return false;
        if (!member->size && walk->visitor->wants(member->name, (struct bytes){block, got}) &&
            !(*file = open_nameless_file()))
            return fail_to_write(walk, member->name);
        if (*file && fwrite(block, (size_t)got, 1, *file) != 1)
            return fail_to_write(walk, member->name);
        member->size += (size_t)got;
        size_t zeros = 0;
        while (zeros < (size_t)got && !block[(size_t)got - zeros - 1])
            zeros++;
        padding = zeros < (size_t)got ? zeros : padding + zeros;
        add_point(walk, member, member->size);
    }
    if (got < 0 || walk->api.read_data_skip(walk->archive) != ARCHIVE_OK)
        return fail_to_read(walk, member->name);
    finish_points(walk, member, padding);
    return true;
}

static bool map_member(struct package_reading *walk, struct package_member *member, FILE *file)
{
    void *data = fflush(file) == 0
                     ? mmap(NULL, member->size, PROT_READ, MAP_PRIVATE, fileno(file), 0)
                     : MAP_FAILED;
    if (data == MAP_FAILED)
        return fail_to_write(walk, member->name);
    member->contents.image = (struct bytes){data, member->size};
    return true;
}

static bool visit_member(struct package_reading *walk, const char *name)
{
    struct package_member member = {.name = name};
    FILE *file = NULL;
    bool goes_on = unpack_member(walk, &member, &file) &&
                   (!file || map_member(walk, &member, file)) &&
                   walk->visitor->visit(walk->visitor->context, &member);
    if (member.contents.image.data)
        munmap((void *)member.contents.image.data, member.size);
    if (file)
        (void)fclose(file);
    free(member.points);
    return goes_on;
}

static void visit_members(struct package_reading *walk, enum format format)
{
    for (bool goes_on = true; goes_on;) {
        struct archive_entry *entry;
        int status = walk->api.read_next_header(walk->archive, &entry);
        if (status == ARCHIVE_EOF)
            return;
        /* A warning is about a name that cannot be converted. */
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
            fail_to_read(walk, NULL);
            return;
        }
        const char *name = walk->api.entry_pathname(entry);
        if (walk->api.entry_filetype(entry) == AE_IFREG)
            goes_on =
                visit_member(walk, format == FORMAT_GZIP ? NULL : text_copy(text_or(name, "?")));
    }
}

/* Only the seekable reader looks at a zip file's end, and so sees that one is cut short. */
static bool open_package(struct package_reading *walk, struct bytes image, enum format format)
{
    const struct libarchive *api = &walk->api;
    int (*support)(struct archive *) =
        format == FORMAT_TAR ? api->read_support_format_tar : api->read_support_format_raw;
    if (format == FORMAT_ZIP)
        support = api->read_support_format_zip_seekable;
    return support(walk->archive) == ARCHIVE_OK &&
           (format != FORMAT_GZIP || api->read_support_filter_gzip(walk->archive) == ARCHIVE_OK) &&
           api->read_open_memory2(walk->archive, image.data, image.size, INPUT_STEP) == ARCHIVE_OK;
}

const char *package_walk(struct bytes image, const struct package_visitor *visitor)
{
    struct package_reading walk = {.visitor = visitor, .size = image.size};
    if (!load(&walk.api))
        return "reading it needs " LIBARCHIVE ", which is missing: apt-get install libarchive13";
    if (!(walk.archive = walk.api.read_new()))
        abort();
    /* libarchive converts names to the locale's encoding, and gives none where it cannot. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    if (open_package(&walk, image, format_of(image)))
        visit_members(&walk, format_of(image));
    else
        fail_to_read(&walk, NULL);
    walk.api.read_free(walk.archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return walk.error;
}

size_t package_place_of(const struct package_member *member, size_t offset)
{
    const struct package_point *low = member->points, *high = low + member->point_count - 1;
    if (offset >= high->unpacked)
        return high->packed;
    while (high - low > 1) {
        const struct package_point *middle = low + (high - low) / 2;
        *(middle->unpacked <= offset ? &low : &high) = middle;
    }
    return low->packed + (size_t)((__uint128_t)(high->packed - low->packed) *
                                  (offset - low->unpacked) / (high->unpacked - low->unpacked));
}
