/* Types of values. They are immutable and interned, so equal types are one pointer.
 * NULL is the type of which nothing is known; every function here takes it. */
#ifndef ONNXPARE_TYPE_H
#define ONNXPARE_TYPE_H

#include <onnxpare/dim.h>
#include <onnxpare/dtype.h>

PARE_BEGIN_DECLS

typedef enum pare_kind {
    PARE_KIND_UNKNOWN = 0,
    PARE_KIND_TENSOR = 1,
    PARE_KIND_SEQUENCE = 2,
    PARE_KIND_MAP = 3,
    PARE_KIND_OPTIONAL = 4,
    PARE_KIND_SPARSE_TENSOR = 5
} pare_kind;

/* `rank` may be PARE_UNKNOWN. With NULL for `dims`, all of them are unknown. */
PARE_API const pare_type *pare_tensor_type(pare_model *model, pare_dtype dtype, int rank,
                                           const pare_dim *dims);
/* A known dim of `element` is that of every element. */
PARE_API const pare_type *pare_sequence_type(pare_model *model, const pare_type *element);
PARE_API const pare_type *pare_optional_type(pare_model *model, const pare_type *element);
PARE_API const pare_type *pare_map_type(pare_model *model, pare_dtype key,
                                        const pare_type *element);

PARE_API pare_kind pare_type_kind(const pare_type *type);
/* The element type of a tensor, or the key type of a map. */
PARE_API pare_dtype pare_type_dtype(const pare_type *type);
PARE_API int pare_type_rank(const pare_type *type);
PARE_API const pare_dim *pare_type_dims(const pare_type *type);
/* What a sequence, an optional or a map holds. */
PARE_API const pare_type *pare_type_element(const pare_type *type);

PARE_END_DECLS

#endif
