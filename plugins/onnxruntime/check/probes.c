/* A checker cannot change a model. But protobuf merges a message that comes twice, so a second
 * graph at the end of the file adds its nodes and outputs to the first. */
#include "onnxruntime/check/probes.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The numbers of fields in onnx.proto. */
enum {
    MODEL_GRAPH = 7,
    GRAPH_NODE = 1,
    GRAPH_OUTPUT = 12,
    NODE_INPUT = 1,
    NODE_OUTPUT = 2,
    NODE_OP_TYPE = 4,
    VALUE_INFO_NAME = 1
};

enum { WIRE_BYTES = 2, VARINT_MORE = 0x80 };

const char *probe_output_name(size_t output, char name[PROBE_NAME_SIZE])
{
    snprintf(name, PROBE_NAME_SIZE, "onnxpare.probe.%zu", output);
    return name;
}

/* Of a field that holds `length` bytes, with its header. */
static size_t field_size(size_t length)
{
    size_t header = 2;
    for (size_t rest = length; rest >= VARINT_MORE; rest /= VARINT_MORE)
        header++;
    return header + length;
}

static void start_field(FILE *file, int number, size_t length)
{
    fputc(number << 3 | WIRE_BYTES, file);
    for (; length >= VARINT_MORE; length /= VARINT_MORE)
        fputc((int)(length % VARINT_MORE) | VARINT_MORE, file);
    fputc((int)length, file);
}

static void write_text(FILE *file, int number, const char *text)
{
    start_field(file, number, strlen(text));
    fputs(text, file);
}

/* Writes a graph with the one node `output = op(input)`, and that output. */
static void write_probe(FILE *file, const char *op, const char *input, const char *output)
{
    size_t info = field_size(strlen(output));
    size_t node = field_size(strlen(input)) + field_size(strlen(output)) + field_size(strlen(op));
    start_field(file, MODEL_GRAPH, field_size(node) + field_size(info));

    start_field(file, GRAPH_NODE, node);
    write_text(file, NODE_INPUT, input);
    write_text(file, NODE_OUTPUT, output);
    write_text(file, NODE_OP_TYPE, op);

    start_field(file, GRAPH_OUTPUT, info);
    write_text(file, VALUE_INFO_NAME, output);
}

bool probes_append(const struct probes *probes, const char *path, struct problem *problem)
{
    static const char *const operators[OUTPUTS_PER_PROBE] = {"ReduceMin", "ReduceMax"};
    FILE *file = fopen(path, "abe");
    if (!file)
        return problem_set(problem, "cannot write %s: %s", path, strerror(errno));

    for (size_t i = 0; i < probes->count * OUTPUTS_PER_PROBE; i++) {
        char name[PROBE_NAME_SIZE];
        write_probe(file, operators[i % OUTPUTS_PER_PROBE],
                    pare_value_name(probes->tensors[i / OUTPUTS_PER_PROBE]),
                    probe_output_name(i, name));
    }
    bool has_failed = ferror(file);
    if (fclose(file) != 0 || has_failed)
        return problem_set(problem, "cannot write %s: %s", path, strerror(errno));
    return true;
}
