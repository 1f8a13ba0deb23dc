/* The files that a model is read from. They are read with pread, never mapped: a mapping counts
 * as resident memory, and kills the process when the file shrinks. */
#ifndef CORE_IO_INPUT_H
#define CORE_IO_INPUT_H

#include <onnxpare/base.h>

#include <sys/stat.h>

/* Lives in the model's arena. */
struct input {
    pare_model *model;
    const char *path;
    const uint8_t *memory; /* set when the "file" is the caller's memory */
    int descriptor;        /* -1 when the file is opened for each read */
    bool owns_descriptor;
    uint64_t size;
    struct stat status; /* as it was first opened */
};

/* A run of bytes in a file. */
struct span {
    const struct input *input;
    uint64_t offset;
    uint64_t size;
};

/* Opens a regular file. Returns NULL, or why that is not possible. `path` must outlive it. */
const char *input_open(struct input *input, pare_model *model, const char *path);
/* Later reads still work, but open the file anew. */
void input_close(struct input *input);

/* Any thread may call these. False or -1 has made the model fail. */

bool input_read(const struct input *input, uint64_t offset, size_t size, void *out);
/* A descriptor of the file, to be handed back. */
int input_borrow(const struct input *input);
void input_hand_back(const struct input *input, int descriptor);
/* Whether nobody has written to the file since it was opened. */
bool input_is_intact(const struct input *input);

#endif
