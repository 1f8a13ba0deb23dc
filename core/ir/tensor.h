/* What the core needs of tensors beyond the public API: making them, and their lifetime. */
#ifndef CORE_IR_TENSOR_H
#define CORE_IR_TENSOR_H

#include <onnxpare/tensor.h>

struct byte_string {
    const char *bytes;
    size_t length;
};

/* Each has one reference, which the caller holds. NULL means that the model has failed. */
const pare_tensor *tensor_from_bytes(pare_model *model, pare_dtype dtype, int rank,
                                     const int64_t *dims, const void *bytes);
/* The strings are not copied: they must live as long as the model. */
const pare_tensor *tensor_from_strings(pare_model *model, int rank, const int64_t *dims,
                                       const struct byte_string *strings);

/* The last release frees the data early; the model frees whatever is left. Both take NULL. */
void tensor_retain(const pare_tensor *tensor);
void tensor_release(const pare_tensor *tensor);
void tensor_free_all(pare_model *model);

#endif
