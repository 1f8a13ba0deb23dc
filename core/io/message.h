/* Small services for unpacked protobuf-c messages. */
#ifndef CORE_IO_MESSAGE_H
#define CORE_IO_MESSAGE_H

#include "base/arena.h"
#include "io/onnx.pb-c.h"

/* A shallow copy of `origin`, or an empty message when that is NULL. NULL without memory. */
void *message_start(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                    const void *origin);

/* The message lives in the arena. NULL for bytes that are none, or without memory. */
void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *descriptor,
                     const uint8_t *bytes, size_t size);

typedef Onnx__TensorProto *tensor_map_fn(Onnx__TensorProto *tensor, void *data);
/* A deep copy in which each tensor is what `map` makes of it. NULL when that was, or without
 * memory. It serves the parts of a model that are carried along without being understood. */
void *message_map_tensors(struct arena *arena, const void *message, tensor_map_fn *map, void *data);

/* The text is not copied. */
ProtobufCBinaryData bytes_of_text(const char *text);
bool bytes_are(ProtobufCBinaryData bytes, const char *text);

/* What to write for `text` where the origin had `before`: an empty one is left out, or not, as
 * it was there. */
char *text_for(const char *text, char *before);

/* A string that the file left out is NULL. */
static inline const char *text_or_empty(const char *text)
{
    return text ? text : "";
}

#endif
