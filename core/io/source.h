/* What the reader leaves behind for the writer: the open files, and the origins.
 *
 * The origin of a node, attribute, graph, function body, opset or tensor is its unpacked message.
 * That of a value is a struct value_origin, since the file speaks of a value in several places.
 */
#ifndef CORE_IO_SOURCE_H
#define CORE_IO_SOURCE_H

#include "io/input.h"
#include "io/onnx.pb-c.h"
#include "ir/ir.h"

/* A tensor's data of this many bytes or more stays on disk, and may become external data. */
enum { LARGE_PAYLOAD = 1024 };

enum { DATA_LOCATION_EXTERNAL = 1 };

/* The doc string of a function that `as-function` made. It may have more text after this. */
#define SEALED_MARK "Sealed by onnxpare."

/* Hears now and then how many of its bytes a save has written. */
struct save_watcher {
    void (*hear)(uint64_t written, uint64_t total, void *data); /* or NULL */
    void *data;
    uint64_t written;
    uint64_t total;
};

struct source {
    struct input file;
    struct stat entry;           /* of the path itself, which may be a symbolic link */
    const char *folder;          /* where external data lies; NULL when there may be none */
    struct list data_files;      /* of struct data_file */
    struct table data_table;     /* the same, by location */
    const struct source *parent; /* when reloading: the source whose files this one borrows */
    Onnx__ModelProto *proto;
    uint64_t loaded_size;
    uint64_t saved_size;
    const char *saved_data; /* the path of the data file that the last save wrote, or NULL */
    bool has_replaced_data;
    struct save_watcher watcher;
};

struct data_file {
    const char *location;
    struct input input;
};

struct value_origin {
    const char *name;
    Onnx__ValueInfoProto *input;
    Onnx__ValueInfoProto *output;
    Onnx__ValueInfoProto *info;
    Onnx__TensorProto *initializer;
    Onnx__SparseTensorProto *sparse;
};

/* The fields of a TensorProto that can hold its numbers. */
enum payload_field {
    NO_DATA = 0,
    FLOAT_DATA = 4,
    INT32_DATA = 5,
    INT64_DATA = 7,
    RAW_DATA = 9,
    DOUBLE_DATA = 10,
    UINT64_DATA = 11
};

/* A tensor's data as the file has it. The scan takes the fields above out of each TensorProto, and
 * leaves one of these as its `raw_data`. */
struct payload {
    enum payload_field field;
    bool is_external;
    const uint8_t *bytes; /* NULL while it is on disk */
    struct span span;     /* the size holds in either case */
    const pare_tensor *tensor;
};

static inline struct payload *payload_of(const Onnx__TensorProto *proto)
{
    return (struct payload *)(void *)proto->raw_data.data;
}

static inline bool holds_varints(enum payload_field field)
{
    return field == INT32_DATA || field == INT64_DATA || field == UINT64_DATA;
}

#endif
