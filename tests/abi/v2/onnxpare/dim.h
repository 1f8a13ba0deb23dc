/* Dims: integer expressions over sizes that are only known when the model runs.
 *
 * A dim is a constant, an expression such as `past + seq`, or unknown. It is passed by value,
 * and lives as long as its model. Every symbol is a size, from 0 to PARE_MAX_SIZE. An unknown dim
 * equals nothing, not even itself; arithmetic that overflows or grows too large gives one.
 */
#ifndef ONNXPARE_DIM_H
#define ONNXPARE_DIM_H

#include <onnxpare/base.h>

/* No axis is taken to be longer: 2^48 elements fill the address space of a 64-bit machine. */
#define PARE_MAX_SIZE (INT64_C(1) << 48)

PARE_BEGIN_DECLS

/* The members are private. A dim that is all zeros is unknown. */
typedef struct pare_dim {
    const struct pare_expression *private_expression;
    int64_t private_number;
} pare_dim;

PARE_API pare_dim pare_dim_of(int64_t number);
PARE_API pare_dim pare_dim_unknown(void);
/* The symbol that a `dim_param` of this name stands for. */
PARE_API pare_dim pare_dim_named(pare_model *model, const char *name);

PARE_API pare_dim pare_dim_add(pare_dim a, pare_dim b);
PARE_API pare_dim pare_dim_sub(pare_dim a, pare_dim b);
PARE_API pare_dim pare_dim_mul(pare_dim a, pare_dim b);
/* The divisions describe runs in which `b` is not zero. */
PARE_API pare_dim pare_dim_floor_div(pare_dim a, pare_dim b);
PARE_API pare_dim pare_dim_ceil_div(pare_dim a, pare_dim b);
/* Rounds toward zero, as ONNX's integer Div does. */
PARE_API pare_dim pare_dim_trunc_div(pare_dim a, pare_dim b);
/* The remainder of the floor division: it has the sign of `b`. */
PARE_API pare_dim pare_dim_mod(pare_dim a, pare_dim b);
PARE_API pare_dim pare_dim_min(pare_dim a, pare_dim b);
PARE_API pare_dim pare_dim_max(pare_dim a, pare_dim b);
/* The size that `a` and `b` broadcast to. It is no maximum: 0 with 1 gives 0. */
PARE_API pare_dim pare_dim_broadcast(pare_dim a, pare_dim b);
PARE_API pare_dim pare_dim_product(const pare_dim *dims, size_t count);

/* True for a constant or an expression. */
PARE_API bool pare_dim_is_known(pare_dim dim);
/* True for a constant, which goes to `number` unless that is NULL. */
PARE_API bool pare_dim_is_constant(pare_dim dim, int64_t *number);
/* True for just this constant. */
PARE_API bool pare_dim_is(pare_dim dim, int64_t number);
/* True when both are known and have one normal form. Such dims have equal hashes. */
PARE_API bool pare_dim_same(pare_dim a, pare_dim b);
PARE_API uint64_t pare_dim_hash(pare_dim dim);

/* PARE_YES and PARE_NO hold for all sizes. */
PARE_API pare_truth pare_dim_equal(pare_dim a, pare_dim b);
PARE_API pare_truth pare_dim_less(pare_dim a, pare_dim b);
PARE_API pare_truth pare_dim_at_most(pare_dim a, pare_dim b);
/* Whether the dim provably lies in [low, high] as long as no symbol exceeds `largest_size`. */
PARE_API bool pare_dim_stays_within(pare_dim dim, int64_t largest_size, int64_t low, int64_t high);

/* The name of a dim that is one named symbol; else NULL. */
PARE_API const char *pare_dim_name(pare_dim dim);
/* Writes text such as "past + seq", which is the same on every run. False, with "?" written,
 * when the dim is unknown, holds a symbol that has no name, or does not fit. */
PARE_API bool pare_dim_format(pare_dim dim, char *text, size_t size);

PARE_END_DECLS

#endif
