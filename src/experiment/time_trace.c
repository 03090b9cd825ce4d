#include "experiment/time_trace.h"

#include "base/arena.h"
#include "binary/mapping.h"
#include "cuda/demangle.h"
#include "cuda/includes.h"
#include "store/db.h"

#include <string.h>

#define EVENT_FIELDS                                                                          \
    "SELECT json_extract(:event, '$.name'), json_extract(:event, '$.args.detail'), "          \
    "json_extract(:event, '$.args.name'), json_extract(:event, '$.pid'), "                    \
    "json_extract(:event, '$.ts'), json_extract(:event, '$.dur') WHERE json_extract(:event, " \
    "'$.ph') = 'X'"

/* A span of cicc's front end. Those within it are what it caused. */
struct span {
    const char *name;   /* of a template, or the path of a header */
    const char *kernel; /* the whole name, if it is a kernel's instantiation */
    uint64_t instance;
    int64_t process, start_us, length_us;
    bool is_header;
};

struct reading {
    struct time_trace *trace;
    const struct strings *families;
    const char *cuda_headers;
    double front_end_s, untimed_s; /* of all runs of cicc, with the timers and without */
    struct hash_map names, uses;
    struct {
        LIST_OF(struct span);
    } spans;
};

static const char *kept_name(struct reading *reading, const char *name)
{
    const char *known = hash_map_find(&reading->names, hash_text(0, name));
    return known ? known : hash_map_put(&reading->names, hash_text(0, name), text_copy(name));
}

static void add_function(struct reading *reading, const char *symbol, enum phase phase,
                         double seconds)
{
    rollup_add(reading->trace->functions,
               &(struct cost){.labels[BY_KIND] = label_of(kept_name(reading, symbol)),
                              .phase = phase,
                              .sums = {.seconds = seconds, .steps = {{.wall_s = seconds}, 1}}});
}

/* The detail of an instantiation reads "template [instantiation]". */
static void add_event(struct reading *reading, const char *kind, const char *detail,
                      struct span span)
{
    const char *bracket = strstr(detail, " [");
    const char *name = demangle_without_versions(
        demangle_family(bracket ? text_copy_n(detail, (size_t)(bracket - detail)) : detail));
    bool is_instantiation = text_starts(kind, "Instantiating Template");
    double seconds = 1e-6 * (double)span.length_us;
    bool is_kernel = is_instantiation && strings_contain(reading->families, demangle_brief(name));
    ARENA_LASTING;
    span.is_header = text_equal(kind, "Processing Header File");
    if (text_equal(kind, "Optimizing compilation unit"))
        add_function(reading, detail, PHASE_PTXAS, seconds);
    else if (text_equal(kind, "OptFunction") || text_equal(kind, "Generating Function IR"))
        add_function(reading, detail, PHASE_CICC, seconds);
    else if (text_equal(kind, "CUDA C++ Front-End"))
        reading->front_end_s += seconds;
    if (!is_instantiation && !span.is_header)
        return;
    span.name = kept_name(reading, span.is_header ? detail : name);
    span.kernel = is_kernel ? text_copy(detail) : NULL;
    span.instance = hash_text(0, detail);
    *LIST_ADD(&reading->spans) = span;
}

static void read_event(struct reading *reading, sqlite3_stmt *fields, struct bytes event)
{
    struct arena_mark mark = arena_mark();
    sqlite3_bind_text64(fields, 1, event.data, event.size, SQLITE_STATIC, SQLITE_UTF8);
    int status = sqlite3_step(fields);
    if (status == SQLITE_ROW) {
        const char *detail = text_or((const char *)sqlite3_column_text(fields, 1),
                                     (const char *)sqlite3_column_text(fields, 2));
        add_event(reading, (const char *)sqlite3_column_text(fields, 0), text_or(detail, ""),
                  (struct span){.process = sqlite3_column_int64(fields, 3),
                                .start_us = sqlite3_column_int64(fields, 4),
                                .length_us = sqlite3_column_int64(fields, 5)});
    } else if (status != SQLITE_DONE) {
        reading->trace->error = sqlite3_errstr(status);
    }
    sqlite3_reset(fields);
    arena_release(mark);
}

/* The events are the objects in the one array of the outermost object. */
static void read_events(struct reading *reading, struct mapping *file, sqlite3_stmt *fields)
{
    const char *start = NULL, *end = file->image.data + file->image.size;
    int depth = 0;
    bool is_in_text = false;
    for (const char *at = file->image.data; at < end; at++) {
        if (is_in_text) {
            is_in_text = *at != '"';
            at += *at == '\\';
        } else if (*at == '"') {
            is_in_text = true;
        } else if (*at == '{' || *at == '[') {
            start = depth++ == 2 ? at : start;
        } else if ((*at == '}' || *at == ']') && --depth == 2 && *at == '}' && start) {
            read_event(reading, fields, (struct bytes){start, (size_t)(at + 1 - start)});
            mapping_advance(file, (size_t)(at + 1 - start));
        }
    }
}

static int outermost_first(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    int order = ORDER_OF(a->process, b->process);
    order = order ? order : ORDER_OF(a->start_us, b->start_us);
    return order ? order : ORDER_OF(b->length_us, a->length_us);
}

/* The timers spell out each instantiation's name, which makes the front end several times slower on
 * CUTLASS. So an instantiation gets its share of the time that the front end took without them. */
static double seconds_of(const struct reading *reading, const struct span *span)
{
    double seconds = 1e-6 * (double)span->length_us;
    return span->is_header || reading->front_end_s <= reading->untimed_s
               ? seconds
               : seconds * reading->untimed_s / reading->front_end_s;
}

static void count_span(const struct reading *reading, const struct span *span)
{
    rollup_add(
        span->is_header ? reading->trace->headers : reading->trace->templates,
        &(struct cost){
            .labels =
                {[BY_KIND] = label_of(span->name), [BY_KERNEL] = {span->name, span->instance}},
            .sums.seconds = seconds_of(reading, span)});
}

struct frame {
    const struct span *span;
    const char *caller; /* the innermost template of the project */
    int64_t use;        /* that has this span's time; UNKNOWN within a system header */
    bool is_in_library;
};

static int64_t use_of(struct reading *reading, const char *caller, const char *callee)
{
    size_t *place = hash_map_at(&reading->uses, hash_text(hash_text(0, caller), callee));
    struct library_use *use = LIST_AT(&reading->trace->uses, place);
    use->caller = caller;
    use->callee = callee;
    use->count++;
    return (int64_t)*place - 1;
}

/* What a library's template instantiates is charged to its use, the project's functors too. */
static struct frame enter(struct reading *reading, const struct span *span, struct frame outer)
{
    struct frame frame = outer;
    frame.span = span;
    if (span->is_header)
        return (struct frame){span, NULL, UNKNOWN,
                              includes_is_system(span->name, reading->cuda_headers)};
    if (outer.is_in_library)
        return frame;
    frame.is_in_library = origin_is_library(span->name);
    frame.caller = frame.is_in_library ? outer.caller : span->name;
    frame.use = use_of(reading, frame.caller, frame.is_in_library ? span->name : NULL);
    double seconds = seconds_of(reading, span);
    reading->trace->uses.items[frame.use].seconds += seconds;
    if (outer.use >= 0)
        reading->trace->uses.items[outer.use].seconds -= seconds;
    return frame;
}

static void follow_spans(struct reading *reading)
{
    struct {
        LIST_OF(struct frame);
    } stack = {0};
    int64_t process = UNKNOWN;
    LIST_SORT(&reading->spans, outermost_first);
    FOR_EACH (span, &reading->spans) {
        count_span(reading, span);
        for (; stack.count; stack.count--) {
            const struct span *top = stack.items[stack.count - 1].span;
            if (top->process == span->process && span->start_us < top->start_us + top->length_us)
                break;
        }
        struct frame outer =
            stack.count ? stack.items[stack.count - 1] : (struct frame){.use = UNKNOWN};
        struct frame frame = *LIST_ADD(&stack) = enter(reading, span, outer);
        /* Each architecture's cicc instantiates the same kernels again. */
        process = span->kernel && process < 0 ? span->process : process;
        if (span->kernel && frame.use >= 0 && span->process == process)
            *LIST_ADD(&reading->trace->kernels) = (struct kernel_instantiation){
                demangle_brief(span->name), span->kernel, (size_t)frame.use};
    }
}

struct time_trace time_trace_read(const char *path, const struct strings *families,
                                  const char *cuda_headers, double untimed_s)
{
    struct time_trace trace = {rollup_new(GROUPED(BY_KIND)), rollup_new(GROUPED(BY_KIND)),
                               rollup_new(GROUPED(BY_KIND)), .error = NULL};
    struct reading reading = {&trace, families, .cuda_headers = cuda_headers,
                              .untimed_s = untimed_s};
    struct mapping file = mapping_open(path);
    struct db *db = db_open(":memory:", SQLITE_OPEN_READWRITE, 0);
    sqlite3_stmt *fields = NULL;
    if (!file.image.size)
        trace.error = "nvcc wrote none";
    else if (sqlite3_prepare_v2(db->handle, EVENT_FIELDS, -1, &fields, NULL) != SQLITE_OK)
        trace.error = text_copy(sqlite3_errmsg(db->handle));
    else
        read_events(&reading, &file, fields);
    sqlite3_finalize(fields);
    db_close(db);
    mapping_close(&file);
    follow_spans(&reading);
    return trace;
}
