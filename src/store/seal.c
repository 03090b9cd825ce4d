#include "store/seal.h"

#include "base/file.h"
#include "base/path.h"
#include "store/places.h"

#include <fcntl.h>
#include <sodium/crypto_shorthash.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of several calls that make a key at once, the first to give it its name wins. */
static void create_key(const char *path)
{
    unsigned char key[crypto_shorthash_KEYBYTES];
    char *draft = text_format("%s-XXXXXX", path);
    int fd = folder_create(path_folder(path)) ? mkostemp(draft, O_CLOEXEC) : -1;
    if (fd < 0)
        return;
    if (getentropy(key, sizeof key) == 0 && write(fd, key, sizeof key) == sizeof key &&
        fsync(fd) == 0)
        (void)!link(draft, path);
    close(fd);
    unlink(draft);
}

uint64_t seal_of(struct sealed_call call)
{
    const char *path = path_join(store_state_folder(), "key");
    if (!file_exists(path))
        create_key(path);
    struct bytes key = file_read(path, crypto_shorthash_KEYBYTES);
    if (key.size != crypto_shorthash_KEYBYTES)
        return 0;
    const char *parts[] = {call.compiler, call.cwd, call.argv, call.environment};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add(&text, parts[i] ? parts[i] : "");
        buffer_add_char(&text, '\0');
    }
    uint64_t seal;
    crypto_shorthash((unsigned char *)&seal, (const unsigned char *)text.data, text.size,
                     (const unsigned char *)key.data);
    return seal;
}
