#include "store/sets.h"

#include "base/arena.h"
#include "cuda/includes.h"
#include "cuda/options.h"
#include "store/fields.h"
#include "store/headers.h"
#include "store/keys.h"
#include "store/sets.sql.h"

static const struct set_table {
    const char *name, *insert;
    const struct field *fields;
    size_t item_size;
    const char *text_column; /* where the first field goes, if the string table holds it */
} set_tables[] = {
    [SET_FLAG] = {"flag", sql_insert_flag, flag_fields, sizeof(struct flag), NULL},
    [SET_COMPONENT] = {"component", sql_insert_component, component_fields,
                       sizeof(struct component), NULL},
    [SET_INPUT] = {"input", sql_insert_input, input_fields, sizeof(struct object), "path_id"},
    [SET_KERNEL] = {"kernel", sql_insert_kernel, kernel_fields, sizeof(struct kernel), "name_id"},
    [SET_SIZE] = {"size", sql_insert_size, size_fields, sizeof(struct size), NULL},
    [SET_FUNCTION] = {"function", sql_insert_function, function_fields, sizeof(struct function),
                      "name_id"},
    [SET_CLUE] = {"clue", sql_insert_clue, clue_fields, sizeof(struct clue), NULL},
};

static const struct set_table header_set = {"header", NULL, header_fields, sizeof(struct header),
                                            "path_id"};

struct value sets_write_text(struct db *db, const char *text)
{
    struct value key = key_of_text(text);
    if (text)
        db_repeat(db, sql_insert_string, VALUES(named("id", key), named("text", as_text(text))));
    return key;
}

static struct value key_of_set(const struct set_table *table, const char *items, size_t count)
{
    uint64_t key = 0;
    for (size_t n = 0; n < count; n++) {
        struct arena_mark mark = arena_mark();
        struct values cells = db_parameters(table->fields, items + n * table->item_size, NO_VALUES);
        for (size_t i = 0; i < cells.count; i++)
            key = key_with_cell(key, cells.items[i]);
        arena_release(mark);
    }
    return as_hash(key);
}

static bool is_stored(struct db *db, const char *table, struct value key)
{
    return db_value(db, text_format("SELECT 1 FROM %s WHERE set_id = :key LIMIT 1", table),
                    VALUES(named("key", key)))
        .integer;
}

static void write_row(struct db *db, const struct set_table *table, struct value key, size_t n,
                      const char *item)
{
    const char *first = db_parameters(table->fields, item, NO_VALUES).items[0].text;
    struct value derived = {0};
    if (table->text_column)
        derived = named(table->text_column, sets_write_text(db, first));
    else if (table == &set_tables[SET_FLAG])
        derived = named("effect", as_text(option_effect(first)));
    struct values more = VALUES(named("set_id", key), named("n", as_count((int64_t)n)), derived);
    db_repeat(db, table->insert, db_parameters(table->fields, item, more));
}

struct value sets_write(struct db *db, enum set_kind kind, const void *items, size_t count)
{
    const struct set_table *table = &set_tables[kind];
    struct value key = key_of_set(table, items, count);
    if (!count || is_stored(db, table->name, key))
        return key;
    /* A set can have a hundred thousand rows, so each gives its memory back. */
    for (size_t n = 0; n < count; n++) {
        struct arena_mark mark = arena_mark();
        write_row(db, table, key, n, (const char *)items + n * table->item_size);
        arena_release(mark);
    }
    return key;
}

struct value sets_write_flags(struct db *db, const struct flag_list *flags)
{
    struct flag_list shared = {0};
    FOR_EACH (flag, flags)
        if (!(flag->traits & OPTION_PER_FILE))
            *LIST_ADD(&shared) = *flag;
    return SETS_WRITE(db, SET_FLAG, &shared);
}

struct value sets_write_headers(struct db *db, const struct header_list *headers)
{
    struct value key = key_of_set(&header_set, (const char *)headers->items, headers->count);
    header_lists_write(db, key, headers);
    return key;
}

/* A set's key is the hash of its rows, which shows whether all are there. Sets of format 1 have
 * keys of another hash, so for those the rows' numbers must do. */
static void drop_incomplete(struct db *db, const struct set_table *table)
{
    struct strings cells = {0};
    const char *first = table->fields[0].name;
    if (table->text_column)
        first = text_format("(SELECT text FROM string WHERE id = %s)", table->text_column);
    strings_add(&cells, first);
    for (const struct field *field = table->fields + 1; field->name; field++)
        strings_add(&cells, field->name);
    bool may_be_old = table->text_column && table != &set_tables[SET_FUNCTION];
    const char *old_sets = text_format(
        "SELECT %s_set FROM unit JOIN call ON id = call_id WHERE format = 1", table->name);
    db_run(db,
           text_format(
               "DELETE FROM %s WHERE set_id IN (SELECT set_id FROM %s GROUP BY set_id HAVING "
               "set_key(%s) != set_id AND (count(%s) != max(n) + 1 OR (set_id IN (%s)) IS NOT 1))",
               table->name, table->name, strings_join(&cells, ", "), first,
               may_be_old ? old_sets : ""));
}

void sets_drop_incomplete_headers(struct db *db, int format)
{
    keys_add_functions(db);
    if (format == 1)
        db_run(db, sql_drop_headers_with_gaps);
    else if (format == 2)
        drop_incomplete(db, &header_set);
}

void sets_drop_incomplete(struct db *db)
{
    header_lists_drop_incomplete(db);
    keys_add_functions(db);
    for (size_t i = 0; i < COUNT_OF(set_tables); i++)
        drop_incomplete(db, &set_tables[i]);
    db_run(db, sql_forget_missing_sets);
}
