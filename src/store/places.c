#include "store/places.h"

#include <pwd.h>

#include "base/path.h"
#include "base/text.h"

#include <unistd.h>

const char *store_state_folder(void)
{
    const char *state = text_from_env("XDG_STATE_HOME"), *home = text_from_env("HOME");
    if (text_starts(state, "/"))
        return path_join(state, "nvcc-trace");
    const struct passwd *user = home ? NULL : getpwuid(geteuid());
    home = user ? user->pw_dir : home;
    return path_join(text_or(home, "/"), ".local/state/nvcc-trace");
}

const char *store_usual_path(void)
{
    return path_join(store_state_folder(), "trace.db");
}

const char *store_default_path(void)
{
    const char *path = text_from_env("NVCC_TRACE_DB");
    return path_join(path_cwd(), path ? path : store_usual_path());
}

const char *store_private_folder(const char *temporaries)
{
    return path_join(temporaries, text_format("nvcc-trace-%u", (unsigned)geteuid()));
}
