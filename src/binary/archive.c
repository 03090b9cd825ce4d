#include "binary/archive.h"

#include <ar.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool archive_open(struct bytes image, struct archive *archive)
{
    if (image.size < SARMAG)
        return false;
    *archive = (struct archive){
        .image = image,
        .rest = {image.data + SARMAG, image.size - SARMAG},
        .thin = memcmp(image.data, "!<thin>\n", SARMAG) == 0,
    };
    return archive->thin || memcmp(image.data, ARMAG, SARMAG) == 0;
}

static const char *long_name(struct bytes names, size_t offset)
{
    size_t room = offset < names.size ? MIN(names.size - offset, (size_t)PATH_MAX) : 0;
    const char *end = room ? memmem(names.data + offset, room, "/\n", 2) : NULL;
    return end ? text_copy_n(names.data + offset, (size_t)(end - names.data) - offset) : "";
}

/* The field is "NAME/", or "/OFFSET" into the long names, which ":ORIGIN" may follow. */
static struct archive_member member_named(const struct archive *archive, const char *field,
                                          struct bytes contents)
{
    /* BSD's is "#1/LENGTH", and the name then comes before the contents. */
    if (text_starts(field, "#1/")) {
        size_t length = MIN(strtoull(text_after(field, "#1/"), NULL, 10), contents.size);
        return (struct archive_member){text_copy_n(contents.data, strnlen(contents.data, length)),
                                       {contents.data + length, contents.size - length},
                                       0};
    }
    if (field[0] != '/')
        return (struct archive_member){
            text_copy_n(field, strcspn(field, strchr(field, '/') ? "/" : " ")), contents, 0};
    char *end;
    const char *name = long_name(archive->long_names, strtoull(field + 1, &end, 10));
    return (struct archive_member){name, contents, *end == ':' ? strtoull(end + 1, NULL, 10) : 0};
}

bool archive_next(struct archive *archive, struct archive_member *member)
{
    struct ar_hdr header;
    while (archive->rest.size >= sizeof header) {
        memcpy(&header, archive->rest.data, sizeof header);
        const char *field = text_copy_n(header.ar_name, sizeof header.ar_name);
        bool is_names = text_starts(field, "//");
        bool is_table = is_names || text_starts(field, "/ ") || text_starts(field, "/SYM64/");
        size_t size = strtoull(text_copy_n(header.ar_size, sizeof header.ar_size), NULL, 10);
        if (archive->thin && !is_table)
            size = 0;
        size_t left = archive->rest.size - sizeof header;
        if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 || size > left)
            return false;

        struct bytes contents = {archive->rest.data + sizeof header, size};
        size_t padded = size + (size % 2 && size < left);
        archive->rest = (struct bytes){contents.data + padded, left - padded};
        if (is_names)
            archive->long_names = contents;
        if (is_table)
            continue;
        *member = member_named(archive, field, contents);
        if (!text_starts(member->name, "__.SYMDEF"))
            return true;
    }
    return false;
}

bool archive_member_at(struct archive *archive, size_t origin, struct archive_member *member)
{
    /* The long names come before the first member. */
    if (origin > archive->image.size || !archive_next(archive, member))
        return false;
    archive->rest = (struct bytes){archive->image.data + origin, archive->image.size - origin};
    return archive_next(archive, member);
}
