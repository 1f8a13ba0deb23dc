/* NumPy's .npy format, versions 1 to 3, for arrays of numbers and booleans. */
#ifndef PLUGINS_SUPPORT_ARGUMENTS_NPY_H
#define PLUGINS_SUPPORT_ARGUMENTS_NPY_H

#include "support/arguments/problem.h"

#include <onnxpare/dtype.h>
#include <onnxpare/options.h>

struct npy {
    pare_dtype dtype;
    int rank;
    int64_t dims[PARE_MAX_RANK];
    size_t count;
    size_t element_size;
    bool is_big_endian;
    bool is_column_major;
    const unsigned char *data; /* points into the parsed bytes */
};

/* Returns NULL, or what is wrong with the bytes. */
const char *npy_parse(const void *bytes, size_t size, struct npy *npy);
/* Reads and parses a file, which the host program may have given in memory. Returns its bytes,
 * which the caller frees; or NULL. */
void *npy_load(const pare_options *options, const char *path, struct npy *npy,
               struct problem *problem);
/* Writes the `count` elements in row-major order, little-endian. */
void npy_copy(const struct npy *npy, void *out);

#endif
