/* From unpacked messages to the IR. NULL or false from any of these has made the model fail. */
#ifndef CORE_IO_READ_H
#define CORE_IO_READ_H

#include "io/message.h"
#include "io/source.h"

/* The names that one graph defines. */
struct scope {
    pare_model *model;
    pare_graph *graph;
    const struct scope *outer;
    struct table values;
};

/* read-graph.c */

/* `outer` and `owner` are NULL for the main graph. */
pare_graph *read_graph(pare_model *model, Onnx__GraphProto *proto, const struct scope *outer,
                       pare_node *owner);
bool read_function(pare_model *model, Onnx__FunctionProto *proto);
bool read_opsets(pare_model *model, struct list *opsets, Onnx__OperatorSetIdProto **protos,
                 size_t count);

/* read-attribute.c */

/* `node` is NULL for a function's default. */
pare_attribute *read_attribute(const struct scope *scope, pare_node *node,
                               Onnx__AttributeProto *proto);

/* read-type.c */

/* Also NULL for a type that says nothing, so ask the model whether it has failed. */
const pare_type *read_type(pare_model *model, const Onnx__TypeProto *proto);

/* read-tensor.c */

/* The caller holds the reference. Messages call a tensor that has no name `label`. */
const pare_tensor *read_tensor(pare_model *model, Onnx__TensorProto *proto, const char *label);
/* Reads the tensors in a message that the IR does not hold, for the writer to find. */
bool read_carried(pare_model *model, const void *message, const char *label);

/* read-varints.c */

/* Gives the tensor the data of a payload that holds varints. */
bool read_varints(pare_tensor *tensor, const struct payload *payload, const char *name);

/* external.c */

#define ANY_SIZE UINT64_MAX

/* Finds where the external data lies. Unless the model gives its length, that is `size`. */
bool find_external_data(pare_model *model, const Onnx__TensorProto *proto, const char *name,
                        uint64_t size, struct span *span);

#endif
