/* Finding and loading ONNX Runtime. It is never linked, as its symbols are versioned by release. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_LIBRARY_H
#define PLUGINS_ONNXRUNTIME_CHECK_LIBRARY_H

#include "onnxruntime/check/api.h"
#include "support/arguments/problem.h"

#include <limits.h>

/* `file` may be NULL, to look in the usual places. The library stays loaded for good. */
bool library_load(const char *file, struct api *api, const char **version, struct problem *problem);
/* What to call a library for dlopen, which does not look in the current folder by itself. */
const char *library_path(const char *file, char path[PATH_MAX]);

#endif
