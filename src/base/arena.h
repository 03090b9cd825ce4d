/* The process is short-lived, so all memory comes from one arena and nothing is freed. */
#pragma once

#include <stddef.h>

/* Zeroed memory that lives until exit. Aborts when there is none. */
void *arena_alloc(size_t size) __attribute__((returns_nonnull));
