/* Saving a model: where its files go, and whether the weights get one of their own. */
#include "base/error.h"
#include "io/path.h"
#include "io/target.h"
#include "io/write.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* No protobuf library parses a larger message. */
enum { MAX_MODEL_BYTES = INT32_MAX };

struct saving {
    pare_model *model;
    const char *path;
    pare_error **error;
    struct writer writer;
    Onnx__ModelProto *proto;
    size_t size;

    struct arena names;
    struct target file;
    struct target data;
    bool has_data;
    bool replaces_input;
};

static bool refuse(const struct saving *saving, const char *reason)
{
    if (saving->model->has_failed)
        reason = pare_error_message(saving->model->failure);
    error_set(saving->error, "cannot write %s: %s", saving->path, reason);
    return false;
}

static bool succeeds(const struct saving *saving, int failure)
{
    if (failure == EINTR)
        return refuse(saving, "interrupted");
    if (failure == ENOMEM)
        return refuse(saving, "out of memory");
    return failure == 0 || refuse(saving, strerror(failure));
}

static void drop_messages(struct saving *saving)
{
    table_free(&saving->writer.placeholders);
    arena_free(&saving->writer.arena);
}

/* Makes the messages, with the weights at `location` or, for NULL, inside. */
static bool build(struct saving *saving, const char *location)
{
    drop_messages(saving);
    saving->writer = (struct writer){.model = saving->model, .location = location};
    saving->proto = NULL;
    if (!model_has_failed(saving->model) && model_settle_names(saving->model))
        saving->proto = write_model(&saving->writer);
    if (!saving->proto || model_has_failed(saving->model))
        return succeeds(saving, ENOMEM);

    saving->size = onnx__model_proto__get_packed_size(saving->proto);
    saving->has_data = saving->writer.external.count > 0;
    return true;
}

static bool choose_layout(struct saving *saving, unsigned flags)
{
    bool is_stream = target_is_stream(&saving->file);
    bool is_asked = flags & PARE_SAVE_EXTERNAL_DATA;
    bool had_data = saving->model->source->data_files.count > 0;
    if (!is_asked && (is_stream || !had_data)) {
        if (!build(saving, NULL))
            return false;
        if (saving->size <= MAX_MODEL_BYTES)
            return true;
    }

    if (is_stream)
        return refuse(saving, "external data needs a regular file beside it; name one");
    const char *path = arena_printf(&saving->names, "%s.data", saving->path);
    if (!path)
        return succeeds(saving, ENOMEM);
    saving->data = target_at(&saving->names, path);
    if (!build(saving, file_name_of(path)))
        return false;
    return saving->size <= MAX_MODEL_BYTES ||
           refuse(saving, "the model is larger than 2 GB, even without its weights");
}

static bool is_input(const struct target *target, const struct input *input)
{
    return target->exists && !input->memory && same_file(&target->status, &input->status);
}

static bool is_input_data(const struct target *target, const struct source *source)
{
    for (size_t i = 0; i < source->data_files.count; i++) {
        const struct data_file *file = source->data_files.items[i];
        if (is_input(target, &file->input))
            return true;
    }
    return false;
}

/* A model that is not being replaced must keep working. */
static bool spares_input(struct saving *saving)
{
    const struct source *source = saving->model->source;
    saving->replaces_input = is_input(&saving->file, &source->file);
    if (is_input_data(&saving->file, source))
        return refuse(saving, "that is the input's external data; choose another name");
    if (!saving->has_data)
        return true;

    bool input_stays = !saving->replaces_input && !source->file.memory;
    if (is_input(&saving->data, &source->file) ||
        (input_stays && is_input_data(&saving->data, source)))
        return refuse(saving, "its .data file would replace a part of the input; choose another "
                              "name");
    return !target_is_stream(&saving->data) ||
           refuse(saving, "its .data file is a pipe or a device; choose another name");
}

/* A link stays, and the file that it leads to is replaced. But a link that is the input is replaced
 * itself: in the Hugging Face cache, its file is shared and named by its content. */
static bool follow_link(struct saving *saving)
{
    struct stat entry;
    if (!saving->file.exists || target_is_stream(&saving->file) ||
        lstat(saving->path, &entry) != 0 || !S_ISLNK(entry.st_mode) ||
        same_file(&entry, &saving->model->source->entry))
        return true;

    char real[PATH_MAX];
    if (!realpath(saving->path, real))
        return succeeds(saving, errno);
    if (saving->has_data && !in_same_folder(&saving->names, saving->path, real))
        return refuse(saving, "it is a link into another folder, which would part the model from "
                              "its external data; name the file itself");
    saving->file.path = arena_text(&saving->names, real);
    return saving->file.path || succeeds(saving, ENOMEM);
}

static bool write_file(struct saving *saving, struct target *target)
{
    bool is_data = target == &saving->data;
    uint64_t size = is_data ? saving->writer.external_size : saving->size;
    if (!succeeds(saving, target_open(target, size)))
        return false;

    struct output output = output_to_file(saving->model, target->descriptor);
    if (is_data)
        pack_external_data(&saving->writer, &output);
    else
        pack_model(&saving->writer, saving->proto, &output);
    return succeeds(saving, output_finish(&output)) &&
           succeeds(saving, target_close(target, saving->replaces_input));
}

/* Weights that changed under the run would not be those that the passes saw. */
static bool inputs_are_intact(const struct saving *saving)
{
    const struct source *source = saving->model->source;
    bool is_intact = input_is_intact(&source->file);
    for (size_t i = 0; is_intact && i < source->data_files.count; i++)
        is_intact = input_is_intact(&((struct data_file *)source->data_files.items[i])->input);
    return is_intact || succeeds(saving, EIO);
}

static bool write_files(struct saving *saving)
{
    struct target *data = saving->has_data ? &saving->data : NULL;
    return (!data || write_file(saving, data)) && write_file(saving, &saving->file) &&
           inputs_are_intact(saving) &&
           succeeds(saving, saving->model->is_interrupted ? EINTR : 0) &&
           succeeds(saving, target_commit(&saving->file, data));
}

pare_status pare_model_save(pare_model *model, const char *path, unsigned flags, pare_error **error)
{
    struct saving saving = {.model = model, .path = path, .error = error, .data.descriptor = -1};
    saving.file = target_at(&saving.names, path);
    bool is_saved = choose_layout(&saving, flags) && spares_input(&saving) &&
                    follow_link(&saving) && write_files(&saving);
    if (is_saved)
        model->source->saved_size = saving.size + saving.writer.external_size;

    target_discard(&saving.file);
    target_discard(&saving.data);
    drop_messages(&saving);
    arena_free(&saving.names);
    return is_saved ? PARE_OK : PARE_FAILED;
}

static void *pack_in_memory(const struct saving *saving)
{
    if (saving->size > MAX_MODEL_BYTES) {
        refuse(saving, "it is larger than 2 GB; save it to a file");
        return NULL;
    }
    void *memory = malloc(saving->size);
    struct output output = output_to_memory(saving->model, memory, saving->size);
    pack_model(&saving->writer, saving->proto, &output);
    if (succeeds(saving, output_finish(&output)) && inputs_are_intact(saving))
        return memory;
    free(memory);
    return NULL;
}

pare_status pare_model_save_memory(pare_model *model, void **bytes, size_t *size,
                                   pare_error **error)
{
    struct saving saving = {.model = model, .path = "the model to memory", .error = error};
    *bytes = build(&saving, NULL) ? pack_in_memory(&saving) : NULL;
    *size = *bytes ? saving.size : 0;
    if (*bytes)
        model->source->saved_size = saving.size;
    drop_messages(&saving);
    return *bytes ? PARE_OK : PARE_FAILED;
}

void pare_model_interrupt(pare_model *model)
{
    if (model)
        model->is_interrupted = true;
}

uint64_t pare_model_saved_size(const pare_model *model)
{
    return model && model->source ? model->source->saved_size : 0;
}
