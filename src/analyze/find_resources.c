/* Kernels that ran out of registers, and steps that ran out of memory. */
#include "analyze/find_resources.sql.h"
#include "analyze/finding.h"
#include "base/quantity.h"
#include "store/write.h"

enum { NAMED_NEIGHBOURS = 3, LONGEST_CALL_SECONDS = 24 * 3600 };

/* Tuned kernels often trade a few spilled values for more resident blocks. */
enum { TUNED_SPILL_BYTES = 256, SMALL_SPILL_BYTES = 64 };

/* The figure is that of docs/validate.md. */
static void find_register_cap(struct inquiry *inquiry)
{
    struct table *rows = db_query(inquiry->db, sql_register_cap, NO_VALUES);
    FOR_EACH_ROW (row, rows) {
        bool in_source = table_number(rows, row, "in_source") > 0;
        const char *flag =
            table_text(rows, row, "spelling") ? table_text(rows, row, "spelling") : "-maxrregcount";
        const struct value *spills = table_cell(rows, row, "spill_store_bytes");
        bool harms = spills->type
                         ? spills->integer > (in_source ? TUNED_SPILL_BYTES : SMALL_SPILL_BYTES)
                         : !in_source;
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "register-cap",
                .cause = in_source ? "source" : flag,
                .severity = harms ? SEVERITY_WARNING : SEVERITY_NOTE,
                .message =
                    text_format("%s kernels in FILES spill registers",
                                in_source ? "launch bounds make" : text_format("%s makes", flag)),
                .cost = "spilled values go to local memory and back; -maxrregcount=32 made the "
                        "reference kernels up to 4.2 times slower on an H100",
                .fix = in_source ? "time the kernel with fewer threads or blocks in "
                                   "__launch_bounds__, or a higher __maxnreg__"
                                 : text_format("raise or remove %s; __launch_bounds__ limits just "
                                               "the kernels that need it",
                                               flag)},
            rows, row);
    }
}

static const char *neighbours(struct db *db, const struct table *rows, size_t row)
{
    double moment = table_number(rows, row, "killed_at");
    int64_t span = store_call_id(moment + LONGEST_CALL_SECONDS, 0) - store_call_id(moment, 0);
    struct table *others = db_query(db, sql_beside,
                                    VALUES(*table_cell(rows, row, "call_id"), as_real(moment),
                                           *table_cell(rows, row, "host"), as_count(span)));
    struct strings names = {0};
    FOR_EACH_ROW (other, others)
        strings_add(&names, table_text(others, other, "name") ? table_text(others, other, "name")
                                                              : "a link");
    return names.count ? text_format("beside it ran %s", strings_sample(&names, NAMED_NEIGHBOURS))
                       : "no other traced call ran beside it";
}

static void find_out_of_memory(struct inquiry *inquiry)
{
    struct table *rows = db_query(inquiry->db, sql_killed, NO_VALUES);
    FOR_EACH_ROW (row, rows) {
        const char *arch = table_text(rows, row, "arch");
        finding_add(
            inquiry,
            (struct finding){
                .id = "out-of-memory",
                .severity = SEVERITY_ERROR,
                .message = "a step was killed in FILES, as the kernel does when memory runs out",
                .cost = "the build fails, at a different file each time",
                .fix = "lower -j or nvcc's --threads, or split the file; 'report --sort memory' "
                       "names the largest"},
            (struct subject){table_text(rows, row, "source"), table_text(rows, row, "output"),
                             NULL},
            text_format("%s%s%s got SIGKILL at a peak of %s, on a machine with %s; %s",
                        table_text(rows, row, "phase"), arch ? " for " : "", arch ? arch : "",
                        quantity_bytes(table_number(rows, row, "peak_rss_bytes")),
                        quantity_bytes(table_number(rows, row, "memory_bytes")),
                        neighbours(inquiry->db, rows, row)));
    }
}

void find_resource_trouble(struct inquiry *inquiry)
{
    find_register_cap(inquiry);
    find_out_of_memory(inquiry);
}
