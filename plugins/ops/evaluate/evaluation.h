/* What evaluators share: one node's evaluation, its limits, and ways to read and make tensors.
 *
 * An evaluator takes its output's shape from inference, but trusts it for no read. A function
 * that gives NULL or false has recorded why, so its caller just returns.
 */
#ifndef PLUGINS_OPS_EVALUATE_EVALUATION_H
#define PLUGINS_OPS_EVALUATE_EVALUATION_H

#include "ops/evaluate/chunks.h"
#include "ops/evaluate/extent.h"

enum {
    /* Limits for one node. A step is about one element's arithmetic. */
    WORK_LIMIT = 1 << 28,
    MEMORY_LIMIT = 64 << 20
};

struct evaluation {
    pare_match *m;
    const pare_node *node;
    int variant; /* from the evaluator's row */

    const pare_tensor *x; /* the first input */
    struct extent input;  /* its shape */

    pare_dtype dtype;    /* of the first output */
    struct extent shape; /* its shape */
    size_t count;        /* its elements; 0 only for a Split, or with `own_shape` */

    const pare_tensor **results; /* the evaluator sets all but the first */
    size_t budget;
    double steps;
    double memory;
    const char *reason;
};

/* Returns the first output. */
typedef const pare_tensor *evaluator_fn(struct evaluation *e);

/* A table of evaluators ends with a row that has no names. */
struct evaluator {
    const char *names;
    size_t inputs; /* how many must be there; at least 1 */
    evaluator_fn *evaluate;
    int variant;    /* tells apart the operators that share a function */
    bool own_shape; /* the function calls declare_output, since the data decide the shape */
};

extern const struct evaluator binary_evaluators[];
extern const struct evaluator cast_evaluators[];
extern const struct evaluator generator_evaluators[];
extern const struct evaluator indexing_evaluators[];
extern const struct evaluator lane_evaluators[];
extern const struct evaluator loss_evaluators[];
extern const struct evaluator movement_evaluators[];
extern const struct evaluator normalization_evaluators[];
extern const struct evaluator packing_evaluators[];
extern const struct evaluator product_evaluators[];
extern const struct evaluator reduction_evaluators[];
extern const struct evaluator resize_evaluators[];
extern const struct evaluator rotation_evaluators[];
extern const struct evaluator sampling_evaluators[];
extern const struct evaluator signal_evaluators[];
extern const struct evaluator unary_evaluators[];
extern const struct evaluator unique_evaluators[];
extern const struct evaluator window_evaluators[];

/* Both return NULL, which is also false. */
void *refuse(struct evaluation *e, const char *reason);
void *refuse_malformed(struct evaluation *e);

/* Limits. */

/* Takes an output of this type and shape out of the budget. */
bool afford(struct evaluation *e, pare_dtype dtype, const struct extent *shape);
/* The same for the first output, which it describes in `e`. */
bool declare_output(struct evaluation *e, pare_dtype dtype, const struct extent *shape);
bool spend(struct evaluation *e, double steps);
/* Zeroed memory that lasts for this evaluation. */
void *reserve(struct evaluation *e, size_t count, size_t size);

/* Operands. */

/* NULL for an input that is left out. */
const pare_tensor *input_tensor(const struct evaluation *e, size_t index);
bool has_output(const struct evaluation *e, size_t index);
bool attribute_is(const struct evaluation *e, const char *name, const char *text);
/* The operand "axis", as an axis of the first input. */
bool read_axis(struct evaluation *e, int *axis);
/* The operand "axes" of a tensor of this rank; the first `absent` axes when it is left out.
 * Returns their number, or -1. */
int read_axes(struct evaluation *e, int rank, int absent, int64_t axes[PARE_MAX_RANK]);
/* Whether the first output has the first input's type and shape, as it should. */
bool keeps_shape(struct evaluation *e);

/* Whole tensors in memory. The caller may change them. These take NULL. */

void *load_as(struct evaluation *e, const pare_tensor *tensor, pare_dtype dtype);
number *load_numbers(struct evaluation *e, const pare_tensor *tensor);
/* A float tensor with no infinity or NaN, on which runtimes disagree. */
double *load_finite(struct evaluation *e, const pare_tensor *tensor);

/* Results. */

/* Output `index`, from wide elements, in its inferred type and shape; NULL when left out. */
const pare_tensor *store_output(struct evaluation *e, size_t index, pare_dtype wide,
                                const void *elements, size_t count);
/* The first output, from `e->count` elements of type `wide`. */
const pare_tensor *store(struct evaluation *e, pare_dtype wide, const void *elements);

/* How to compute each element from those at its place in the sources. */
struct recipe {
    chunk_fn *compute;
    const pare_tensor *const *sources;
    size_t source_count;
    const void *context; /* is copied */
    size_t context_size;
    bool may_be_undefined; /* `compute` fails for some elements, so all must be tried first */
};

/* The first output, which is lazy where that is cheap. */
const pare_tensor *derive(struct evaluation *e, const struct recipe *recipe);

#endif
