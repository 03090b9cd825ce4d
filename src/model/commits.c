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

static void *read_parents(struct history *history, const void *id)
{
    static const struct field column[] = {FIELD(struct commit, parents), {0}};
    struct commit commit = {0};
    db_select_one(history->db, sql_parents, column, VALUES(named("commit", as_text(id))), &commit);
    struct strings *parents = ARENA_NEW(struct strings);
    *parents = strings_split(commit.parents, " ");
    return parents;
}

struct strings commits_parents(struct history *history, const char *commit)
{
    const struct strings *parents =
        history_once(history, read_parents, hash_text(0, commit), commit);
    return *parents;
}

int64_t commits_between(struct history *history, const char *earlier, const char *later)
{
    enum { MOST = 5000 };
    for (int64_t count = 0; earlier && later && count < MOST; count++) {
        if (text_equal(earlier, later))
            return count;
        struct strings parents = commits_parents(history, later);
        later = parents.count ? parents.items[0] : NULL;
    }
    return UNKNOWN;
}
