/* How Pack and Unpack lay small codes into words. */
#ifndef PLUGINS_OPS_SHAPES_PACKING_H
#define PLUGINS_OPS_SHAPES_PACKING_H

#include <onnxpare/plugin.h>

/* Each group of codes is one number, of which they are the digits. */
struct packing {
    int64_t radix;
    int64_t group_size;
    int64_t group_bits;
};

/* False when the node's attributes describe none. */
bool packing_of(const pare_node *node, struct packing *packing);

#endif
