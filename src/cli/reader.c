#include "cli/reader.h"

#include "analyze/findings.h"
#include "analyze/gaps.h"
#include "base/file.h"
#include "base/path.h"
#include "render/render.h"
#include "store/format.h"
#include "store/read.h"
#include "store/spool.h"

static const struct {
    const char *name;
    void (*render)(const struct document *, FILE *);
    enum reader_formats among;
} renderers[] = {
    {"text", render_text, PLAIN_FORMATS},        {"json", render_json, PLAIN_FORMATS},
    {"csv", render_csv, PLAIN_FORMATS},          {"markdown", render_markdown, PLAIN_FORMATS},
    {"github", render_github, FINDINGS_FORMATS}, {"sarif", render_sarif, FINDINGS_FORMATS},
};

const char *reader_path(const struct arguments *arguments)
{
    return path_join(path_cwd(), arguments_value(arguments, "--db", store_default_path()));
}

struct reader reader_start(const struct arguments *arguments, enum reader_formats formats)
{
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(renderers); i++)
        if (renderers[i].among <= formats)
            strings_add(&names, renderers[i].name);
    return (struct reader){
        .path = reader_path(arguments),
        .format = arguments_choice(arguments, "--format", strings_join(&names, " "), "text")};
}

void reader_fail_on_error(const struct reader *reader)
{
    if (reader->db && reader->db->error)
        cli_fail("%s", store_explain_error(reader->db, reader->path));
}

void reader_open(struct reader *reader, const struct arguments *arguments)
{
    if (arguments_value(arguments, "--db", NULL) && !file_exists(reader->path) &&
        !spool_list(reader->path).count)
        cli_fail("there is no database at %s; nothing was recorded there", reader->path);
    reader->db = store_open_for_reading(reader->path);
    reader_fail_on_error(reader);
}

void reader_select(struct reader *reader, const struct arguments *arguments,
                   struct scope_request request)
{
    request.build = arguments_value(arguments, "--build", NULL);
    reader->scope = scope_select(reader->db, &request);
    reader_fail_on_error(reader);
    if (reader->scope.error)
        cli_fail("%s", reader->scope.error);
}

const char *reader_build(struct reader *reader, const struct arguments *arguments)
{
    const char *name = arguments_value(arguments, "--build", NULL), *error = NULL;
    const char *id = name ? scope_find_build(reader->db, name, &error) : NULL;
    reader_fail_on_error(reader);
    if (error)
        cli_fail("%s", error);
    return id;
}

int64_t reader_limit(const struct reader *reader, const struct arguments *arguments, int64_t usual)
{
    int64_t otherwise = text_among(reader->format, "text markdown") ? usual : UNKNOWN;
    return arguments_limit(arguments, otherwise);
}

void reader_say_how_to_record(struct reader *reader)
{
    document_say(
        &reader->document,
        "Nothing was recorded in %s yet. To record a build, run it as 'nvcc-trace make' or "
        "'nvcc-trace run -- COMMAND', or with CC=nvcc-trace.",
        reader->path);
}

void reader_describe_scope(struct reader *reader)
{
    if (!reader->scope.description)
        reader_say_how_to_record(reader);
    else if (!reader->scope.count)
        document_say(&reader->document, "No compile or link is recorded; this covers %s.",
                     reader->scope.description);
    else
        document_say(&reader->document, "Covers %s.", reader->scope.description);
    gaps_report(&reader->document, reader->db, &reader->scope);
}

struct config reader_config(struct reader *reader, bool needed)
{
    struct config config;
    struct strings ids = findings_ids();
    const char *error = config_load(&config, &ids);
    if (!error)
        return config;
    if (needed)
        cli_fail("%s", error);
    struct table *about = table_new("error");
    table_add(about, VALUES(as_text(error)));
    document_add_object(&reader->document, "config", about);
    document_say(&reader->document, "The config was not used: %s", error);
    return config_defaults();
}

void reader_finish(struct reader *reader)
{
    reader_fail_on_error(reader);
    /* A slow pipe must not keep the database open. */
    if (reader->db)
        db_close(reader->db);
    for (size_t i = 0; i < COUNT_OF(renderers); i++)
        if (text_equal(renderers[i].name, reader->format))
            renderers[i].render(&reader->document, stdout);
}
