/* A stream of bytes to a file or to memory. Spans of inputs go from file to file where they can.
 *
 * The first failure sticks, and later calls do nothing. A failed read is the model's failure too.
 */
#ifndef CORE_IO_OUTPUT_H
#define CORE_IO_OUTPUT_H

#include "io/input.h"
#include "io/target.h"

enum { PAGE_BYTES = 4096 };

struct output {
    pare_model *model;
    struct write_queue *queue; /* NULL when the buffer is the whole output */
    int descriptor;
    uint8_t *buffer;
    size_t capacity;
    size_t used;
    uint64_t written;    /* or queued, before what is in the buffer */
    struct span pending; /* comes after the buffer, and grows while the next span adjoins it */
    bool can_copy_range;
    int failure; /* an errno; EINTR for pare_model_interrupt */
};

/* The target is open, and is to get `size` bytes. */
struct output output_to_file(pare_model *model, const struct target *target, uint64_t size);
/* The memory must have room for all that is written. */
struct output output_to_memory(pare_model *model, void *memory, size_t size);

void output_bytes(struct output *output, const void *bytes, size_t size);
void output_span(struct output *output, struct span span);
void output_tensor(struct output *output, const pare_tensor *tensor);
/* Writes what is left, and returns the failure or 0. It does not close the file. */
int output_finish(struct output *output);

#endif
