/* From the IR to messages, ready to be packed.
 *
 * Each message starts as a copy of its origin, so whatever the IR does not hold is kept. A function
 * that gives NULL or false has run out of memory, or made the model fail.
 */
#ifndef CORE_IO_WRITE_H
#define CORE_IO_WRITE_H

#include "io/message.h"
#include "io/output.h"
#include "io/source.h"

/* Bytes that are produced only when they are written: a tensor's data, or a message. */
struct content {
    const pare_tensor *tensor;
    const struct payload *payload; /* when the data goes out as it came in */
    const ProtobufCMessage *message;
    uint64_t size;
    uint64_t offset; /* in the data file */
};

/* Messages, each as its bytes. Starts as zeros. */
struct packed_list {
    ProtobufCBinaryData *entries;
    size_t count;
    size_t capacity;
};

struct writer {
    pare_model *model;
    struct arena arena;
    const char *location;      /* of the external data; NULL when there is to be none */
    struct table placeholders; /* of struct content, each standing in a message for its bytes */
    struct table packed_types; /* see write-type.c */
    struct list external;      /* of struct content, in the order of the data file */
    uint64_t external_size;
    const ProtobufCMessageDescriptor *graph_descriptor; /* both from with_packed_lists */
    const ProtobufCMessageDescriptor *function_descriptor;
    bool avoids_overloads; /* see PARE_SAVE_NO_OVERLOADS */
    /* Set for a function's initializers and defaults, where onnx.load looks for no external data.
     */
    bool keeps_inside;
};

/* write-graph.c */

Onnx__ModelProto *write_model(struct writer *writer);
Onnx__GraphProto *write_graph(struct writer *writer, const pare_graph *graph);
/* The origin of a message if the draft is the same, and else a copy of the draft. */
void *write_draft(struct writer *writer, const ProtobufCMessage *draft, const void *origin);

/* write-attribute.c */

Onnx__AttributeProto **write_attributes(struct writer *writer, pare_attribute *const *attributes,
                                        size_t count);

/* write-type.c */

/* Fills a graph's `input` and `output`. */
bool write_interface(struct writer *writer, const pare_graph *graph, Onnx__GraphProto *proto);
bool write_value_info(struct writer *writer, const pare_graph *graph, struct packed_list *entries);

/* Gets each input, initializer and node output of a graph once. False ends the walk. */
typedef bool value_visit_fn(const pare_value *value, void *data);
bool visit_values(const pare_graph *graph, value_visit_fn *visit, void *data);

/* write-annotation.c: the parts that name values, and must follow them. */

bool write_quantization(struct writer *writer, const pare_graph *graph, Onnx__GraphProto *proto);
bool write_sharding(struct writer *writer, const Onnx__NodeProto *origin, Onnx__NodeProto *proto);

/* write-tensor.c */

/* The name, doc string and metadata are those of `description`, or else of the tensor's origin. */
Onnx__TensorProto *write_tensor(struct writer *writer, const pare_tensor *tensor,
                                const Onnx__TensorProto *description);
/* A copy of a message that read_carried has read. */
void *write_carried(struct writer *writer, const void *message);

/* pack.c */

/* The address that stands in a message for a content of at least LARGE_PAYLOAD bytes. */
void *placeholder_for(struct writer *writer, const struct content *content);
/* The descriptor of a graph or a function whose `node` and `value_info` are packed lists. */
const ProtobufCMessageDescriptor *with_packed_lists(struct writer *writer,
                                                    const ProtobufCMessageDescriptor *descriptor);
bool packed_list_reserve(struct writer *writer, struct packed_list *list, size_t capacity);
/* The message itself need not last, but what it points to must. */
bool packed_list_add(struct writer *writer, struct packed_list *list,
                     const ProtobufCMessage *message);
/* Packs the model, with the tensors' data in place of the placeholders. */
void pack_model(const struct writer *writer, const Onnx__ModelProto *proto, struct output *output);
void pack_external_data(const struct writer *writer, struct output *output);

#endif
