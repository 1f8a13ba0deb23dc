#include "io/wire.h"

#include "ir/ir.h"

#include <inttypes.h>
#include <string.h>

/* protobuf-c takes no longer tag or length. */
enum { MAX_PREFIX_BYTES = 5 };

size_t varint_decode(const uint8_t *bytes, size_t size, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < size && i < MAX_VARINT_BYTES; i++) {
        *number |= (uint64_t)(bytes[i] & 0x7F) << (7 * i);
        if (bytes[i] < 0x80)
            return i + 1;
    }
    return 0;
}

/* At most a window of bytes, which last until the next call. */
static const uint8_t *peek(struct wire *wire, uint64_t offset, size_t size)
{
    if (offset < wire->window_start || offset + size > wire->window_start + wire->window_size) {
        uint64_t left = wire->input->size - offset;
        wire->window_start = offset;
        wire->window_size = left < WIRE_WINDOW ? (size_t)left : WIRE_WINDOW;
        if (!input_read(wire->input, offset, wire->window_size, wire->window))
            return NULL;
    }
    return wire->window + (offset - wire->window_start);
}

bool wire_read(struct wire *wire, uint64_t offset, size_t size, void *out)
{
    if (size > WIRE_WINDOW)
        return input_read(wire->input, offset, size, out);
    const uint8_t *bytes = peek(wire, offset, size);
    if (bytes)
        memcpy(out, bytes, size);
    return bytes != NULL;
}

bool wire_refuse(const struct wire *wire, uint64_t offset)
{
    model_fail(wire->input->model,
               "this is not an ONNX model, or it is damaged at byte %" PRIu64
               "; export or download it again",
               offset);
    return false;
}

/* A field that runs past the end of its message. For the outermost, that is the file's. */
static bool refuse_overrun(const struct wire *wire, uint64_t start, uint64_t end)
{
    if (end < wire->input->size)
        return wire_refuse(wire, start);
    model_fail(wire->input->model,
               "the file is truncated, or it is not an ONNX model: its %" PRIu64
               " bytes end in the middle of a field; export or download it again",
               end);
    return false;
}

bool wire_next(struct wire *wire, uint64_t start, uint64_t end, struct wire_field *field)
{
    size_t size = MAX_PREFIX_BYTES + MAX_VARINT_BYTES;
    if (end - start < size)
        size = (size_t)(end - start);
    const uint8_t *bytes = peek(wire, start, size);
    if (!bytes)
        return false;

    uint64_t tag;
    size_t tag_size = varint_decode(bytes, size, &tag);
    if (tag_size == 0)
        return refuse_overrun(wire, start, end);
    if (tag_size > MAX_PREFIX_BYTES || tag > UINT32_MAX || tag >> 3 == 0)
        return wire_refuse(wire, start);
    *field = (struct wire_field){(uint32_t)(tag >> 3), tag & 7, start, start + tag_size, 0};

    uint64_t number;
    size_t number_size = varint_decode(bytes + tag_size, size - tag_size, &number);
    uint64_t value_size;
    switch (field->type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        value_size = number_size > 0 ? number_size : UINT64_MAX;
        break;
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        field->value_start += number_size;
        value_size = number_size > 0 ? number : UINT64_MAX;
        break;
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        value_size = 4;
        break;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        value_size = 8;
        break;
    default:
        return wire_refuse(wire, start);
    }

    if (value_size > end - field->value_start)
        return refuse_overrun(wire, start, end);
    field->end = field->value_start + value_size;
    return true;
}
