/* A question about each element of a constant, which may be too large to hold in memory. */
#ifndef PLUGINS_SUPPORT_GRAPH_ELEMENTS_H
#define PLUGINS_SUPPORT_GRAPH_ELEMENTS_H

#include <onnxpare/plugin.h>

/* Whether `test` is true of some element. PARE_MAYBE when they cannot be read as numbers. */
pare_truth any_element(const pare_tensor *tensor, bool (*test)(double number));

#endif
