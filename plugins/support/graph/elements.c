#include "support/graph/elements.h"

enum { CHUNK = 1024 };

pare_truth any_element(const pare_tensor *tensor, bool (*test)(double number))
{
    double chunk[CHUNK];
    size_t count = pare_tensor_count(tensor);
    for (size_t first = 0; first < count; first += CHUNK) {
        size_t length = count - first < CHUNK ? count - first : CHUNK;
        if (!pare_tensor_read_as(tensor, first, length, PARE_DOUBLE, chunk))
            return PARE_MAYBE;
        for (size_t i = 0; i < length; i++) {
            if (test(chunk[i]))
                return PARE_YES;
        }
    }
    return PARE_NO;
}
