#include "size/operands.h"

#include "base/file.h"
#include "base/path.h"
#include "binary/archive.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

const char *operands_list(const struct strings *paths, struct operand_files *files)
{
    const char *error = NULL;
    FOR_EACH (path, paths)
        error = error ? error : add_path(files, *path, "");
    return error;
}
