/* Shape rules: what each operator's outputs provably look like. */
#ifndef PLUGINS_OPS_SHAPES_SHAPES_H
#define PLUGINS_OPS_SHAPES_SHAPES_H

#include <onnxpare/plugin.h>

pare_status add_shape_rules(pare_registry *r);

#endif
