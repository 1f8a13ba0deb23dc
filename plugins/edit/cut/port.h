/* The tensors at which a model is cut, read from items of the form NAME[:dtype]. */
#ifndef PLUGINS_EDIT_CUT_PORT_H
#define PLUGINS_EDIT_CUT_PORT_H

#include "support/arguments/problem.h"

#include <onnxpare/plugin.h>

struct port {
    pare_value *value;
    const pare_type *type;  /* what the file will say of the port */
    pare_dtype inner_dtype; /* what the graph computes with */
};

bool port_read(const pare_graph *graph, const char *item, struct port *port,
               struct problem *problem);
bool port_needs_cast(const struct port *port);

#endif
