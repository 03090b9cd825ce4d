/* Which steps of one nvcc call wait for which, as seen under --threads. */
#include "advise/model.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static long number_of(const struct piece *piece)
{
    const char *digits = strchr(piece->arch, '_');
    return digits ? strtol(digits + 1, NULL, 10) : 0;
}

/* The cicc for the same architecture, or else the newest that is not newer. */
static const struct piece *cicc_for(const struct piece *first, const struct piece *ptxas)
{
    const struct piece *best = NULL;
    for (const struct piece *piece = first; piece < ptxas; piece++) {
        if (piece->phase != PHASE_CICC || piece->unit != ptxas->unit ||
            number_of(piece) > number_of(ptxas))
            continue;
        if (text_equal(strchr(piece->arch, '_'), strchr(ptxas->arch, '_')))
            return piece;
        best = !best || number_of(piece) > number_of(best) ? piece : best;
    }
    return best;
}

static bool waits_for(const struct piece *first, const struct piece *later,
                      const struct piece *earlier)
{
    if (earlier->unit == UNKNOWN || later->unit == UNKNOWN)
        return true;
    bool same_unit = later->unit == earlier->unit;
    switch (later->phase) {
    case PHASE_PREPROCESS:
        return same_unit && earlier->phase > PHASE_PTXAS && earlier->phase != PHASE_OTHER;
    case PHASE_CUDAFE:
        return same_unit && !*earlier->arch;
    case PHASE_CICC:
        return same_unit &&
               (earlier->phase == PHASE_CUDAFE ||
                (earlier->phase == PHASE_PREPROCESS && text_equal(earlier->arch, later->arch)));
    case PHASE_PTXAS:
        return earlier == cicc_for(first, later);
    case PHASE_NVLINK:
        return earlier->phase != PHASE_NVLINK;
    default:
        return same_unit || later->phase == PHASE_LINK;
    }
}

void pieces_connect(struct model *model, const struct task *task)
{
    struct piece *first = model->pieces.items + task->first;
    for (size_t later = 1; later < task->count; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            if (waits_for(first, &first[later], &first[earlier])) {
                *LIST_ADD(&first[earlier].next) = later;
                first[later].needs++;
            }
}
