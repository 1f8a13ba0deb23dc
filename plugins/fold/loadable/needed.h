/* The values whose believed shapes ONNX Runtime needs in order to run the model.
 *
 * It gives the stack of a Loop that runs no iteration the shape that it has inferred for one item.
 * And it runs no Scan unless it has inferred a rank for each output of the body. Unless the body
 * stores those, nothing that goes into them may be hidden.
 */
#ifndef PLUGINS_FOLD_LOADABLE_NEEDED_H
#define PLUGINS_FOLD_LOADABLE_NEEDED_H

#include "support/graph/map.h"

/* A set of values, of the main graph and of functions. */
struct map find_needed_shapes(pare_match *m);

#endif
