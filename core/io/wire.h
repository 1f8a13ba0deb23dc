/* Reading the protobuf wire format from a file, a field at a time. */
#ifndef CORE_IO_WIRE_H
#define CORE_IO_WIRE_H

#include "io/input.h"

#include <protobuf-c/protobuf-c.h>

enum { WIRE_WINDOW = 16 << 10, MAX_VARINT_BYTES = 10 };

/* Set `input`, and leave the rest as zeros. */
struct wire {
    const struct input *input;
    uint64_t window_start;
    size_t window_size;
    uint8_t window[WIRE_WINDOW];
};

/* Places in the file. The value of a field with a length starts after that length. */
struct wire_field {
    uint32_t number;
    ProtobufCWireType type;
    uint64_t start;
    uint64_t value_start;
    uint64_t end;
};

/* False from these has made the model fail. */

/* Finds the field at `start`, in a message that ends at `end`. */
bool wire_next(struct wire *wire, uint64_t start, uint64_t end, struct wire_field *field);
bool wire_read(struct wire *wire, uint64_t offset, size_t size, void *out);
/* Says that the bytes at this place are not those of a model. */
bool wire_refuse(const struct wire *wire, uint64_t offset);

/* Decodes a varint and returns its length; 0 when it does not end within `size` bytes or ten. */
size_t varint_decode(const uint8_t *bytes, size_t size, uint64_t *number);

#endif
