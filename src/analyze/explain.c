#include "analyze/explain.h"

#include "analyze/headers.h"
#include "base/quantity.h"
#include "cuda/demangle.h"

#include <stdlib.h>
#include <sys/param.h>

static const struct {
    const char *phases, *meaning;
} meanings[] = {
    {"preprocess", "reading headers, once for the host and once for each architecture"},
    {"cudafe++", "parsing C++ and instantiating templates: look at the headers"},
    {"cicc", "parsing and optimising device code, once for each architecture: look at the headers "
             "and the kernels"},
    {"ptxas", "making machine code, once for each architecture: look at the largest kernels"},
    {"cc1plus cc1 as", "compiling host code"},
    {"fatbinary", "compressing device code"},
};

static void lead(struct document *document, const struct shot *shot)
{
    struct strings phases = strings_split(PHASE_NAMES, " ");
    const char *largest = "other", *meaning = "work outside the known phases";
    FOR_EACH (phase, &phases)
        if (shot_phase_total(shot, *phase, "wall_s") > shot_phase_total(shot, largest, "wall_s"))
            largest = *phase;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        meaning = text_among(largest, meanings[i].phases) ? meanings[i].meaning : meaning;
    double total = shot_phase_total(shot, NULL, "wall_s");
    document_lead(
        document, "%s %s %s%s", shot_name(shot),
        text_equal(shot->outcome, "failed") ? "failed after" : "takes",
        quantity_seconds(shot->usage.wall_s),
        total > 0 ? text_format(", %s of it in %s",
                                quantity_percent(shot_phase_total(shot, largest, "wall_s") / total),
                                largest)
                  : "");
    document_say(document, "%s",
                 total > 0 ? text_format("That is %s.", meaning) : "Its steps were not seen.");
    struct table *about =
        table_new("source output wall_s peak_rss_bytes text_bytes largest_phase flags");
    table_add(about, VALUES(as_text(shot->source), as_text(shot->output),
                            as_real(shot->usage.wall_s), as_count(shot->usage.peak_rss_bytes),
                            as_count(shot->header_set ? (int64_t)shot->text_bytes : UNKNOWN),
                            as_text(total > 0 ? largest : NULL), as_text(shot->flag_summary)));
    document_add_object(document, "summary", about);
}

static void add_to(struct table *table, size_t row, const char *key, double amount)
{
    double sum = table_number(table, row, key) + amount;
    *table_cell(table, row, key) =
        table_unit(key) == UNIT_SECONDS ? as_real(sum) : as_count((int64_t)sum);
}

static void list_archs(struct document *document, const struct shot *shot)
{
    struct table *archs =
        table_new("arch wall_s preprocess_s cudafe_s cicc_s ptxas_s host_s rest_s");
    FOR_EACH_ROW (step, shot->steps) {
        const char *phase = table_text(shot->steps, step, "phase"),
                   *arch = table_text(shot->steps, step, "arch");
        size_t row = table_row_named(archs, arch ? text_replace(arch, "compute_", "sm_") : "all");
        const char *key = text_among(phase, "preprocess cudafe++ cicc ptxas") ? phase_column(phase)
                          : text_among(phase, "cc1plus cc1 as")               ? "host_s"
                                                                              : "rest_s";
        add_to(archs, row, key, table_number(shot->steps, step, "wall_s"));
        add_to(archs, row, "wall_s", table_number(shot->steps, step, "wall_s"));
    }
    document_add_table(document, "archs", archs,
                       "wall_s=total,preprocess_s=preprocess,cudafe_s=cudafe++,cicc_s=cicc,ptxas_s="
                       "ptxas,host_s=host code,rest_s=rest,arch");
}

static void list_headers(struct document *document, const struct shot *shot, int64_t limit)
{
    struct include_tree tree = headers_tree(shot->db, shot->header_set, shot->cuda_headers);
    struct table *headers = table_new("header path text_bytes share included_through");
    FOR_EACH (header, &tree)
        if (headers_is_chosen(&tree, header))
            table_add(headers, VALUES(as_text(headers_name(header)), as_text(header->path),
                                      as_count((int64_t)header->bytes),
                                      as_real(header->bytes / MAX(shot->text_bytes, 1)),
                                      as_text(headers_chain(&tree, header))));
    table_sort(headers, "text_bytes");
    if (tree.count)
        document_say(document, "%s of preprocessed text, from %s%s",
                     quantity_bytes(shot->text_bytes), quantity_of((long long)tree.count, "file"),
                     headers->rows.count ? ". The heaviest that the project includes:"
                                         : ", all of it the source's own or included by nvcc.");
    document_add_table(document, "headers", table_head(headers, (size_t)limit),
                       "text_bytes=text,share,header,included_through=included through");
}

static void list_templates(struct document *document, const struct shot *shot, int64_t limit)
{
    struct table *families = table_new("name kernel instances code_bytes share registers");
    const char *previous = NULL;
    FOR_EACH_ROW (kernel, shot->kernels) {
        const char *name = table_text(shot->kernels, kernel, "name");
        size_t row = table_row_named(families, demangle_family(name));
        *table_cell(families, row, "kernel") = as_text(demangle_brief(demangle_family(name)));
        add_to(families, row, "instances", !text_equal(name, previous));
        add_to(families, row, "code_bytes", table_number(shot->kernels, kernel, "code_bytes"));
        add_to(families, row, "registers",
               MAX(table_number(shot->kernels, kernel, "registers") -
                       table_number(families, row, "registers"),
                   0));
        previous = name;
    }
    double total = shot_kernel_total(shot, "code_bytes");
    FOR_EACH_ROW (row, families)
        *table_cell(families, row, "share") =
            as_real(table_number(families, row, "code_bytes") / MAX(total, 1));
    table_sort(families, "code_bytes");
    if (families->rows.count)
        document_say(document, "%s of machine code. The largest kernels, over all architectures:",
                     quantity_bytes(total));
    document_add_table(document, "kernels", table_head(families, (size_t)limit),
                       "code_bytes=code,share,instances,registers=regs,kernel");
}

void explain_report(struct document *document, const struct shot *shot, int64_t limit)
{
    lead(document, shot);
    list_archs(document, shot);
    list_headers(document, shot, limit);
    list_templates(document, shot, limit);
}
