/* Findings for a pull request, which wants files named from the top of the checkout. */
#include "base/hash.h"
#include "base/json.h"
#include "base/path.h"
#include "base/version.h"
#include "render/cells.h"
#include "render/render.h"

#include <ctype.h>
#include <string.h>

/* GitHub shows only the first place of a result, and takes 25,000 results in a run. */
enum { MOST_FILES = 1000 };

static const struct table *findings_of(const struct document *document)
{
    FOR_EACH (part, document)
        if (part->kind == PART_FINDINGS)
            return part->table;
    return table_new("");
}

static const char *checkout(void)
{
    const char *root = path_find_upward(path_cwd(), ".git");
    return root ? root : path_cwd();
}

static struct strings files_in_checkout(const struct table *findings, size_t row)
{
    struct strings all = json_strings(table_text(findings, row, "files")), inside = {0};
    const char *prefix = path_join(checkout(), "");
    FOR_EACH (file, &all)
        if (text_starts(*file, prefix) && inside.count < MOST_FILES)
            strings_add(&inside, text_after(*file, prefix));
    return inside;
}

static const char *full_text(const struct table *findings, size_t row)
{
    return text_format("%s\n%s\ncost: %s\nfix: %s", table_text(findings, row, "message"),
                       table_text(findings, row, "evidence"), table_text(findings, row, "cost"),
                       table_text(findings, row, "fix"));
}

/* Percent-encodes control characters, and all that `is_plain` refuses. */
static const char *encoded(const char *text, bool (*is_plain)(unsigned char))
{
    struct buffer safe = {0};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        buffer_format(&safe, *c >= ' ' && *c != '%' && is_plain(*c) ? "%c" : "%%%02X", *c);
    return buffer_text(&safe);
}

static bool fits_message(unsigned char c)
{
    return c != 0x7f;
}

static bool fits_property(unsigned char c)
{
    return fits_message(c) && c != ':' && c != ',';
}

static bool fits_uri(unsigned char c)
{
    return isalnum(c) || strchr("/-._~", c);
}

void render_github(const struct document *document, FILE *out)
{
    const struct table *findings = findings_of(document);
    FOR_EACH_ROW (row, findings) {
        const char *severity = table_text(findings, row, "severity");
        struct strings files = files_in_checkout(findings, row);
        (void)fprintf(
            out, "::%s %stitle=nvcc-trace %s::%s\n",
            text_equal(severity, "note") ? "notice" : severity,
            files.count ? text_format("file=%s,line=1,", encoded(files.items[0], fits_property))
                        : "",
            table_text(findings, row, "id"), encoded(full_text(findings, row), fits_message));
    }
}

/* In SARIF, braces mark placeholders and brackets links. */
static const char *sarif_text(const char *text)
{
    text = text_replace(text_replace(text_or(text, ""), "{", "{{"), "}", "}}");
    return text_format("{\"text\": %s}",
                       json_string(text_replace(text_replace(text, "[", "\\["), "]", "\\]")));
}

/* Each file has a result of its own. The fingerprint keeps it one alert from run to run. */
static void add_results(struct strings *results, const struct table *findings, size_t row)
{
    struct strings files = files_in_checkout(findings, row);
    const char *id = table_text(findings, row, "id"),
               *message = sarif_text(full_text(findings, row));
    /* GitHub refuses a result that has no place. */
    if (!files.count)
        strings_add(&files, ".");
    FOR_EACH (file, &files)
        strings_add(results,
                    text_format("{\"ruleId\": \"%s\", \"level\": \"%s\", \"message\": %s, "
                                "\"locations\": [{\"physicalLocation\": "
                                "{\"artifactLocation\": {\"uri\": \"%s\"}, \"region\": "
                                "{\"startLine\": 1, \"startColumn\": 1, "
                                "\"endLine\": 1, \"endColumn\": 1}}}], \"partialFingerprints\": "
                                "{\"primaryLocationLineHash\": \"%016llx:1\"}}",
                                id, table_text(findings, row, "severity"), message,
                                encoded(*file, fits_uri),
                                (unsigned long long)hash_text(hash_text(hash_text(0, id), *file),
                                                              table_text(findings, row, "fix"))));
}

static const char *sarif_rule(const struct table *findings, size_t row)
{
    const char *id = table_text(findings, row, "id");
    return text_format(
        "{\"id\": \"%s\", \"shortDescription\": %s, \"fullDescription\": %s, \"help\": %s}", id,
        sarif_text(text_format("nvcc-trace: %s", id)),
        sarif_text(table_text(findings, row, "cost")),
        sarif_text(table_text(findings, row, "fix")));
}

void render_sarif(const struct document *document, FILE *out)
{
    const struct table *findings = findings_of(document);
    struct strings ids = {0}, rules = {0}, results = {0};
    FOR_EACH_ROW (row, findings) {
        if (!strings_contain(&ids, table_text(findings, row, "id")))
            strings_add(&rules, sarif_rule(findings, row));
        strings_add(&ids, table_text(findings, row, "id"));
        add_results(&results, findings, row);
    }
    (void)fprintf(
        out,
        "{\"version\": \"2.1.0\", \"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\",\n"
        " \"runs\": [{\"tool\": {\"driver\": {\"name\": \"nvcc-trace\", \"semanticVersion\": "
        "\"" RELEASE_VERSION "\", \"rules\": [%s]}},\n"
        "  \"results\": [\n   %s]}]}\n",
        strings_join(&rules, ", "), strings_join(&results, ",\n   "));
}
