/* The matrix goes in squares whose rows fill one vector register.
 *
 * Interleaving two halves of a square moves the highest bit of each element's index to the lowest
 * place. Doing so once for each bit of the row's number swaps it with that of the column. The loops
 * have fixed counts, so compilers turn them into the shuffles of any processor.
 */
#include "weights/flip.h"

#include "ir/tensor.h"

#include <string.h>

enum { VECTOR_BYTES = 16, CACHE_LINE_BYTES = 64, MAX_FETCH_BYTES = 1024 };

/* Only where `width` is a constant do the loops below have fixed counts. */
#define SPECIALIZED static inline __attribute__((always_inline))

SPECIALIZED void interleave(const char *restrict square, char *restrict mixed, size_t width)
{
    size_t side = VECTOR_BYTES / width;
    const char *second_half = square + side / 2 * VECTOR_BYTES;
#pragma GCC unroll 8
    for (size_t row = 0; row < side / 2; row++) {
        for (size_t i = 0; i < side; i++) {
            size_t place = row * VECTOR_BYTES + i * width;
            memcpy(mixed + 2 * place, square + place, width);
            memcpy(mixed + 2 * place + width, second_half + place, width);
        }
    }
}

SPECIALIZED void flip_square(struct plane plane, const char *source, char *target, size_t width)
{
    size_t side = VECTOR_BYTES / width;
    char even[VECTOR_BYTES * VECTOR_BYTES];
    char odd[VECTOR_BYTES * VECTOR_BYTES];
#pragma GCC unroll 16
    for (size_t row = 0; row < side; row++)
        memcpy(even + row * VECTOR_BYTES, source + row * plane.source_stride, VECTOR_BYTES);

    interleave(even, odd, width);
    interleave(odd, even, width);
    if (side >= 8)
        interleave(even, odd, width);
    if (side == 16)
        interleave(odd, even, width);

    const char *flipped = side == 8 ? odd : even;
#pragma GCC unroll 16
    for (size_t row = 0; row < side; row++)
        memcpy(target + row * plane.target_stride, flipped + row * VECTOR_BYTES, VECTOR_BYTES);
}

/* Copies one by one the elements from row `top` and column `left` on. */
SPECIALIZED void flip_elements(struct plane plane, size_t top, size_t left, const char *source,
                               char *target, size_t width)
{
    for (size_t column = left; column < plane.columns; column++)
        for (size_t row = top; row < plane.rows; row++)
            memcpy(target + column * plane.target_stride + row * width,
                   source + row * plane.source_stride + column * width, width);
}

/* The target's rows lie too far apart for the processor to see which comes next. */
SPECIALIZED void fetch_rows(const char *target, size_t stride, size_t count, size_t bytes)
{
    for (size_t row = 0; row < count; row++) {
        for (size_t place = 0; place < bytes; place += CACHE_LINE_BYTES)
            __builtin_prefetch(target + row * stride + place, 1);
        __builtin_prefetch(target + row * stride + bytes - 1, 1);
    }
}

SPECIALIZED void flip_squares(struct plane plane, const char *source, char *target, size_t width)
{
    size_t side = VECTOR_BYTES / width;
    size_t rows = plane.rows - plane.rows % side;
    size_t columns = plane.columns - plane.columns % side;
    for (size_t column = 0; column < columns; column += side) {
        size_t ahead = column + 2 * side;
        if (ahead < columns && rows > 0)
            fetch_rows(target + ahead * plane.target_stride, plane.target_stride, side,
                       smaller_size(rows * width, MAX_FETCH_BYTES));
        for (size_t row = 0; row < rows; row += side)
            flip_square(plane, source + row * plane.source_stride + column * width,
                        target + column * plane.target_stride + row * width, width);
    }

    flip_elements(plane, rows, 0, source, target, width);
    plane.rows = rows;
    flip_elements(plane, 0, columns, source, target, width);
}

void flip_plane(struct plane plane, const char *source, char *target, size_t width)
{
    if (width == 1)
        flip_squares(plane, source, target, 1);
    else if (width == 2)
        flip_squares(plane, source, target, 2);
    else if (width == 4)
        flip_squares(plane, source, target, 4);
    else if (width == 8)
        flip_elements(plane, 0, 0, source, target, 8);
    else
        flip_elements(plane, 0, 0, source, target, width);
}
