/* Sizes that a tensor can have. A model may claim larger ones, also for a value that is empty. */
#ifndef PLUGINS_SUPPORT_GRAPH_MODERATE_H
#define PLUGINS_SUPPORT_GRAPH_MODERATE_H

#include <onnxpare/plugin.h>

/* Whether no product of some of the dims can overflow, so that pare_tensor_new takes them. */
bool dims_are_moderate(int rank, const int64_t *dims);

#endif
