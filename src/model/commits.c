#include "model/commits.h"

#include "base/arena.h"
#include "store/record.h"

static const char sql_parents[] = "SELECT parents FROM git_commit WHERE id = :commit";
static const char sql_find[] =
    "SELECT id FROM (SELECT id FROM git_commit UNION SELECT git_commit FROM build)"
    " WHERE length(:name) >= 7 AND substr(id, 1, length(:name)) = lower(:name)";

const char *commits_find(struct history *history, const char *name)
{
    struct strings found = db_texts(history->db, sql_find, VALUES(named("name", as_text(name))));
    return found.count == 1 ? found.items[0] : NULL;
}

static void *read_parents(struct history *history, const void *about)
{
    static const struct field column[] = {FIELD(struct commit, parents), {0}};
    struct commit commit = *(const struct commit *)about;
    if (!commit.parents)
        db_select_one(history->db, sql_parents, column, VALUES(named("commit", as_text(commit.id))),
                      &commit);
    struct strings *parents = ARENA_NEW(struct strings);
    *parents = strings_split(commit.parents, " ");
    return parents;
}

void commits_set_parents(struct history *history, const char *commit, const char *parents)
{
    history_once(history, read_parents, hash_text(0, commit), &(struct commit){commit, parents});
}

struct strings commits_parents(struct history *history, const char *commit)
{
    const struct strings *parents =
        history_once(history, read_parents, hash_text(0, commit), &(struct commit){commit, NULL});
    return *parents;
}
