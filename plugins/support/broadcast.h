/* Which operands of an elementwise operator broadcast. */
#ifndef PLUGINS_SUPPORT_BROADCAST_H
#define PLUGINS_SUPPORT_BROADCAST_H

#include <onnxpare/plugin.h>

/* Whether this input has a say in the result's shape. A Clip's bounds and a PRelu's slope do not.
 */
static inline bool shapes_result(const pare_node *node, size_t input)
{
    return input == 0 || !pare_node_is(node, "Clip|PRelu");
}

#endif
