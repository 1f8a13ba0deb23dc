/* Blocks on their way to a file. A thread can write them while the caller fills the next.
 *
 * A failure is an errno. The first one sticks, and later blocks are dropped.
 */
#ifndef CORE_IO_WRITE_QUEUE_H
#define CORE_IO_WRITE_QUEUE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Linux fills its page cache fastest when each write starts and ends at a multiple of a large power
 * of two. A block of this size stays in the processor's cache. */
enum { BLOCK_BYTES = 256 << 10 };

struct write_queue;

/* Without a thread, whether none is wanted or none can be started, each block is written as it is
 * added. No signal reaches the thread, so want one only for a file that cannot stall. */
struct write_queue *write_queue_new(int descriptor, bool wants_thread,
                                    const atomic_bool *is_interrupted);
/* Waits until all is written, and ends the thread. */
void write_queue_free(struct write_queue *queue);

/* The block to fill next. */
uint8_t *write_queue_block(struct write_queue *queue);
/* Sends off the first `size` bytes of that block, and waits until another is free. */
int write_queue_add(struct write_queue *queue, size_t size);
/* Waits until all is written. */
int write_queue_drain(struct write_queue *queue);

#endif
