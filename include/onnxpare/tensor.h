/* Tensors: immutable data that may be in memory, on disk, or computed when it is read.
 *
 * Elements lie in row-major order, as in ONNX's `raw_data`. A range of a type narrower than a
 * byte must start on a byte. A read that fails returns false and also sticks to the model, so
 * no later commit succeeds.
 *
 * A new tensor lives until the callback that made it returns, and for as long as a constant,
 * an attribute or a lazy tensor holds it. Constructors give NULL on failure, and take NULL
 * for a source; so do the functions that a tensor is then passed to.
 */
#ifndef ONNXPARE_TENSOR_H
#define ONNXPARE_TENSOR_H

#include <onnxpare/dtype.h>

PARE_BEGIN_DECLS

PARE_API pare_dtype pare_tensor_dtype(const pare_tensor *tensor);
PARE_API int pare_tensor_rank(const pare_tensor *tensor);
PARE_API const int64_t *pare_tensor_dims(const pare_tensor *tensor);
PARE_API size_t pare_tensor_count(const pare_tensor *tensor);
PARE_API size_t pare_tensor_bytes(const pare_tensor *tensor);

/* Copies elements [first, first + count). Any thread may read. A few large ranges are much faster
 * than many small ones. Strings and unknown types give false, which does not stick. */
PARE_API bool pare_tensor_read(const pare_tensor *tensor, size_t first, size_t count, void *out);
/* The same, converted as by pare_convert. False also where that is. */
PARE_API bool pare_tensor_read_as(const pare_tensor *tensor, size_t first, size_t count,
                                  pare_dtype dtype, void *out);
/* All elements in memory, until the callback returns. Read a large weight by range instead. */
PARE_API const void *pare_tensor_data(pare_match *m, const pare_tensor *tensor);
/* An element of a string tensor. It may hold NULs and need not end in one. */
PARE_API const char *pare_tensor_string(const pare_tensor *tensor, size_t index, size_t *length);

/* True when the tensor is ordinary, not empty, and all its elements have the same bits.
 * `number` gets that element. Reading stops at the first difference. */
PARE_API bool pare_tensor_is_uniform(const pare_tensor *tensor, double *number);
/* Equal in type, dims and bits, so 0.0 is not -0.0. Reading stops at the first difference. */
PARE_API bool pare_tensors_equal(const pare_tensor *a, const pare_tensor *b);
/* A hash of the type, the dims and at most the first `bytes` bytes. */
PARE_API uint64_t pare_tensor_hash(const pare_tensor *tensor, size_t bytes);

/* A tensor in memory. The caller fills `*data`, which starts as zeros, before any other use.
 * One of strings must be empty, and the dims other than 0 multiply to at most SIZE_MAX / 128. */
PARE_API const pare_tensor *pare_tensor_new(pare_match *m, pare_dtype dtype, int rank,
                                            const int64_t *dims, void **data);
/* A tensor of `dtype` from elements of type `from`, converted as by pare_convert. */
PARE_API const pare_tensor *pare_tensor_from(pare_match *m, pare_dtype dtype, int rank,
                                             const int64_t *dims, pare_dtype from,
                                             const void *elements);

/* Writes elements [first, first + count) of a lazy tensor to `out`, reading only `sources` and
 * `context`. It may run on any thread, on several at once, long after the pass has ended. */
typedef bool pare_fill_fn(const pare_tensor *const *sources, const void *context, size_t first,
                          size_t count, void *out);

/* A tensor that is computed when it is read or written; a small one is computed at once.
 * The list of sources and the `context_size` bytes at `context` are copied. */
PARE_API const pare_tensor *pare_tensor_lazy(pare_match *m, pare_dtype dtype, int rank,
                                             const int64_t *dims, pare_fill_fn *fill,
                                             const pare_tensor *const *sources, size_t source_count,
                                             const void *context, size_t context_size);

/* Ready-made lazy tensors. */

/* The same elements under other dims. */
PARE_API const pare_tensor *pare_tensor_reshape(pare_match *m, const pare_tensor *source, int rank,
                                                const int64_t *dims);
/* Axis i of the result is axis perm[i] of the source, whose elements fill whole bytes. */
PARE_API const pare_tensor *pare_tensor_transpose(pare_match *m, const pare_tensor *source,
                                                  const int64_t *perm);
/* Joins tensors that differ only along `axis`, which is not negative. */
PARE_API const pare_tensor *pare_tensor_concat(pare_match *m, const pare_tensor *const *sources,
                                               size_t count, int axis);
/* Converts as pare_convert does. From a float to an integer, check the range first. */
PARE_API const pare_tensor *pare_tensor_cast(pare_match *m, const pare_tensor *source,
                                             pare_dtype dtype);
/* Multiplies element i of a float tensor by factors[i / stride % count]. */
PARE_API const pare_tensor *pare_tensor_scale(pare_match *m, const pare_tensor *source,
                                              const double *factors, size_t count, size_t stride);
/* Whether those products are finite, and lose less to underflow than the largest loses to rounding.
 * Ask before pare_tensor_scale: when it computes them, it is too late to reject. */
PARE_API bool pare_tensor_can_scale(const pare_tensor *source, const double *factors, size_t count,
                                    size_t stride);

PARE_END_DECLS

#endif
