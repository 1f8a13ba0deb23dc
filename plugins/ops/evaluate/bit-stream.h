/* Codes of any width that are packed into bytes, from the low bits up. */
#ifndef PLUGINS_OPS_EVALUATE_BIT_STREAM_H
#define PLUGINS_OPS_EVALUATE_BIT_STREAM_H

#include <stddef.h>
#include <stdint.h>

/* For codes of up to 8 bits. */
static inline unsigned read_code(const unsigned char *bytes, size_t index, size_t bits)
{
    size_t start = index * bits;
    unsigned window = bytes[start / 8];
    if (start % 8 + bits > 8)
        window |= (unsigned)bytes[start / 8 + 1] << 8;
    return (window >> start % 8) % (1U << bits);
}

/* The code must fit in its bits, and the bytes must start as zeros. */
static inline void write_code(unsigned char *bytes, size_t index, size_t bits, uint64_t code)
{
    for (size_t place = index * bits; code != 0; place += 8 - place % 8) {
        bytes[place / 8] |= (unsigned char)(code << place % 8);
        code >>= 8 - place % 8;
    }
}

#endif
