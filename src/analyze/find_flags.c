/* Debug and release mixed up, and other flags that do not mean what they seem to. */
#include "analyze/find_flags.sql.h"
#include "analyze/finding.h"
#include "base/path.h"
#include "cuda/command.h"

/* The figures are those of docs/validate.md. */
#define DEBUG_COST "-G made the reference kernels 4.4 to 287 times slower on an H100"
#define PTXAS_COST                                                                             \
    "-Xptxas -O0 made the reference kernels up to 6.0 times slower on an H100, and -O1 up to " \
    "1.04 times; -O3 is its default, and nvcc's own -O does not reach it"

/* Less than this is the launch code that nvcc writes for any file. */
enum { MUCH_HOST_CODE = 64 * 1024 };

static struct table *query(const struct inquiry *inquiry, const char *sql)
{
    return db_query(inquiry->db, sql, VALUES(as_text(inquiry->config->profile.value)));
}

static const char *removal(const struct table *rows, size_t row)
{
    const char *flag = table_text(rows, row, "spelling"), *origin = table_text(rows, row, "origin");
    if (!flag)
        return "remove the option";
    return text_equal(origin, ORIGIN_COMMAND_LINE)
               ? text_format("remove %s", flag)
               : text_format("remove %s from %s", flag, path_shown(origin));
}

static void find_device_debug(struct inquiry *inquiry)
{
    struct table *rows = query(inquiry, sql_device_debug);
    FOR_EACH_ROW (row, rows)
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "device-debug",
                .cause = removal(rows, row),
                .severity = table_number(rows, row, "is_meant") ? SEVERITY_NOTE : SEVERITY_ERROR,
                .message = "unoptimised device code in FILES of an optimised build",
                .cost = DEBUG_COST,
                .fix = text_format("%s and rebuild; -lineinfo gives profilers lines for free",
                                   removal(rows, row))},
            rows, row);
}

static void find_mixed_debug(struct inquiry *inquiry)
{
    struct table *rows = query(inquiry, sql_mixed_debug);
    FOR_EACH_ROW (row, rows) {
        bool on_device = table_number(rows, row, "debug_device") > 0;
        /* -G on the one kernel under study, in a debug build, is a way of working. */
        bool harms = on_device && table_number(rows, row, "beside_release");
        finding_add_row(
            inquiry,
            (struct finding){.id = "mixed-debug",
                             .cause = on_device ? "device" : "host",
                             .severity = harms ? SEVERITY_ERROR : SEVERITY_NOTE,
                             .message = text_format("debug %s code in FILES, among optimised ones",
                                                    on_device ? "device" : "host"),
                             .cost = on_device
                                         ? DEBUG_COST
                                         : "unoptimised host code often runs several times slower",
                             .fix = "rebuild these with the flags of the rest, and link again; "
                                    "keep debug objects in a folder of their own"},
            rows, row);
    }
}

static void find_host_unoptimized(struct inquiry *inquiry)
{
    struct table *rows = query(inquiry, sql_host_unoptimized);
    FOR_EACH_ROW (row, rows) {
        bool harms = table_number(rows, row, "for_release") &&
                     table_number(rows, row, "host_code_bytes") >= MUCH_HOST_CODE;
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "host-unoptimized",
                .severity = harms ? SEVERITY_WARNING : SEVERITY_NOTE,
                .message = "the host code of FILES is not optimised",
                .cost = "without -O, nvcc optimises kernels fully and host code not at all",
                .fix =
                    "add -O2 or -O3, or set CMAKE_BUILD_TYPE=Release; -O0 says that it is meant"},
            rows, row);
    }
}

static void find_ptxas_unoptimized(struct inquiry *inquiry)
{
    struct table *rows = query(inquiry, sql_ptxas_unoptimized);
    FOR_EACH_ROW (row, rows)
        finding_add_row(inquiry,
                        (struct finding){.id = "ptxas-unoptimized",
                                         .cause = removal(rows, row),
                                         .severity = SEVERITY_WARNING,
                                         .message = "ptxas did not fully optimise FILES",
                                         .cost = PTXAS_COST,
                                         .fix = text_format("%s and rebuild", removal(rows, row))},
                        rows, row);
}

static void find_mixed_setting(struct inquiry *inquiry, const char *column, const char *flag,
                               struct finding about)
{
    struct table *rows = db_query(inquiry->db, text_replace(sql_mixed_setting, "$column", column),
                                  VALUES(as_text(text_format("built with %s", flag)),
                                         as_text(text_format("built without %s", flag))));

    about.message = text_format("%s differs between FILES and the rest of a binary", flag);
    about.fix = text_format("give %s to all of a binary's files or to none", flag);
    FOR_EACH_ROW (row, rows) {
        /* setuptools, for one, gives Python's own flags to C++ files alone. */
        about.severity = table_number(rows, row, "by_language") ? SEVERITY_NOTE : SEVERITY_WARNING;
        finding_add_row(inquiry, about, rows, row);
    }
}

static void find_injected_flags(struct inquiry *inquiry)
{
    struct table *rows = query(inquiry, sql_injected_flags);
    FOR_EACH_ROW (row, rows) {
        const char *origin = path_shown(table_text(rows, row, "origin"));
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "injected-flags",
                .cause = origin,
                .severity = SEVERITY_NOTE,
                .message = text_format("%s added flags to FILES", origin),
                .cost = "they show in no build log, and make does not rebuild when they change",
                .fix = text_format("move them from %s into the build's own flags", origin)},
            rows, row);
    }
}

static void find_duplicate_arch(struct inquiry *inquiry)
{
    struct table *rows = query(inquiry, sql_duplicate_arch);
    FOR_EACH_ROW (row, rows)
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "duplicate-arch",
                .severity = SEVERITY_WARNING,
                .message = "code for one architecture is built more than once in FILES",
                .cost = "compile time and binary size for a copy that is never loaded",
                .fix = "keep one -gencode for each code=, the one with the newest arch="},
            rows, row);
}

void find_flag_mistakes(struct inquiry *inquiry)
{
    find_device_debug(inquiry);
    find_mixed_debug(inquiry);
    find_host_unoptimized(inquiry);
    find_ptxas_unoptimized(inquiry);
    find_mixed_setting(inquiry, "ndebug", "NDEBUG",
                       (struct finding){.id = "mixed-ndebug",
                                        .cost = "asserts stay in some files, and shared inline "
                                                "code and classes can differ between them"});
    find_mixed_setting(
        inquiry, "fast_math", "-use_fast_math",
        (struct finding){
            .id = "mixed-fast-math",
            .cost = "the same device function gives different results in different files"});
    find_injected_flags(inquiry);
    find_duplicate_arch(inquiry);
}
