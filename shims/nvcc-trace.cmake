# Traces every compile, device link, archive and link of a CMake project. Either configure with
#   -DCMAKE_PROJECT_INCLUDE=/path/to/nvcc-trace.cmake
# or include() this file before the project's targets. Without nvcc-trace it does nothing.
include_guard(GLOBAL)

# This file lies in a checkout's shims/, or in an installed tree's share/nvcc-trace/.
find_program(NVCC_TRACE nvcc-trace
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../build" "${CMAKE_CURRENT_LIST_DIR}/../../bin"
  NO_CMAKE_FIND_ROOT_PATH)
if(NOT NVCC_TRACE)
  message(STATUS "nvcc-trace was not found, so this build is not traced")
  return()
endif()

# These go in front of any launcher that the project has, such as ccache. Unlike the LAUNCHER
# variables, they reach device links and archives too.
foreach(rule RULE_LAUNCH_COMPILE RULE_LAUNCH_LINK)
  get_property(launcher GLOBAL PROPERTY ${rule})
  set_property(GLOBAL PROPERTY ${rule} "\"${NVCC_TRACE}\" -- ${launcher}")
endforeach()
