/* The .npy parser: an array that it accepts lies inside the file. */
#include "fuzz.h"
#include "support/arguments/npy.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct npy npy;
    if (npy_parse(bytes, size, &npy))
        return 0;

    require(npy.element_size * 8 == pare_dtype_bits(npy.dtype), "the type has its size", NULL);
    require(npy.count <= size / npy.element_size, "the elements fit in the file", NULL);
    void *elements = malloc(npy.count * npy.element_size);
    npy_copy(&npy, elements);
    free(elements);
    return 0;
}
