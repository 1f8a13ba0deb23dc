/* Shapes that a rule reads and builds. Whatever is missing or out of range is unknown, so that
 * rules need few checks of their own. */
#ifndef PLUGINS_OPS_SHAPES_SHAPE_H
#define PLUGINS_OPS_SHAPES_SHAPE_H

#include <onnxpare/plugin.h>

struct shape {
    int rank; /* or PARE_UNKNOWN, which no change undoes */
    pare_dim dims[PARE_MAX_RANK];
};

/* All its dims are unknown. */
struct shape shape_of_rank(int64_t rank);
struct shape shape_of_type(const pare_type *type);
struct shape shape_of_input(const pare_node *node, size_t input);
/* The elements of an operand that is a list. When only its length is known, so is the rank. */
struct shape shape_of_operand(const pare_node *node, const char *name);

/* A negative axis counts from the end. */
pare_dim shape_at(const struct shape *shape, int64_t axis);
void shape_set(struct shape *shape, int64_t axis, pare_dim dim);
void shape_insert(struct shape *shape, int64_t axis, pare_dim dim);
void shape_remove(struct shape *shape, int64_t axis);
void shape_push(struct shape *shape, pare_dim dim);
/* Appends the axes [first, end) of `other`. */
void shape_append(struct shape *shape, const struct shape *other, int64_t first, int64_t end);
/* The product of the axes [first, end). */
pare_dim shape_product(const struct shape *shape, int64_t first, int64_t end);
/* Turns unknown dims into the symbols of the first output, so that other outputs share them. */
void shape_name_unknowns(const pare_inference *c, struct shape *shape);
/* Broadcasts `shape` with `other`, or reports the contradiction. */
pare_status shape_broadcast(pare_inference *c, struct shape *shape, const struct shape *other);

/* The more telling of two dims that are equal whenever the node runs. */
pare_dim better_dim(pare_dim a, pare_dim b);
bool dims_conflict(pare_dim a, pare_dim b);
/* What holds of a value that has one type or the other. */
const pare_type *either_type(pare_model *model, const pare_type *a, const pare_type *b);

pare_dtype dtype_of_input(const pare_node *node, size_t input);
pare_dtype dtype_of_attribute(const pare_node *node, const char *name, pare_dtype fallback);
pare_dim dim_of_input(const pare_node *node, size_t input, int64_t axis);
/* The only element of an integer operand. */
pare_dim dim_of_operand(const pare_node *node, const char *name);
pare_dim dim_of_attribute(const pare_node *node, const char *name);
/* Element `index` of a list of ints; `fallback` when it has none. */
int64_t listed_int(const pare_node *node, const char *name, int index, int64_t fallback);

/* Reports an input that has another rank, unless either is unknown. */
pare_status check_rank(pare_inference *c, const pare_node *node, size_t input, int rank);
/* Reports an entry of the operand `axes` that a tensor of this rank lacks. */
pare_status check_axes(pare_inference *c, const pare_node *node, int rank);
/* Makes `*axis` count from the front, or reports that the shape lacks it. An unknown rank
 * leaves it as it is. */
pare_status resolve_axis(pare_inference *c, const struct shape *shape, int64_t *axis);
/* Reads the operand `axes`, for a tensor of this rank; when it is absent, they are the first
 * `usual` axes. Gives their number, or PARE_UNKNOWN unless they are known and valid. */
int resolve_axes(const pare_node *node, int rank, int usual, int64_t axes[PARE_MAX_RANK]);

/* A negative size is a contradiction. */
pare_status infer_shape(pare_inference *c, size_t output, pare_dtype dtype,
                        const struct shape *shape);
/* The first output has this shape, and the element type of the first input. */
pare_status infer_result(pare_inference *c, const pare_node *node, const struct shape *shape);

#endif
