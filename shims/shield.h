/* What the shield and the experiments that preload it agree on. */
#pragma once

#define SHIELD_FILE "libnvcc-trace-shield.so"
/* The one folder that a shielded program writes to. */
#define ENV_SHIELD "NVCC_TRACE_SHIELD"
