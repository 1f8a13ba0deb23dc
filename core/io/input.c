#include "io/input.h"

#include "base/system.h"
#include "io/path.h"
#include "ir/ir.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Without O_NONBLOCK, opening a pipe would wait for a writer. */
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

const char *input_open(struct input *input, pare_model *model, const char *path)
{
    *input = (struct input){.model = model, .path = path, .descriptor = open_for_reading(path)};
    if (input->descriptor < 0)
        return strerror(errno);

    input->owns_descriptor = true;
    const char *problem = NULL;
    if (fstat(input->descriptor, &input->status) != 0)
        problem = strerror(errno);
    else if (S_ISDIR(input->status.st_mode))
        problem = "it is a folder, not a file";
    else if (!S_ISREG(input->status.st_mode))
        problem = "it is a pipe or a device; save it to a regular file first";

    if (problem)
        input_close(input);
    input->size = (uint64_t)input->status.st_size;
    return problem;
}

void input_close(struct input *input)
{
    if (input->owns_descriptor)
        close(input->descriptor);
    input->owns_descriptor = false;
    input->descriptor = -1;
}

static bool fail_to_read(const struct input *input, const char *reason)
{
    model_fail(input->model, "cannot read %s: %s", input->path, reason);
    return false;
}

static bool check_unchanged(const struct input *input, int descriptor)
{
    const struct stat *before = &input->status;
    struct stat now;
    if (fstat(descriptor, &now) != 0)
        return fail_to_read(input, strerror(errno));
    if (!same_file(before, &now) || before->st_size != now.st_size ||
        file_modified(before).tv_sec != file_modified(&now).tv_sec ||
        file_modified(before).tv_nsec != file_modified(&now).tv_nsec)
        return fail_to_read(input, "the file changed while it was in use; run again");
    return true;
}

bool input_is_intact(const struct input *input)
{
    return input->descriptor < 0 || check_unchanged(input, input->descriptor);
}

int input_borrow(const struct input *input)
{
    if (input->descriptor >= 0)
        return input->descriptor;

    int descriptor = open_for_reading(input->path);
    if (descriptor < 0) {
        fail_to_read(input, strerror(errno));
        return -1;
    }
    if (!check_unchanged(input, descriptor)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

void input_hand_back(const struct input *input, int descriptor)
{
    if (descriptor != input->descriptor)
        close(descriptor);
}

static bool read_fully(const struct input *input, int descriptor, uint64_t offset, size_t size,
                       char *out)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(descriptor, out + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return fail_to_read(input, "the file became shorter while it was in use; run again");
        if (got < 0 && errno != EINTR)
            return fail_to_read(input, strerror(errno));
        if (got > 0)
            done += (size_t)got;
    }
    return true;
}

bool input_read(const struct input *input, uint64_t offset, size_t size, void *out)
{
    if (size == 0)
        return true;
    if (input->memory) {
        memcpy(out, input->memory + offset, size);
        return true;
    }

    int descriptor = input_borrow(input);
    if (descriptor < 0)
        return false;
    bool is_read = read_fully(input, descriptor, offset, size, out);
    input_hand_back(input, descriptor);
    return is_read;
}
