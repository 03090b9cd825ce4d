#include "advise/listing.h"

#include "advise/recipes.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/quantity.h"

#include <math.h>

/* The advice that can be followed together, and what the build would then take. */

struct combination {
    struct strings ids;
    struct estimate estimate;
    bool is_measured; /* Each part was measured, or comes from replays alone. */
};

/* A change that adds less than this to the others is not worth its price. */
static const double least_gain = 0.01;

/* Each step keeps the share of its time that each change leaves it. */
static void apply(struct schedule *combined, const struct schedule *before,
                  const struct advice *advice)
{
    for (size_t i = 0; i < before->steps.count; i++)
        if (before->steps.items[i].seconds > 0)
            combined->steps.items[i].seconds *=
                advice->after.steps.items[i].seconds / before->steps.items[i].seconds;
    for (size_t i = 0; i < before->tasks.count; i++)
        if (advice->after.tasks.items[i].rank != before->tasks.items[i].rank)
            combined->tasks.items[i].rank = advice->after.tasks.items[i].rank;
}

static bool is_candidate(const struct advice *advice, enum advice_group last_group)
{
    return !advice->why_dropped && !advice->stands_alone && advice->group <= last_group;
}

/* Two such changes can each remove the step that the other one keeps. */
static bool is_replaced(const struct advisor *advisor, const struct advice *advice,
                        enum advice_group last_group)
{
    FOR_EACH (other, &advisor->advice)
        if (is_candidate(other, last_group) && text_equal(other->replaces, advice->id))
            return true;
    return false;
}

/* Of the advice in this group and the ones before it. */
static struct combination combine_advice(const struct advisor *advisor,
                                         enum advice_group last_group)
{
    struct combination best = {.estimate = advisor->now, .is_measured = true};
    struct schedule combined = *advisor->schedule;
    struct resources setup = advisor->setup;
    FOR_EACH (advice, &advisor->advice) {
        if (!is_candidate(advice, last_group) || is_replaced(advisor, advice, last_group))
            continue;
        struct schedule with = schedule_copy(&combined);
        apply(&with, advisor->schedule, advice);
        struct estimate estimate = simulate(&with, advice->setup.jobs ? advice->setup : setup);
        if (!advice->is_needed &&
            best.estimate.wall_s - estimate.wall_s < least_gain * advisor->now.wall_s)
            continue;
        combined = with;
        setup = advice->setup.jobs ? advice->setup : setup;
        best.estimate = estimate;
        best.is_measured &= advice->is_measured || advice->is_replayed;
        strings_add(&best.ids, advice->id);
    }
    return best;
}

static const struct {
    const char *name, *heading, *together;
} groups[] = {
    {"same-code", "The same machine code, sooner:", "With the same machine code"},
    {"other-code", "With other machine code, which you should time:", "With other machine code"},
    {"development", "For development builds:", "As a development build"},
};

static const char *patch_name(const struct advisor *advisor, const struct advice *advice)
{
    size_t number = 1;
    for (const struct advice *other = advisor->advice.items; other < advice; other++)
        number += !other->why_dropped && text_equal(other->id, advice->id);
    return !advice->edits.count ? NULL
           : number > 1         ? text_format("%s-%zu.patch", advice->id, number)
                                : text_format("%s.patch", advice->id);
}

static bool uses_cmake(const struct advisor *advisor)
{
    return advisor->schedule->compiles.count &&
           recipes_target_of(schedule_unit(advisor->schedule, 0));
}

static bool is_for_this_build(const struct advisor *advisor, const struct advice_file *file)
{
    return !text_among(path_suffix(file->name), uses_cmake(advisor) ? ".mk" : ".cmake") &&
           !(uses_cmake(advisor) && text_equal(file->name, "unity.txt"));
}

static bool write_into(const char *folder, const char *name, const char *text)
{
    return (file_is_folder(folder) || folder_claim(folder)) &&
           file_write(path_join(folder, name), text);
}

const char *listing_write_files(const struct advisor *advisor, const char *folder)
{
    FOR_EACH (advice, &advisor->advice) {
        const char *patch = advice->why_dropped ? NULL : patch_name(advisor, advice);
        if (patch && !write_into(folder, patch,
                                 overlay_patch(&advice->edits, advisor->schedule->build->root)))
            return path_join(folder, patch);
        FOR_EACH (file, &advice->written)
            if (!advice->why_dropped && is_for_this_build(advisor, file) &&
                !write_into(folder, file->name, file->text))
                return path_join(folder, file->name);
    }
    return NULL;
}

static const char *basis_of(const struct advice *advice)
{
    return advice->is_measured ? "measured" : advice->is_replayed ? "replayed" : "a guess";
}

static void add_row(struct table *table, const struct advisor *advisor, const struct advice *advice,
                    const char *patch)
{
    double saving_s = advisor->now.wall_s - advice->estimate.wall_s;
    struct value none = {0};
    table_add(table,
              VALUES(as_text(advice->id), as_text(advice->title), as_change(saving_s),
                     as_change(saving_s / advisor->now.wall_s), as_real(advice->estimate.wall_s),
                     as_count((int64_t)advice->estimate.peak_bytes), as_text(advice->evidence),
                     as_text(advice->make), as_text(advice->cmake), as_text(advice->price),
                     as_text(json_array(&advice->files)), as_count(advice->is_needed),
                     as_count(advice->is_measured), as_text(groups[advice->group].name),
                     as_change(advisor->now.cpu_s - advice->estimate.cpu_s),
                     as_text(advice->measurement),
                     advice->is_measured ? as_count(advice->identical) : none,
                     advice->is_measured ? as_real(advice->cpu_share) : none,
                     advice->is_measured ? as_real(advice->memory_share) : none,
                     advice->is_measured ? as_real(advice->size_share) : none, as_text(patch)));
}

static void add_item(struct table *items, const struct advisor *advisor,
                     const struct advice *advice, size_t number, const char *patch)
{
    double saving_s = advisor->now.wall_s - advice->estimate.wall_s;
    const char *change = uses_cmake(advisor) ? advice->cmake : advice->make;
    table_add(
        items,
        VALUES(as_text(text_format("%zu. %s %s%s (%s, %s): %s", number,
                                   saving_s > 0 ? "Save about" : "Stay in memory, for about",
                                   quantity_seconds(fabs(saving_s)), saving_s > 0 ? "" : " more",
                                   quantity_percent(fabs(saving_s / advisor->now.wall_s)),
                                   basis_of(advice), advice->title)),
               as_text(advice->evidence), as_text(advice->measurement),
               as_text(patch ? text_format("%s; or git apply %s", change, text_shell_word(patch))
                             : change),
               as_text(advice->price)));
}

static void list_dropped(struct document *document, const struct advisor *advisor)
{
    struct table *dropped = table_new("id title reason");
    FOR_EACH (advice, &advisor->advice)
        if (advice->why_dropped) {
            table_add(dropped, VALUES(as_text(advice->id), as_text(advice->title),
                                      as_text(advice->why_dropped)));
            document_say(document, "Dropped: %s; %s.", advice->title, advice->why_dropped);
        }
    document_add_table(document, "dropped", dropped, NULL);
}

static void say_where_files_are(struct document *document, const struct advisor *advisor,
                                const char *folder)
{
    bool has_files = false;
    FOR_EACH (advice, &advisor->advice)
        FOR_EACH (file, &advice->written)
            has_files |=
                !advice->why_dropped &&
                (text_contains(uses_cmake(advisor) ? advice->cmake : advice->make, file->name) ||
                 text_contains(advice->evidence, file->name));
    if (has_files && folder)
        document_say(document, "The files that these name are in %s.", path_shown(folder));
    else if (has_files)
        document_say(document, "--output FOLDER writes the files that these name.");
}

void listing_report(struct document *document, const struct advisor *advisor, const char *folder)
{
    struct table *table =
        table_new("id title saving_s saving_share wall_s peak_bytes evidence make cmake price "
                  "files is_needed measured group "
                  "cpu_saving_s measurement identical cpu_share memory_share size_share patch");
    document_add_table(document, "advice", table, NULL);
    for (enum advice_group group = SAME_CODE; group <= FOR_DEVELOPMENT; group++) {
        struct table *items = table_new("heading why tried change price");
        FOR_EACH (advice, &advisor->advice) {
            const char *patch = folder && patch_name(advisor, advice)
                                    ? path_join(folder, patch_name(advisor, advice))
                                    : NULL;
            if (advice->why_dropped || advice->group != group)
                continue;
            add_row(table, advisor, advice, patch);
            add_item(items, advisor, advice, table->rows.count, patch);
        }
        if (items->rows.count)
            document_add_heading(document, groups[group].heading);
        document_add_items(document, items);
    }
    if (!table->rows.count)
        document_say(document, "No change was found that would save 3%% of that.");
    say_where_files_are(document, advisor, folder);
    list_dropped(document, advisor);
}

void listing_report_combinations(struct document *document, const struct advisor *advisor)
{
    struct table *table = table_new("group ids wall_s saving_s saving_share measured");
    size_t before = 0;
    for (enum advice_group group = SAME_CODE; group <= FOR_DEVELOPMENT; group++) {
        struct combination best = combine_advice(advisor, group);
        double saving_s = advisor->now.wall_s - best.estimate.wall_s;
        if (!best.ids.count ||
            (table->rows.count && best.ids.count == before &&
             best.estimate.wall_s == table_number(table, table->rows.count - 1, "wall_s")))
            continue;
        before = best.ids.count;
        table_add(table,
                  VALUES(as_text(groups[group].name), as_text(strings_join(&best.ids, " ")),
                         as_real(best.estimate.wall_s), as_change(saving_s),
                         as_change(saving_s / advisor->now.wall_s), as_count(best.is_measured)));
        document_lead(document, "%s: about %s in place of %s (%+.0f%%%s), with %s.",
                      groups[group].together, quantity_seconds(best.estimate.wall_s),
                      quantity_seconds(advisor->now.wall_s), -100 * saving_s / advisor->now.wall_s,
                      best.is_measured ? "" : ", partly a guess", strings_join(&best.ids, ", "));
    }
    document_add_table(document, "combinations", table, NULL);
}
