/* Findings for a pull request, which wants files named from the top of the checkout. */
#include "base/json.h"
#include "base/path.h"
#include "render/cells.h"
#include "render/render.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LOCATIONS = 10 };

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
        if (text_starts(*file, prefix) && inside.count < MOST_LOCATIONS)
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

static const char *sarif_result(const struct table *findings, size_t row)
{
    struct strings files = files_in_checkout(findings, row), locations = {0};
    /* GitHub refuses a result that has no place. */
    if (!files.count)
        strings_add(&files, ".");
    FOR_EACH (file, &files)
        strings_add(&locations,
                    text_format("{\"physicalLocation\": {\"artifactLocation\": {\"uri\": \"%s\"}, "
                                "\"region\": {\"startLine\": 1}}}",
                                encoded(*file, fits_uri)));
    /* In SARIF, braces mark placeholders and brackets links. */
    const char *text = text_replace(text_replace(full_text(findings, row), "{", "{{"), "}", "}}");
    text = text_replace(text_replace(text, "[", "\\["), "]", "\\]");
    return text_format(
        "{\"ruleId\": \"%s\", \"level\": \"%s\", \"message\": {\"text\": %s}, \"locations\": [%s]}",
        table_text(findings, row, "id"), table_text(findings, row, "severity"), json_string(text),
        strings_join(&locations, ", "));
}

void render_sarif(const struct document *document, FILE *out)
{
    const struct table *findings = findings_of(document);
    struct strings rules = {0}, results = {0};
    FOR_EACH_ROW (row, findings) {
        strings_add_once(&rules, text_format("{\"id\": \"%s\"}", table_text(findings, row, "id")));
        strings_add(&results, sarif_result(findings, row));
    }
    (void)fprintf(
        out,
        "{\"version\": \"2.1.0\", \"$schema\": \"https://json.schemastore.org/sarif-2.1.0.json\",\n"
        " \"runs\": [{\"tool\": {\"driver\": {\"name\": \"nvcc-trace\", \"rules\": [%s]}},\n"
        "  \"results\": [\n   %s]}]}\n",
        strings_join(&rules, ", "), strings_join(&results, ",\n   "));
}
