#include "io/write-queue.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { RING_BLOCKS = 4 };

struct write_queue {
    int descriptor;
    const atomic_bool *is_interrupted;
    bool has_thread;
    pthread_t thread;

    /* The lock guards the counts and the two flags. At most one side ever waits for a change. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t added_count;
    size_t written_count;
    bool is_closed;
    int failure;

    size_t sizes[RING_BLOCKS];
    uint8_t blocks[][BLOCK_BYTES];
};

static int write_block(const struct write_queue *queue, size_t place)
{
    size_t size = queue->sizes[place];
    for (size_t done = 0; done < size;) {
        if (*queue->is_interrupted)
            return EINTR;
        ssize_t written = write(queue->descriptor, queue->blocks[place] + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return written == 0 ? ENOSPC : errno;
    }
    return 0;
}

static void *write_until_closed(void *data)
{
    struct write_queue *queue = data;
    int failure = 0;
    pthread_mutex_lock(&queue->lock);
    while (queue->written_count < queue->added_count || !queue->is_closed) {
        if (queue->written_count == queue->added_count) {
            pthread_cond_wait(&queue->changed, &queue->lock);
            continue;
        }
        size_t place = queue->written_count % RING_BLOCKS;
        pthread_mutex_unlock(&queue->lock);
        if (!failure)
            failure = write_block(queue, place);

        pthread_mutex_lock(&queue->lock);
        queue->failure = failure;
        queue->written_count++;
        pthread_cond_signal(&queue->changed);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

/* The thread inherits a mask of all signals, so the program's handlers run on its own threads. */
static bool start_thread(struct write_queue *queue)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(&queue->thread, NULL, write_until_closed, queue) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

struct write_queue *write_queue_new(int descriptor, bool wants_thread,
                                    const atomic_bool *is_interrupted)
{
    size_t block_count = wants_thread ? RING_BLOCKS : 1;
    struct write_queue *queue = malloc(sizeof *queue + block_count * BLOCK_BYTES);
    if (!queue)
        return NULL;
    *queue = (struct write_queue){.descriptor = descriptor,
                                  .is_interrupted = is_interrupted,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    queue->has_thread = wants_thread && start_thread(queue);
    return queue;
}

void write_queue_free(struct write_queue *queue)
{
    if (queue->has_thread) {
        pthread_mutex_lock(&queue->lock);
        queue->is_closed = true;
        pthread_cond_signal(&queue->changed);
        pthread_mutex_unlock(&queue->lock);
        pthread_join(queue->thread, NULL);
    }
    pthread_cond_destroy(&queue->changed);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

uint8_t *write_queue_block(struct write_queue *queue)
{
    return queue->blocks[queue->added_count % RING_BLOCKS];
}

static int wait_until_fewer_than(struct write_queue *queue, size_t block_count)
{
    pthread_mutex_lock(&queue->lock);
    while (queue->added_count - queue->written_count >= block_count)
        pthread_cond_wait(&queue->changed, &queue->lock);
    int failure = queue->failure;
    pthread_mutex_unlock(&queue->lock);
    return failure;
}

int write_queue_add(struct write_queue *queue, size_t size)
{
    size_t place = queue->added_count % RING_BLOCKS;
    queue->sizes[place] = size;
    if (!queue->has_thread) {
        if (!queue->failure)
            queue->failure = write_block(queue, place);
        return queue->failure;
    }

    pthread_mutex_lock(&queue->lock);
    queue->added_count++;
    pthread_cond_signal(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    return wait_until_fewer_than(queue, RING_BLOCKS);
}

int write_queue_drain(struct write_queue *queue)
{
    return wait_until_fewer_than(queue, 1);
}
