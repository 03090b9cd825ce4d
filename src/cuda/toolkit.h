/* The parts of a CUDA toolkit, and their versions. NULL stands for "cannot be told". */
#pragma once

#include "base/list.h"

/* Asks nvcc, ptxas, nvlink or a host compiler. Like "13.0.88", "gcc 12.2.0" or "clang 14.0.6". */
const char *toolkit_ask_version(const char *program);
/* The version of the cicc that wrote a PTX file. */
const char *toolkit_ptx_version(const char *path);
/* Like "13.0", for the folder that holds cuda_runtime.h. */
const char *toolkit_headers_version(const char *folder);
/* Like "13.0", for a libcudart.so or libcudart_static.a. */
const char *toolkit_runtime_version(const char *library);
/* The value of a variable of nvcc.profile, such as TOP or LIBRARIES, as `nvcc` works it out. */
const char *toolkit_ask_setting(const char *nvcc, const char *name);
/* "13.0" for "13.0.88". */
const char *toolkit_release(const char *version);
/* Orders dotted versions by their numbers. */
int toolkit_compare_versions(const char *a, const char *b);
