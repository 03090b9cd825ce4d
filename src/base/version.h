/* The one place that names this release. The packaging scripts read it too. */
#pragma once

#define RELEASE_VERSION "0.3.0"
#define RELEASE_DATE "2026-12-31"
