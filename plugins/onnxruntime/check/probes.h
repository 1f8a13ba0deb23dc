/* Further outputs for a model's file, which show the extremes of its inner tensors. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_PROBES_H
#define PLUGINS_ONNXRUNTIME_CHECK_PROBES_H

#include "support/arguments/problem.h"

#include <onnxpare/plugin.h>

/* Each tensor gets two outputs in a row: its lowest element and its highest. */
enum { OUTPUTS_PER_PROBE = 2, PROBE_NAME_SIZE = 48 };

struct probes {
    const pare_value **tensors; /* of the main graph */
    size_t count;
};

const char *probe_output_name(size_t output, char name[PROBE_NAME_SIZE]);
/* Adds the probes to the file that the tensors' model has just been saved to. */
bool probes_append(const struct probes *probes, const char *path, struct problem *problem);

#endif
