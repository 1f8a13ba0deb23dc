/* Copying runs of elements out of a tensor, in any order, with few reads and little waste.
 *
 * Runs wait in a batch for as long as one window of the source can hold them all. If they lie close
 * enough, that window is read, and serves later runs too. Otherwise each is read by itself. Nothing
 * is read ahead on a guess: the source may be lazy, and waste would multiply along a chain.
 */
#ifndef PLUGINS_OPS_EVALUATE_RUNS_H
#define PLUGINS_OPS_EVALUATE_RUNS_H

#include "ops/evaluate/chunks.h"

enum { MAX_WAITING_RUNS = 256 };

/* `count` elements of the source, repeated until they fill `bytes` of the target. */
struct run {
    size_t first;
    size_t count;
    unsigned char *target;
    size_t bytes;
};

/* Elements of the source, up to but not including `end`. */
struct window {
    size_t first;
    size_t end;
};

/* Rows that follow each other in the source, from element `first` on. */
struct rows {
    size_t first;
    size_t length;
    size_t count;
    size_t runs_in_each;
};

struct run_copier {
    const pare_tensor *source;
    size_t element_size;
    struct window loaded; /* what the buffer holds */
    struct window needed; /* by the runs that wait */
    size_t waiting_count;
    struct run waiting[MAX_WAITING_RUNS];
    struct buffer buffer;
};

/* The elements must fill whole bytes. `count` is how many will be copied in all. */
void copier_open(struct run_copier *copier, const pare_tensor *source, size_t count);
/* The target may be written as late as in copier_flush. False from these is a failed read. */
bool copier_add(struct run_copier *copier, struct run run);
bool copier_flush(struct run_copier *copier);
/* Says that the next runs lie all over these rows, which are then read whole if that pays. */
bool copier_expect(struct run_copier *copier, struct rows rows);
void copier_close(struct run_copier *copier);

/* Fills `bytes` with the `size` bytes that are at their start. */
void repeat_first(unsigned char *out, size_t size, size_t bytes);

#endif
