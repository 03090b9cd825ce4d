#include "store/spool.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/quantity.h"
#include "store/format.h"
#include "store/merge.h"
#include "store/places.h"
#include "store/write.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITER_WAIT_MS = 1000, SMALLEST_FILE_BYTES = 4096 };

/* Room for some thousands of records, and then for as many notes that records were dropped. */
enum { MOST_RECORD_BYTES = 256 << 20, MOST_BYTES = MOST_RECORD_BYTES + (16 << 20) };

struct db *spool_open_main(const char *path)
{
    return store_open_for_writing(path, STORE_CALL, WRITER_WAIT_MS);
}

static const char *folder_beside(const char *path)
{
    return text_format("%s.spool", path);
}

static const char *folder_under(const char *temporaries, const char *path)
{
    const char *name = path_canonical(path);
    return text_format("%s/spool-%016llx", store_private_folder(temporaries),
                       (unsigned long long)frozen_hash(name, strlen(name)));
}

/* Neither the clock nor the pid tells processes apart under a faked clock or in PID namespaces. */
static uint64_t random_bits(void)
{
    uint64_t bits;
    sqlite3_randomness(sizeof bits, &bits);
    return bits;
}

/* Readers never see half a file: it gets its name when it is complete. */
static bool write_spool(const char *folder, const struct record *record)
{
    const char *name = text_format("%s/%lld-%s-%llx", folder, (long long)record->id,
                                   record->build.id, (unsigned long long)random_bits());
    const char *partial = text_format("%s.part", name);
    struct db *db = store_open_for_writing(partial, STORE_SINGLE, 0);
    store_write(db, record);
    db_close(db);
    if (!db->error && rename(partial, text_format("%s.db", name)) == 0)
        return true;
    unlink(partial);
    rmdir(folder);
    return false;
}

/* An empty file fits on a full disk. */
static bool create_mark(const char *folder, const char *name)
{
    int fd = folder_create(folder)
                 ? open(path_join(folder, name), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)
                 : -1;
    return fd >= 0 && close(fd) == 0;
}

static bool mark_lost(const char *folder, const struct record *record)
{
    return create_mark(folder,
                       text_format("%lld-%s.lost", (long long)record->id, record->build.id));
}

/* One mark serves a whole build. */
static bool mark_dropped(const char *folder, const struct record *record)
{
    return create_mark(folder, text_format("0-%s.dropped", record->build.id));
}

static bool leave(bool (*put)(const char *, const struct record *), const char *path,
                  const struct record *record)
{
    const char *temporaries[] = {folder_for_temporaries(), "/tmp"};
    if (put(folder_beside(path), record))
        return true;
    for (size_t i = 0; i < COUNT_OF(temporaries); i++)
        if (folder_claim(store_private_folder(temporaries[i])) &&
            put(folder_under(temporaries[i], path), record))
            return true;
    return false;
}

static int64_t bytes_of(const struct strings *files)
{
    int64_t bytes = 0;
    FOR_EACH (file, files) {
        int64_t size = file_size(*file);
        bytes += MAX(size, SMALLEST_FILE_BYTES);
    }
    return bytes;
}

/* False if the spool is full. */
static bool note_failure(const struct db *db, const char *path, struct record *record)
{
    struct strings files = spool_list(path);
    int64_t bytes = bytes_of(&files);
    if (bytes >= MOST_RECORD_BYTES && bytes < MOST_BYTES)
        leave(mark_dropped, path, record);
    *LIST_ADD(&record->problems) =
        (struct problem){"database", text_format("%s could not be written (%s), so the record "
                                                 "was set aside until a report took it in",
                                                 path, db->error)};
    return bytes < MOST_RECORD_BYTES;
}

void spool_save(struct db *db, const char *path, struct record *record)
{
    store_write(db, record);
    db_close(db);
    /* Waiting for other writers is ordinary. The next reader takes all in, so it has no limit. */
    if (!db->error || (db->error_code != SQLITE_BUSY && !note_failure(db, path, record)))
        return;
    /* A spool cannot see which ids are taken, and its reader would take a twin for a copy. */
    if (record->id)
        record->id = store_id_beside(record->id, random_bits());
    if (!leave(write_spool, path, record) && record->id)
        leave(mark_lost, path, record);
}

const char *spool_trouble(const char *path)
{
    struct strings files = spool_list(path);
    if (!files.count)
        return NULL;
    int64_t bytes = bytes_of(&files);
    return text_format(
        "%s (%s) in %s could not be taken into the database; %s",
        quantity_of((long long)files.count, "record"), quantity_bytes((double)bytes),
        path_folder(files.items[0]),
        bytes < MOST_RECORD_BYTES
            ? text_format("past %s, new records are dropped", quantity_bytes(MOST_RECORD_BYTES))
            : "that is the limit, so new records are being dropped");
}

/* A record is written in milliseconds, so a part that is this old is that of a killed call. */
static bool is_abandoned(const char *file)
{
    enum { ABANDONED_SECONDS = 3600 };
    return text_ends(file, ".part") && clock_unix() - file_modified_at(file) > ABANDONED_SECONDS;
}

static void list_folder(const char *folder, struct strings *files)
{
    struct strings names = folder_list(folder);
    FOR_EACH (name, &names)
        if (text_among(path_suffix(*name), ".db .lost .dropped") ||
            is_abandoned(path_join(folder, *name)))
            strings_add(files, path_join(folder, *name));
}

struct strings spool_list(const char *path)
{
    struct strings files = {0}, temporaries = {0};
    list_folder(folder_beside(path), &files);
    strings_add(&temporaries, folder_for_temporaries());
    strings_add_once(&temporaries, "/tmp");
    FOR_EACH (folder, &temporaries)
        if (folder_is_private(store_private_folder(*folder)))
            list_folder(folder_under(*folder, path), &files);
    return files;
}

/* The file's name starts with the ids of its call and its build. */
static void note_loss(struct db *db, const char *file, const char *message)
{
    struct strings parts = strings_split(path_stem(file), "-");
    const char *build_id = parts.count > 1 ? parts.items[1] : NULL;
    int64_t call_id = strtoll(path_base(file), NULL, 10);
    store_write_problem(
        db, call_id ? call_id : store_call_id(file_modified_at(file), hash_text(0, build_id)),
        build_id, (struct problem){"lost", message});
}

static void take_in_file(struct db *db, const char *file)
{
    if (text_ends(file, ".lost")) {
        note_loss(db, file, "the record was lost: no disk had room for it");
    } else if (text_ends(file, ".part")) {
        note_loss(db, file, "the record was lost: its call was killed while it wrote it");
    } else if (text_ends(file, ".dropped")) {
        note_loss(db, file, "records were lost: too many were already waiting for the database");
    } else {
        store_merge_unsettled(db, file);
        bool is_damage = db->error_code == SQLITE_CORRUPT || db->error_code == SQLITE_NOTADB;
        /* If the file is sound, the database is damaged, and the record waits for a new one. */
        if (!is_damage || !store_check_input(file)->error)
            return;
        db_forget_error(db);
        note_loss(db, file, "the record was lost: the file it waited in was damaged");
    }
}

void spool_take_in(struct db *db, const struct strings *files, bool db_lasts)
{
    struct strings taken = {0};
    FOR_EACH (file, files) {
        if (db->error)
            return;
        struct arena_mark mark = arena_mark();
        take_in_file(db, *file);
        arena_release(mark);
        /* Another reader took it first, or it is another user's or another release's. */
        if (db->error_code == SQLITE_CANTOPEN || db->error_code == SQLITE_FORMAT)
            db_forget_error(db);
        else if (!db->error)
            strings_add(&taken, *file);
    }
    if (taken.count)
        store_settle(db);
    if (!db_lasts || !taken.count)
        return;
    db_run(db, "PRAGMA wal_checkpoint");
    FOR_EACH (file, &taken)
        if (!db->error && unlink(*file) == 0)
            rmdir(path_folder(*file));
}
