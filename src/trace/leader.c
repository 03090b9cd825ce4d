#include "trace/leader.h"

#include "base/clock.h"
#include "shims/programs.h"
#include "trace/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { HOUR = 3600, DAY = 24 * HOUR };
bool leader_build_goes_on(const struct build_signs *build)
{
    struct proc leader;
    enum proc_state state = proc_find(build->leader, &leader);
    double silent_s = clock_unix() - build->last_record_at;
    if (!build->leader || state == PROC_ENDED)
        return false;
    /* The processes of another machine or container cannot be seen, so only silence tells. */
    if (state == PROC_OUT_OF_SIGHT)
        return build->open_runs ? silent_s < DAY : !build->runs && silent_s < HOUR;
    if (build->open_runs || program_role(leader.name) == PROGRAM_BUILD_TOOL)
        return true;
    /* A shell or a script leads the calls that it makes itself. A shell outlives its builds, and
     * the one that started this command is not building now. */
    return silent_s < DAY && !proc_is_above_us(leader.pid);
}
