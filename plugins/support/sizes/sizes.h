/* Sizes: a walk through a model that remembers where each symbolic size can be read.
 *
 * Exports give unrelated inputs the same dim names. So a size is only ever offered from a value
 * that depends on no input which the asking value does not depend on.
 */
#ifndef PLUGINS_SUPPORT_SIZES_SIZES_H
#define PLUGINS_SUPPORT_SIZES_SIZES_H

#include <onnxpare/plugin.h>

enum { MAX_CANDIDATES = 32 };

struct sizes;

/* The elements of a value, all known, and not all constant. */
struct size_list {
    int count;
    pare_dim items[PARE_MAX_CONTENTS];
};

struct candidates {
    size_t count;
    pare_value *items[MAX_CANDIDATES]; /* earlier ones first */
};

/* May rewrite the root, whose one output holds `wanted`. */
typedef void sizes_visit_fn(pare_match *m, const struct sizes *sizes,
                            const struct size_list *wanted);
/* Visits each node that computes a list of sizes, in every graph, in order. */
pare_status sizes_walk(pare_match *m, sizes_visit_fn *visit);

/* These offer what the root may read in place of its inputs. */

bool sizes_may_read(const struct sizes *sizes, const pare_value *value);
/* Values of any type and shape with just these elements. */
struct candidates sizes_equal_to(const struct sizes *sizes, const pare_dim *items, int count);
/* Inputs, and values that a Shape reads, that have an axis of this size. A Shape of any other
 * value could stand in the way of a fusion. */
struct candidates sizes_tensors_with(const struct sizes *sizes, pare_dim size);
/* The latest values that hold one size. */
struct candidates sizes_singles(const struct sizes *sizes);

#endif
