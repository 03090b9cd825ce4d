#include "experiment/overlay.h"

#include "base/file.h"
#include "base/path.h"
#include "experiment/scratch_build.h"
#include "model/details.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { SOURCE_LIMIT = 64 * 1024 * 1024, CONTEXT_LINES = 3 };

static struct strings lines_of(const char *text)
{
    struct strings lines = {0};
    for (size_t length; text && *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] != '\0';
        strings_add(&lines, text_copy_n(text, length));
    }
    return lines;
}

struct strings overlay_read_lines(const char *path)
{
    return lines_of(file_read(path, SOURCE_LIMIT).data);
}

/* NULL if the file has no edit. */
static const char *edited_text(const char *path, const struct source_edits *edits)
{
    struct buffer text = {0};
    struct strings lines = {0};
    size_t next = 0;
    FOR_EACH (edit, edits) {
        if (!text_equal(edit->path, path))
            continue;
        lines = lines.count ? lines : overlay_read_lines(path);
        for (; next + 1 < (size_t)edit->line && next < lines.count; next++)
            buffer_add(&text, lines.items[next]);
        buffer_add(&text, edit->text);
        next += (size_t)edit->count;
    }
    for (; next < lines.count; next++)
        buffer_add(&text, lines.items[next]);
    return lines.count ? buffer_text(&text) : NULL;
}

/* A compiler looks for a quoted include beside the path that it opened, so links will do. */
const char *overlay_create(const struct measurement *unit, const struct source_edits *edits)
{
    const char *mirror = scratch_build_path("mirror");
    struct header_list headers = details_headers(unit);
    LIST_ADD(&headers)->path = unit->source;
    FOR_EACH (header, &headers) {
        const char *copy = text_format("%s%s", mirror, header->path);
        if (includes_is_system(header->path, unit->settings->cuda_headers) || file_exists(copy) ||
            !folder_create(path_folder(copy)))
            continue;
        const char *text = edited_text(header->path, edits);
        if (text ? !file_write(copy, text) : symlink(header->path, copy) != 0)
            return scratch_build_path("missing");
    }
    return mirror;
}

static const char *mirrored(const char *mirror, const char *cwd, const char *path)
{
    const char *real = path_real(path_join(cwd, path));
    const char *copy = real ? text_format("%s%s", mirror, real) : NULL;
    return copy && file_exists(copy) ? copy : NULL;
}

/* A folder stays in the search after its mirror, for the system's headers in it. */
struct strings overlay_options(const char *mirror, const char *cwd, const struct strings *words)
{
    static const char *const options[] = {"-isystem", "-iquote", "-include", "-I"};
    struct strings mapped = {0};
    FOR_EACH_WORD (word, words) {
        size_t i = 0;
        while (i < COUNT_OF(options) && !text_starts(*word, options[i]))
            i++;
        const char *value = i < COUNT_OF(options) ? text_after(*word, options[i]) : NULL;
        if (value)
            value = *value ? value + (*value == '=') : word[1];
        const char *copy = value ? mirrored(mirror, cwd, value) : NULL;
        if (copy)
            strings_add_all(&mapped, (const char *[]){options[i], copy, NULL});
        if (copy && !file_is_folder(copy))
            word += value == word[1];
        else
            strings_add(&mapped, *word);
    }
    return mapped;
}

static void add_lines(struct buffer *patch, char mark, const struct strings *lines, int from,
                      int to)
{
    for (int i = MAX(from, 0); lines->items && i < MIN(to, (int)lines->count); i++)
        buffer_format(patch, "%c%s%s", mark, lines->items[i],
                      text_ends(lines->items[i], "\n") ? "" : "\n\\ No newline at end of file\n");
}

/* One hunk holds all the edits of a file. Returns the edit after them. */
static const struct source_edit *add_file(struct buffer *patch, const struct source_edit *first,
                                          const struct source_edit *end, const char *root)
{
    struct strings lines = overlay_read_lines(first->path);
    struct buffer hunk = {0};
    int start = MAX(first->line - 1 - CONTEXT_LINES, 0), next = start, growth = 0;
    const struct source_edit *edit = first;
    for (; edit < end && text_equal(edit->path, first->path); edit++) {
        struct strings added = lines_of(edit->text);
        add_lines(&hunk, ' ', &lines, next, edit->line - 1);
        next = edit->line - 1 + edit->count;
        add_lines(&hunk, '-', &lines, edit->line - 1, next);
        add_lines(&hunk, '+', &added, 0, (int)added.count);
        growth += (int)added.count - edit->count;
    }
    add_lines(&hunk, ' ', &lines, next, next + CONTEXT_LINES);
    int length = MIN(next + CONTEXT_LINES, (int)lines.count) - start;
    const char *name = path_relative(first->path, root);
    buffer_format(patch, "--- a/%s\t\n+++ b/%s\t\n@@ -%d,%d +%d,%d @@\n%s", name, name, start + 1,
                  length, start + 1, length + growth, buffer_text(&hunk));
    return edit;
}

const char *overlay_patch(const struct source_edits *edits, const char *root)
{
    struct buffer patch = {0};
    for (const struct source_edit *edit = edits->items; edit && edit < edits->items + edits->count;)
        edit = add_file(&patch, edit, edits->items + edits->count, root);
    return buffer_text(&patch);
}
