/* Where the database and the other files of a user are kept. */
#pragma once

/* The user's own folder, which holds the default database. It may not exist. */
const char *store_state_folder(void);
/* NVCC_TRACE_DB or the default, as an absolute path. */
const char *store_default_path(void);
/* The user's private folder under `temporaries`. It may not exist. */
const char *store_private_folder(const char *temporaries);
/* The default, whatever NVCC_TRACE_DB says. */
const char *store_usual_path(void);
