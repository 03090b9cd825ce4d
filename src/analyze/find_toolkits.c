/* Toolkit conflicts, from what the calls really used. */
#include "analyze/find_toolkits.sql.h"
#include "analyze/finding.h"
#include "cuda/toolkit.h"

#include <stdlib.h>

static void find_header_mismatch(struct inquiry *inquiry)
{
    struct table *rows = db_query(inquiry->db, sql_header_mismatch, NO_VALUES);
    FOR_EACH_ROW (row, rows) {
        const char *origin = table_text(rows, row, "origin");
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "header-mismatch",
                .cause = table_text(rows, row, "path"),
                .severity = SEVERITY_ERROR,
                .message = text_format("nvcc %s compiled FILES with the headers of CUDA %s",
                                       table_text(rows, row, "toolkit_version"),
                                       table_text(rows, row, "version")),
                .cost = "errors that name neither toolkit, or code that does not match its runtime",
                .fix =
                    origin
                        ? text_format("remove %s; nvcc finds its own headers", origin)
                        : "reinstall the toolkit: its include folder belongs to another release"},
            rows, row);
    }
}

static void find_tool_mismatch(struct inquiry *inquiry)
{
    struct table *rows = db_query(inquiry->db, sql_tool_mismatch, NO_VALUES);
    FOR_EACH_ROW (row, rows)
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "tool-mismatch",
                .cause = table_text(rows, row, "root"),
                .severity = SEVERITY_ERROR,
                .message = text_format("nvcc %s ran the %s of another release, for FILES",
                                       table_text(rows, row, "toolkit_version"),
                                       table_text(rows, row, "role")),
                .cost = "one step writes code that the next refuses or misreads, while "
                        "--version looks right",
                .fix = text_format("install all parts of the toolkit at %s from one release",
                                   table_text(rows, row, "root"))},
            rows, row);
}

static void find_runtime_mismatch(struct inquiry *inquiry)
{
    struct table *rows = db_query(inquiry->db, sql_runtime_mismatch, NO_VALUES);
    FOR_EACH_ROW (row, rows) {
        const char *found = table_text(rows, row, "version"),
                   *expected = table_text(rows, row, "expected");
        const char *origin = table_text(rows, row, "origin");
        bool breaks = table_number(rows, row, "exit_status") ||
                      strtol(found, NULL, 10) != strtol(expected, NULL, 10);
        finding_add_row(inquiry,
                        (struct finding){
                            .id = "runtime-mismatch",
                            .cause = table_text(rows, row, "path"),
                            .severity = breaks ? SEVERITY_ERROR : SEVERITY_WARNING,
                            .message = text_format(
                                "code from CUDA %s is linked with the runtime of CUDA %s, in FILES",
                                expected, found),
                            .cost = "undefined symbols, or structures whose layout differs between "
                                    "the code and its runtime",
                            .fix = text_format("link with the libcudart of CUDA %s%s%s",
                                               toolkit_release(expected), origin ? ": remove " : "",
                                               origin ? origin : "")},
                        rows, row);
    }
}

static void find_mixed_toolkits(struct inquiry *inquiry)
{
    struct table *rows = db_query(inquiry->db, sql_mixed_toolkits, NO_VALUES);
    FOR_EACH_ROW (row, rows) {
        const char *used = table_text(rows, row, "toolkit_version"),
                   *intended = table_text(rows, row, "intended");
        finding_add_row(
            inquiry,
            (struct finding){
                .id = "mixed-toolkits",
                .cause = intended,
                .severity =
                    table_number(rows, row, "exit_status") ? SEVERITY_ERROR : SEVERITY_WARNING,
                .message = text_format("FILES built with another toolkit than CUDA %s", intended),
                .cost = toolkit_compare_versions(used, intended) > 0
                            ? "a toolkit cannot device-link objects from a newer one, nor is its "
                              "runtime made for them"
                            : "the binary holds two versions of CUDA's inline code, and only one "
                              "runtime",
                .fix =
                    "delete these objects and rebuild; make does not notice a change of toolkit"},
            rows, row);
    }
}

static void find_mixed_host_compilers(struct inquiry *inquiry)
{
    struct table *rows = db_query(inquiry->db, sql_mixed_host_compilers, NO_VALUES);
    FOR_EACH_ROW (row, rows)
        finding_add_row(inquiry,
                        (struct finding){
                            .id = "mixed-host-compilers",
                            .severity = table_number(rows, row, "shares_cpp_abi") ? SEVERITY_WARNING
                                                                                  : SEVERITY_NOTE,
                            .message = text_format("FILES built with another host compiler than %s",
                                                   table_text(rows, row, "usual_version")),
                            .cost = "C++ objects can disagree about the standard library and about "
                                    "mangled names; C objects are safe",
                            .fix = "give nvcc the build's own compiler with -ccbin "
                                   "(CMAKE_CUDA_HOST_COMPILER), and rebuild"},
                        rows, row);
}

void find_toolkit_conflicts(struct inquiry *inquiry)
{
    find_header_mismatch(inquiry);
    find_tool_mismatch(inquiry);
    find_runtime_mismatch(inquiry);
    find_mixed_toolkits(inquiry);
    find_mixed_host_compilers(inquiry);
}
