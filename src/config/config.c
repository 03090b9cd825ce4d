#include "config/config.h"

#include "base/file.h"
#include "base/names.h"
#include "base/path.h"
#include "base/quantity.h"
#include "base/value.h"
#include "config/tree.h"
#include "cuda/command.h"

#include <stdlib.h>
#include <string.h>

struct config_reader {
    const char *path, *error;
    const char *base; /* the folder that path patterns start from */
    const struct strings *ids;
    struct config *config;
};

static const char *origin_of(const struct config_reader *reader, const struct node *node)
{
    return text_format("%s:%zu", path_shown(reader->path), node->line);
}

static void refuse(struct config_reader *reader, const struct node *node, const char *reason)
{
    if (!reader->error)
        reader->error = text_format("%s: %s", origin_of(reader, node), reason);
}

static const char *read_text(struct config_reader *reader, const struct node *node,
                             const char *what)
{
    if (node->kind != NODE_TEXT)
        refuse(reader, node, text_format("%s needs a single value", what));
    const char *text = node->kind == NODE_TEXT ? node->text + strspn(node->text, " ") : "";
    size_t length = strlen(text);
    while (length && strchr(" \n", text[length - 1]))
        length--;
    return text_copy_n(text, length);
}

/* Letter case does not matter, and '-' and '_' are one. */
static const char *read_choice(struct config_reader *reader, const struct node *node,
                               const char *what, const struct strings *choices)
{
    const char *given = read_text(reader, node, what),
               *word = text_replace(text_lower(given), "_", "-");
    FOR_EACH (choice, choices)
        if (text_equal(text_replace(*choice, "_", "-"), word))
            return *choice;
    const char *hint = suggest_hint(given, choices);
    refuse(
        reader, node,
        text_format("unknown %s '%.60s'%s", what, given,
                    *hint ? hint : text_format("; use one of: %s", strings_join(choices, ", "))));
    return "";
}

static const char *read_word(struct config_reader *reader, const struct node *node,
                             const char *what, const char *words)
{
    struct strings choices = strings_split(words, " ");
    return read_choice(reader, node, what, &choices);
}

/* Calls `read` for each key that has a value. */
static void
read_map(struct config_reader *reader, const struct node *map, const char *keys, void *into,
         void (*read)(struct config_reader *, const char *key, const struct node *, void *))
{
    if (map->kind != NODE_MAP && map->kind != NODE_EMPTY)
        refuse(reader, map,
               text_format("expected lines of 'key: value', with keys among: %s",
                           text_replace(keys, " ", ", ")));
    struct strings seen = {0};
    for (size_t i = 0; !reader->error && i + 1 < map->children.count; i += 2) {
        const char *key = read_word(reader, map->children.items[i], "key", keys);
        if (strings_contain(&seen, key))
            refuse(reader, map->children.items[i], text_format("'%s' is given twice", key));
        strings_add(&seen, key);
        if (!reader->error && map->children.items[i + 1]->kind != NODE_EMPTY)
            read(reader, key, map->children.items[i + 1], into);
    }
}

/* A single item may stand without its list. */
static void read_each(struct config_reader *reader, const struct node *node, void *into,
                      void (*read)(struct config_reader *, const struct node *, void *))
{
    if (node->kind != NODE_LIST)
        read(reader, node, into);
    for (size_t i = 0; node->kind == NODE_LIST && !reader->error && i < node->children.count; i++)
        read(reader, node->children.items[i], into);
}

static void read_architecture(struct config_reader *reader, const struct node *node, void *values)
{
    struct strings words =
        strings_split(text_lower(read_text(reader, node, "an architecture")), ", ;");
    FOR_EACH (word, &words) {
        const char *name = text_among(*word, "sm_* compute_* lto_*")
                               ? *word
                               : text_format("sm_%s", text_replace(*word, ".", ""));
        const char *number = strchr(name, '_') + 1;
        size_t digits = strspn(number, "0123456789");
        if (digits < 2 || digits > 3 || (number[digits] && !text_among(number + digits, "a f")))
            refuse(reader, node,
                   text_format(
                       "'%.60s' is no architecture; write it like sm_90, or compute_90 for PTX",
                       *word));
        if (!reader->error)
            strings_add_once(values, name);
    }
}

static void read_flag(struct config_reader *reader, const struct node *node, void *values)
{
    const char *text = read_text(reader, node, "a flag");
    struct strings spellings = command_spellings(text);
    if (*text != '-' || !spellings.count)
        refuse(reader, node,
               text_format("'%.60s' is no flag; a flag starts with a dash, like -G", text));
    strings_add_all(values, spellings.items);
}

static void read_list(struct config_reader *reader, const struct node *node,
                      struct list_setting *setting,
                      void (*read)(struct config_reader *, const struct node *, void *))
{
    *setting = (struct list_setting){.origin = origin_of(reader, node)};
    read_each(reader, node, &setting->values, read);
}

static void read_flag_rule(struct config_reader *reader, const char *key, const struct node *node,
                           void *into)
{
    struct config *config = into;
    read_list(reader, node,
              text_equal(key, "forbidden") ? &config->forbidden_flags : &config->required_flags,
              read_flag);
}

/* As in .gitignore, a pattern without a slash matches in any folder. */
static const char *read_pattern(struct config_reader *reader, const struct node *node)
{
    const char *pattern = text_replace(read_text(reader, node, "path"), "\\", "/");
    if (!*pattern)
        refuse(reader, node, "path is empty");
    return path_absolute(
        path_join(reader->base, strchr(pattern, '/') ? pattern : path_join("**", pattern)));
}

static double read_amount(struct config_reader *reader, const struct node *node, const char *key,
                          bool (*parse)(const char *, double *), const char *examples)
{
    double amount = 0;
    const char *text = read_text(reader, node, key);
    if (!parse(text, &amount))
        refuse(reader, node,
               text_format("cannot read %s '%.60s'; write it like %s", key, text, examples));
    return amount;
}

static bool parse_registers(const char *text, double *registers)
{
    long long count = 0;
    bool sound = text_to_count(text, &count) && count >= 1 && count <= 255;
    *registers = (double)count;
    return sound;
}

static const struct {
    const char *key, *examples;
    bool (*parse)(const char *, double *);
} budget_keys[BUDGET_KINDS] = {
    [BUDGET_TIME] = {"time", "90s or 1m30s", quantity_parse_seconds},
    [BUDGET_MEMORY] = {"memory", "2GiB or 500 MB", quantity_parse_bytes},
    [BUDGET_SIZE] = {"size", "200MiB or 1 GB", quantity_parse_bytes},
    [BUDGET_REGISTERS] = {"registers", "128, from 1 to 255", parse_registers},
    [BUDGET_SPILLS] = {"spills", "0, 64 or 1KiB", quantity_parse_bytes},
    [BUDGET_STACK] = {"stack", "0, 64 or 1KiB", quantity_parse_bytes},
};

const char *config_budget_key(enum budget_kind kind)
{
    return budget_keys[kind].key;
}

static void read_budget_key(struct config_reader *reader, const char *key, const struct node *node,
                            void *into)
{
    struct budget *budget = into;
    if (text_equal(key, "path"))
        budget->path = read_pattern(reader, node);
    else if (text_equal(key, "kernel"))
        budget->kernel = read_text(reader, node, key);
    for (size_t kind = 0; kind < BUDGET_KINDS; kind++)
        if (text_equal(key, budget_keys[kind].key))
            budget->limits[kind] =
                read_amount(reader, node, key, budget_keys[kind].parse, budget_keys[kind].examples);
}

static void read_budget(struct config_reader *reader, const struct node *node, void *into)
{
    struct budget budget = {.origin = origin_of(reader, node)};
    bool limits_files = false, limits_kernels = false;
    for (size_t kind = 0; kind < BUDGET_KINDS; kind++)
        budget.limits[kind] = UNKNOWN;
    read_map(reader, node, "path kernel time memory size registers spills stack", &budget,
             read_budget_key);
    for (size_t kind = 0; kind < BUDGET_KINDS; kind++)
        *(kind < BUDGET_REGISTERS ? &limits_files : &limits_kernels) |= budget.limits[kind] >= 0;
    if (!limits_files && !limits_kernels)
        refuse(reader, node,
               "this budget has no limit; give it time, memory, size, registers, spills or stack");
    if (limits_files && budget.kernel)
        refuse(
            reader, node,
            "time, memory and size are measured per file; choose files with 'path', not 'kernel'");
    *LIST_ADD(&((struct config *)into)->budgets) = budget;
}

static void read_exemption_key(struct config_reader *reader, const char *key,
                               const struct node *node, void *into)
{
    struct exemption *exemption = into;
    if (text_equal(key, "id"))
        exemption->id = reader->ids ? read_choice(reader, node, "finding", reader->ids)
                                    : read_text(reader, node, key);
    else
        exemption->path = read_pattern(reader, node);
}

static void read_exemption(struct config_reader *reader, const struct node *node, void *into)
{
    struct exemption exemption = {.origin = origin_of(reader, node)};
    if (node->kind == NODE_TEXT)
        read_exemption_key(reader, "id", node, &exemption);
    else
        read_map(reader, node, "id path", &exemption, read_exemption_key);
    if (!exemption.id && !exemption.path)
        refuse(reader, node, "this needs an id, a path or both");
    *LIST_ADD(&((struct config *)into)->ignore) = exemption;
}

static bool parse_percent(const char *text, double *share)
{
    char *end;
    *share = strtod(text, &end) / 100;
    return end != text && strspn(text, "0123456789.") == (size_t)(end - text) &&
           text_equal(end + strspn(end, " "), "%");
}

static void read_threshold(struct config_reader *reader, const char *key, const struct node *node,
                           void *into)
{
    struct thresholds *thresholds = into;
    thresholds->origin = origin_of(reader, node);
    if (text_equal(key, "min_time"))
        thresholds->least_seconds =
            read_amount(reader, node, key, quantity_parse_seconds, "500ms or 2s");
    else if (text_equal(key, "spills"))
        thresholds->spill_bytes =
            read_amount(reader, node, key, quantity_parse_bytes, "0, 64 or 1KiB");
    else
        *(text_equal(key, "time")         ? &thresholds->time_share
          : text_equal(key, "total_time") ? &thresholds->total_time_share
          : text_equal(key, "registers")  ? &thresholds->register_share
          : text_equal(key, "size")       ? &thresholds->size_share
                                          : &thresholds->memory_share) =
            read_amount(reader, node, key, parse_percent, "10%");
}

static const char *read_version(struct config_reader *reader, const struct node *node)
{
    const char *text = read_text(reader, node, "toolkit");
    const char *version =
        text_ends(text_lower(text), ".x") ? text_copy_n(text, strlen(text) - 2) : text;
    if (!*version || version[strspn(version, "0123456789.")] || *version == '.' ||
        text_ends(version, ".") || text_contains(version, ".."))
        refuse(
            reader, node,
            text_format("'%.60s' is no toolkit version; write it like 13, 13.0 or 13.0.88", text));
    return version;
}

bool config_parse_memory(const char *text, double *limit)
{
    enum { LEAST_LIMIT = 1 << 20 };
    const char *word = text_lower(text);
    *limit = text_equal(word, "auto") ? CONFIG_MEMORY_AUTO : 0;
    double bytes;
    if (text_among(word, "auto off no false 0"))
        return true;
    /* "16" is meant as gigabytes, and as bytes it would make the build serial. */
    if (!quantity_parse_bytes(text, &bytes) || bytes < LEAST_LIMIT)
        return false;
    *limit = bytes;
    return true;
}

static struct setting read_memory(struct config_reader *reader, const struct node *node)
{
    read_amount(reader, node, "memory", config_parse_memory, CONFIG_MEMORY_EXAMPLES);
    return (struct setting){reader->error ? NULL : read_text(reader, node, "memory"),
                            origin_of(reader, node)};
}

static void read_setting(struct config_reader *reader, const char *key, const struct node *node,
                         void *into)
{
    struct config *config = into;
    const char *origin = origin_of(reader, node);
    if (text_equal(key, "profile"))
        config->profile = (struct setting){read_word(reader, node, key, "release debug"), origin};
    else if (text_equal(key, "toolkit"))
        config->toolkit = (struct setting){read_version(reader, node), origin};
    else if (text_equal(key, "fail_on"))
        config->fail_on =
            (struct setting){read_word(reader, node, "severity", CONFIG_SEVERITIES), origin};
    else if (text_equal(key, "memory"))
        config->memory = read_memory(reader, node);
    else if (text_equal(key, "architectures"))
        read_list(reader, node, &config->architectures, read_architecture);
    else if (text_equal(key, "regressions"))
        read_map(reader, node, "time min_time total_time memory registers spills size",
                 &config->regressions, read_threshold);
    else if (text_equal(key, "flags"))
        read_map(reader, node, "forbidden required", config, read_flag_rule);
    else
        read_each(reader, node, config, text_equal(key, "budgets") ? read_budget : read_exemption);
}

static const char *const severities[] = {[SEVERITY_NOTE] = "note",
                                         [SEVERITY_WARNING] = "warning",
                                         [SEVERITY_ERROR] = "error",
                                         [SEVERITY_NEVER] = "never"};
const struct names severity_names = NAMES_OF(severities, SEVERITY_NEVER);

struct config config_defaults(void)
{
    return (struct config){.fail_on = {"warning", NULL},
                           .regressions = {.time_share = 0.1,
                                           .least_seconds = 0.2,
                                           .memory_share = 0.25,
                                           .total_time_share = UNKNOWN,
                                           .register_share = UNKNOWN,
                                           .size_share = UNKNOWN}};
}

const char *config_read(struct config *config, const char *path, const struct strings *ids)
{
    struct config_reader reader = {.path = path_canonical(path), .ids = ids, .config = config};
    /* A file that lies outside the project speaks of the project all the same. */
    const char *root = path_find_upward(path_cwd(), ".git");
    reader.base = text_equal(path_base(path), CONFIG_FILE) ? path_folder(reader.path)
                                                           : text_or(root, path_cwd());
    const struct node *tree = tree_read(path_shown(reader.path), &reader.error);
    if (tree)
        read_map(&reader, tree,
                 "profile toolkit architectures flags budgets regressions ignore fail_on memory",
                 config, read_setting);
    strings_add(&config->files, reader.path);
    return reader.error;
}

static const char *own_file(void)
{
    const char *folder = text_from_env("XDG_CONFIG_HOME"), *home = text_from_env("HOME");
    if (!text_starts(folder, "/"))
        folder = home ? path_join(home, ".config") : NULL;
    return folder ? path_join(folder, "nvcc-trace/config.yaml") : NULL;
}

const char *config_load(struct config *config, const struct strings *ids)
{
    *config = config_defaults();
    const char *named = text_from_env("NVCC_TRACE_CONFIG");
    if (named)
        return config_read(config, named, ids);
    const char *error = file_exists(own_file()) ? config_read(config, own_file(), ids) : NULL;
    const char *folder = path_find_upward(path_cwd(), CONFIG_FILE);
    if (error || folder)
        return error ? error : config_read(config, path_join(folder, CONFIG_FILE), ids);
    folder = path_find_upward(path_cwd(), ".nvcc-trace.yml");
    return folder ? text_format("%s/.nvcc-trace.yml would be ignored; rename it to " CONFIG_FILE,
                                folder)
                  : NULL;
}
