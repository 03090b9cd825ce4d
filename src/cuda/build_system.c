#include "cuda/build_system.h"

#include "base/list.h"
#include "base/text.h"
#include "shims/programs.h"

#include <fnmatch.h>

const struct build_system_traits build_systems[SYSTEM_COUNT] = {
    [SYSTEM_MAKE] = {.programs = "make gmake", .changes_folder = true},
    [SYSTEM_NINJA] = {.programs = "ninja* samu", .changes_folder = true},
    [SYSTEM_CMAKE] =
        {.programs = "cmake",
         .object_folder = "CMakeFiles/",
         .settings_file = "CMakeCache.txt",
         .source_label = "\nCMAKE_HOME_DIRECTORY:INTERNAL=",
         .tests =
             "*/CMakeTmp/* */CMakeScratch/* */CompilerId* */cmTC_* */_CMakeLTOTest* *__cmake_*"},
    [SYSTEM_MESON] = {.programs = "meson",
                      .changes_folder = true,
                      .tests = "*/meson-private/*",
                      .settings_file = "meson-info/meson-info.json",
                      .source_label = "\"source\": \""},
    [SYSTEM_SCONS] = {.programs = "scons", .changes_folder = true, .tests = "*/.sconf_temp/*"},
    [SYSTEM_AUTOTOOLS] =
        {.settings_file = "config.status",
         .source_label = "\nsrcdir='",
         .tests =
             "*/conftest.dir/* */cg?????[[:alnum:]]/dummy* ?(*/)?(lib)conftest*([0-9])?(.*([!/]))"},
};

enum build_system build_system_run_by(const char *program)
{
    for (enum build_system system = 0; system < SYSTEM_COUNT; system++)
        if (build_systems[system].programs &&
            text_among(program_name(program), build_systems[system].programs))
            return system;
    return SYSTEM_UNKNOWN;
}

enum build_system build_system_of_output(const char *output)
{
    for (enum build_system system = 0; system < SYSTEM_COUNT; system++)
        if (build_systems[system].object_folder &&
            text_contains(output, build_systems[system].object_folder))
            return system;
    return SYSTEM_UNKNOWN;
}

bool build_system_tests_with(const char *path)
{
    for (enum build_system system = 0; system < SYSTEM_COUNT; system++) {
        struct strings patterns = strings_split(build_systems[system].tests, " ");
        FOR_EACH (pattern, &patterns)
            if (fnmatch(*pattern, path, FNM_EXTMATCH) == 0)
                return true;
    }
    return false;
}
