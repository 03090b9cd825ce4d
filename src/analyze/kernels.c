#include "analyze/kernels.h"

#include "analyze/kernels.sql.h"
#include "base/quantity.h"
#include "cuda/occupancy.h"

#define COLUMNS                                                                      \
    "registers=regs,spill_store_bytes=spills,stack_bytes=stack,shared_bytes=shared," \
    "code_bytes=code,occupancy=occ,arch,"

void kernels_prepare(struct db *db, bool only_capped)
{
    db_query(db, sql_prepare_kernels, VALUES(as_count(only_capped)));
}

static struct table *rank(struct db *db, const char *sql, const char *sort, int64_t limit)
{
    const char *order = text_equal(sort, "occupancy")   ? "occupancy NULLS LAST"
                        : text_equal(sort, "registers") ? "registers DESC"
                        : text_equal(sort, "spills")    ? "nullif(spill_store_bytes, 0) DESC"
                                                        : text_format("%s_bytes DESC", sort);
    return db_query(db, text_replace(sql, "$order", order), VALUES(as_limit(limit)));
}

void kernels_report(struct document *document, struct db *db, const struct scope *scope,
                    const char *sort, int64_t limit, bool each)
{
    kernels_prepare(db, false);
    struct table *totals = db_query(db, sql_kernel_totals, VALUES(as_text(scope->description)));
    long long count = table_cell(totals, 0, "kernels")->integer,
              unknown = table_cell(totals, 0, "spills_unknown")->integer;
    if (count)
        document_lead(document,
                      "%s for %s, %s of machine code, up to %.0f registers; %.0f known to spill",
                      quantity_of(count, "kernel"),
                      quantity_of(table_cell(totals, 0, "architectures")->integer, "architecture"),
                      quantity_bytes(table_number(totals, 0, "code_bytes")),
                      table_number(totals, 0, "registers"), table_number(totals, 0, "spilling"));
    else if (scope->count)
        document_lead(document, "No kernel was compiled to machine code: PTX and -dlto objects "
                                "hold none until they are loaded or linked.");
    document_add_object(document, "summary", totals);
    document_add_table(document, "kernels", rank(db, sql_each_kernel, sort, limit),
                       each ? COLUMNS "kernel,file" : NULL);
    document_add_table(document, "templates", rank(db, sql_each_family, sort, limit),
                       each ? NULL : COLUMNS "instances=n,kernel,file");
    if (count)
        document_say(document,
                     "%s'occ' is theoretical occupancy at the kernel's launch bounds, or else %d "
                     "threads a block, with no dynamic shared memory.",
                     each ? ""
                          : "A row gives the worst of a template's n instantiations, and all their "
                            "code; --each lists them. ",
                     OCCUPANCY_ASSUMED_THREADS);
    if (unknown)
        document_say(document,
                     "Spills are unknown for %s with a stack: cubins mark them from CUDA 12.9 on.",
                     quantity_of(unknown, "kernel"));
}
