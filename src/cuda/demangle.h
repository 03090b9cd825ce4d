/* Readable names for kernels. Without libstdc++ on the machine, names stay as they are. */
#pragma once

/* Without the return type and the parameters: "sgemm<128, float>". */
const char *demangle_short(const char *symbol);
/* The same for all instantiations of a template: "sgemm<...>". */
const char *demangle_family(const char *short_name);
/* Without its namespaces, for a narrow column. */
const char *demangle_brief(const char *short_name);
