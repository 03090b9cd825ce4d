/* Writes a document in one of the formats. Whatever its texts hold, they stay text. */
#pragma once

#include "base/document.h"

#include <stdio.h>

void render_text(const struct document *document, FILE *out);
void render_json(const struct document *document, FILE *out);
/* The main table alone. */
void render_csv(const struct document *document, FILE *out);
void render_markdown(const struct document *document, FILE *out);
/* These two hold the findings alone: as workflow commands, and as SARIF 2.1.0. */
void render_github(const struct document *document, FILE *out);
void render_sarif(const struct document *document, FILE *out);
