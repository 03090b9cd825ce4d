#include "trace/unseen.h"

#include "store/recall.h"
#include "trace/build.h"
#include "trace/leader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LEFT_OVER "left-over"

enum { MOST_NOTES = 1024, NAMED = 3 };

static const char *const reasons[UNSEEN_REASONS] = {
    [UNSEEN_CLEARED] = "started without LD_PRELOAD",
    [UNSEEN_REFUSES] = "cannot load the probe, for another word size, libc or sanitizer",
    [UNSEEN_ELSEWHERE] = "handed to a container, another user or another machine",
    [UNSEEN_SANDBOX] =
        "in a sandbox, or under a user, that cannot reach nvcc-trace or its database",
    [UNSEEN_NO_START] = "where nvcc-trace cannot start",
};

struct unseen_watch unseen_watch(void)
{
    struct unseen_watch watch;
    const char *run = proc_name(proc_read(getpid()));
    setenv(ENV_RUN_PROCESS, run ? run : "", true);
    for (enum unseen_kind kind = 0; kind < UNSEEN_KINDS; kind++)
        watch.sockets[kind] = run ? notes_open_receiver(run, kind) : -1;
    return watch;
}

void unseen_note_first(const char *program, const struct strings *argv, bool refuses_probe)
{
    if (refuses_probe || notes_program_hands_on(program))
        notes_send(-1, getenv(ENV_RUN_PROCESS), refuses_probe ? UNSEEN_REFUSES : UNSEEN_ELSEWHERE,
                   program, (char *const *)argv->items);
}

/* Any process on the machine can send a note, so only a plain name is repeated. */
static const char *program_of(const struct note *note)
{
    char *name = text_copy_n(note->program, strnlen(note->program, sizeof note->program));
    for (char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("+-._ ", *letter))
            *letter = '?';
    return name;
}

static void describe_notes(int socket, struct strings *parts)
{
    struct strings programs[UNSEEN_REASONS] = {0};
    struct note note;
    for (int i = 0; i < MOST_NOTES && read(socket, &note, sizeof note) == sizeof note; i++)
        if (note.reason < UNSEEN_REASONS)
            strings_add_once(&programs[note.reason], program_of(&note));
    for (size_t i = 0; i < UNSEEN_REASONS; i++)
        if (programs[i].count)
            strings_add(parts,
                        text_format("%s (%s)", strings_sample(&programs[i], NAMED), reasons[i]));
}

void unseen_collect(const struct unseen_watch *watch, struct db *db, struct record *record)
{
    struct strings parts = {0}, messages = {0};
    describe_notes(watch->sockets[UNSEEN_COMPILER], &parts);
    /* Other programs seldom compile, so they are suspected only if nothing else did. */
    if (!parts.count && !recall_run_has_work(db, record))
        describe_notes(watch->sockets[UNSEEN_OTHER], &parts);
    for (enum unseen_kind kind = 0; kind < UNSEEN_KINDS; kind++)
        close(watch->sockets[kind]);
    if (parts.count)
        strings_add(&messages,
                    text_format("run could not see compiles by %s. Run nvcc-trace in there, with "
                                "NVCC_TRACE_DB in a folder that both sides can write",
                                strings_join(&parts, ", or by ")));
    struct strings builds = recall_builds_with_problem(db, record, LEFT_OVER);
    if (builds.count)
        strings_add(&messages,
                    text_format("run could not see the compiles that a daemon from an earlier run "
                                "made meanwhile; they are in build %s. Start the daemon anew in "
                                "each run",
                                strings_sample(&builds, NAMED)));
    if (messages.count)
        *LIST_ADD(&record->problems) =
            (struct problem){"unseen", strings_join(&messages, ". Also, ")};
}

void unseen_mark_left_over(struct problem_list *problems)
{
    if (build_run_has_ended())
        *LIST_ADD(problems) = (struct problem){
            LEFT_OVER, "the caller was left running by a run that had ended before this call"};
}
