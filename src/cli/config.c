#include "base/path.h"
#include "base/quantity.h"
#include "cli/reader.h"
#include "config/starter.yaml.h"
#include "trace/guard.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int write_starter(struct reader *reader)
{
    FILE *file = fopen(CONFIG_FILE, "wx");
    if (!file && errno == EEXIST)
        cli_fail(CONFIG_FILE " exists already, and was left as it is");
    if (!file || fputs(starter_yaml, file) < 0 || fclose(file) != 0)
        cli_fail("cannot write " CONFIG_FILE ": %s", strerror(errno));
    struct table *written = table_of(VALUES(named("path", as_text(path_absolute(CONFIG_FILE)))));
    document_say(&reader->document, "Wrote " CONFIG_FILE ". Uncomment the rules that you want.");
    document_add_object(&reader->document, "written", written);
    reader->document.main_table = written;
    reader_finish(reader);
    return EXIT_SUCCESS;
}

static void add(struct table *table, const char *key, const char *value, const char *origin)
{
    table_add(table, VALUES(as_text(key), as_text(value), as_text(text_or(origin, "default"))));
}

static void add_list(struct table *table, const char *key, const struct list_setting *setting)
{
    add(table, key, setting->values.count ? strings_join(&setting->values, " ") : NULL,
        setting->origin);
}

static const char *describe_budget(const struct budget *budget)
{
    struct strings parts = {0};
    if (budget->path)
        strings_add(&parts, text_format("path %s", path_shown(budget->path)));
    if (budget->kernel)
        strings_add(&parts, text_format("kernel %s", budget->kernel));
    for (enum budget_kind kind = 0; kind < BUDGET_KINDS; kind++) {
        double limit = budget->limits[kind];
        if (limit < 0)
            continue;
        const char *shown = kind == BUDGET_TIME ? quantity_seconds(limit) : quantity_bytes(limit);
        if (kind == BUDGET_REGISTERS)
            shown = text_format("%.0f", limit);
        strings_add(&parts, text_format("%s %s", config_budget_key(kind), shown));
    }
    return strings_join(&parts, ", ");
}

static const char *share_if_set(const char *key, double share)
{
    return share >= 0 ? text_format(", %s %g%%", key, share * 100) : "";
}

static struct table *settings_of(const struct config *config)
{
    struct table *table = table_new("key value origin");
    add(table, "fail_on", config->fail_on.value, config->fail_on.origin);
    add(table, "profile", config->profile.value, config->profile.origin);
    add(table, "toolkit", config->toolkit.value, config->toolkit.origin);
    add_list(table, "architectures", &config->architectures);
    add_list(table, "flags.forbidden", &config->forbidden_flags);
    add_list(table, "flags.required", &config->required_flags);
    const struct thresholds *worse = &config->regressions;
    add(table, "regressions",
        text_format("time %g%%, min_time %s, memory %g%%, spills %s%s%s%s", worse->time_share * 100,
                    quantity_seconds(worse->least_seconds), worse->memory_share * 100,
                    quantity_bytes(worse->spill_bytes),
                    share_if_set("total_time", worse->total_time_share),
                    share_if_set("registers", worse->register_share),
                    share_if_set("size", worse->size_share)),
        worse->origin);
    const char *memory = text_from_env(ENV_MEMORY);
    add(table, "memory", text_or(memory, text_or(config->memory.value, "off")),
        memory ? ENV_MEMORY : config->memory.origin);
    FOR_EACH (budget, &config->budgets)
        add(table, "budgets", describe_budget(budget), budget->origin);
    FOR_EACH (rule, &config->ignore)
        add(table, "ignore",
            text_format("%s%s%s", text_or(rule->id, "every finding"), rule->path ? " in " : "",
                        rule->path ? path_shown(rule->path) : ""),
            rule->origin);
    return table;
}

static int config(const struct arguments *arguments)
{
    struct reader reader = reader_start(arguments, PLAIN_FORMATS);
    if (arguments_value(arguments, "--init", NULL))
        return write_starter(&reader);
    struct config loaded = reader_config(&reader, true);
    if (loaded.files.count)
        document_lead(&reader.document, "Read from %s", strings_join(&loaded.files, ", then "));
    else
        document_lead(&reader.document,
                      "No config was found; 'nvcc-trace config --init' writes a starter");
    struct table *settings = settings_of(&loaded);
    add(settings, "database", reader.path, text_from_env("NVCC_TRACE_DB") ? "NVCC_TRACE_DB" : NULL);
    document_add_table(&reader.document, "settings", settings, "key,value,origin=from");
    reader_finish(&reader);
    return EXIT_SUCCESS;
}

const struct cli_command command_config = {
    .name = "config",
    .summary = "Show the settings in force and where each came from",
    .example = "nvcc-trace config --init",
    .options = (const struct cli_option[]){{"--init", NULL,
                                            "write a commented " CONFIG_FILE " into this folder"},
                                           OPTION_FORMAT,
                                           {0}},
    .run = config,
};
