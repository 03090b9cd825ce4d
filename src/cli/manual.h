/* The man page: manual.man, with the commands filled in from their table. */
#pragma once

const char *manual_page(void);
