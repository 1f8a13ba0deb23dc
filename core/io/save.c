/* Saving a model: where its files go, and whether the weights get one of their own. */
#include "base/error.h"
#include "io/commit.h"
#include "io/lock.h"
#include "io/path.h"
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
    unsigned flags;
    pare_error **error;
    struct writer writer;
    Onnx__ModelProto *proto;
    size_t size;

    struct arena names;
    struct target file;
    struct target data;
    struct target interim; /* see commit.h */
    struct lock lock;
    bool has_data;
    bool replaces_input;
};

static bool refuse_as(const struct saving *saving, pare_error_kind kind, const char *reason)
{
    if (saving->model->has_failed)
        reason = pare_error_message(saving->model->failure);
    error_set(saving->error, "cannot write %s: %s", saving->path, reason);
    error_classify(saving->error, kind);
    return false;
}

static bool refuse(const struct saving *saving, const char *reason)
{
    return refuse_as(saving, PARE_ERROR_WRITE, reason);
}

static bool succeeds(const struct saving *saving, int failure)
{
    if (failure == EINTR)
        return refuse(saving, "interrupted");
    if (failure == ENOMEM)
        return refuse(saving, "out of memory");
    if (failure == ENOENT)
        return refuse_as(saving, PARE_ERROR_NOT_FOUND, strerror(failure));
    return failure == 0 || refuse(saving, strerror(failure));
}

static void drop_messages(struct saving *saving)
{
    table_free(&saving->writer.placeholders);
    table_free(&saving->writer.packed_types);
    arena_free(&saving->writer.arena);
}

/* Makes the messages, with the weights at `location` or, for NULL, inside. */
static bool build(struct saving *saving, const char *location)
{
    drop_messages(saving);
    saving->writer = (struct writer){.model = saving->model,
                                     .location = location,
                                     .avoids_overloads = saving->flags & PARE_SAVE_NO_OVERLOADS};
    saving->proto = NULL;
    if (!model_has_failed(saving->model) && model_settle_names(saving->model))
        saving->proto = write_model(&saving->writer);
    if (!saving->proto || model_has_failed(saving->model))
        return succeeds(saving, ENOMEM);

    saving->size = onnx__model_proto__get_packed_size(saving->proto);
    saving->has_data = saving->writer.external.count > 0;
    return true;
}

/* onnx refuses a location that holds "..", and readers take a backslash for a separator. */
static const char *data_path(struct saving *saving)
{
    char *path = arena_printf(&saving->names, "%s.data", saving->path);
    for (char *next = path ? (char *)file_name_of(path) : NULL; next && *next; next++) {
        if (*next == '\\' || (next[0] == '.' && next[1] == '.'))
            *next = '_';
    }
    return path;
}

static bool choose_layout(struct saving *saving)
{
    bool is_stream = target_is_stream(&saving->file);
    bool is_asked = saving->flags & PARE_SAVE_EXTERNAL_DATA;
    bool had_data = saving->model->source->data_files.count > 0;
    if (!is_asked && (is_stream || !had_data)) {
        if (!build(saving, NULL))
            return false;
        if (saving->size <= MAX_MODEL_BYTES)
            return true;
    }

    if (is_stream)
        return refuse(saving, "external data needs a regular file beside it; name one");
    const char *path = data_path(saving);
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
    if (saving->replaces_input && saving->file.is_borrowed)
        return refuse(saving, "it leads into the input; name that as the output instead");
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

    struct output output = output_to_file(saving->model, target, size);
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

static bool may_commit(const struct saving *saving)
{
    return inputs_are_intact(saving) && succeeds(saving, saving->model->is_interrupted ? EINTR : 0);
}

/* Waits for any other save to this path, and then looks again at what is there. */
static bool take_turn(struct saving *saving)
{
    int failure = EINTR;
    while (failure == EINTR && !saving->model->is_interrupted)
        failure = lock_take(&saving->lock, &saving->names, saving->file.path);
    saving->file = target_at(&saving->names, saving->file.path);
    saving->data = target_at(&saving->names, saving->data.path);
    if (!saving->file.exists)
        return succeeds(saving, failure);

    saving->data.access = &saving->file.status;
    return succeeds(saving, S_ISDIR(saving->file.status.st_mode) ? EISDIR : failure);
}

static bool write_interim(struct saving *saving)
{
    saving->interim = target_at(&saving->names, saving->file.path);
    return build(saving, file_name_of(saving->data.temporary)) &&
           write_file(saving, &saving->interim);
}

static bool write_with_data(struct saving *saving)
{
    if (!take_turn(saving) || !write_file(saving, &saving->data) ||
        !write_file(saving, &saving->file))
        return false;
    struct target *interim = saving->file.exists ? &saving->interim : NULL;
    return (!interim || write_interim(saving)) && may_commit(saving) &&
           succeeds(saving, commit_with_data(&saving->file, interim, &saving->data));
}

static bool write_alone(struct saving *saving)
{
    return write_file(saving, &saving->file) && may_commit(saving) &&
           succeeds(saving, target_put_in_place(&saving->file));
}

static bool write_files(struct saving *saving)
{
    uint64_t size = saving->size + saving->writer.external_size;
    const char *data =
        saving->has_data ? arena_text(&saving->model->arena, saving->data.path) : NULL;
    if (saving->has_data && !data)
        return succeeds(saving, ENOMEM);

    struct source *source = saving->model->source;
    source->watcher.written = 0;
    source->watcher.total = size;
    if (!(data ? write_with_data(saving) : write_alone(saving)))
        return false;

    source->saved_size = size;
    source->saved_data = data;
    source->has_replaced_data = data && saving->data.exists;
    return true;
}

static pare_status save(struct saving *saving)
{
    saving->data.descriptor = saving->interim.descriptor = -1;
    bool is_saved =
        choose_layout(saving) && spares_input(saving) && follow_link(saving) && write_files(saving);

    target_discard(&saving->file);
    target_discard(&saving->data);
    target_discard(&saving->interim);
    lock_release(&saving->lock);
    drop_messages(saving);
    arena_free(&saving->names);
    return is_saved ? PARE_OK : PARE_FAILED;
}

pare_status pare_model_save(pare_model *model, const char *path, unsigned flags, pare_error **error)
{
    struct saving saving = {.model = model, .path = path, .flags = flags, .error = error};
    saving.file = target_at(&saving.names, path);
    return save(&saving);
}

pare_status pare_model_save_stream(pare_model *model, int descriptor, pare_error **error)
{
    struct saving saving = {.model = model, .path = "the output stream", .error = error};
    saving.file = target_of_descriptor(&saving.names, descriptor);
    if (!saving.file.exists)
        return error_set(error, "cannot write %s: it is not open", saving.path);
    return save(&saving);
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

void pare_model_stop(pare_model *model)
{
    pare_model_interrupt(model);
    if (model)
        model_fail(model, "interrupted");
}

uint64_t pare_model_saved_size(const pare_model *model)
{
    return model && model->source ? model->source->saved_size : 0;
}

const char *pare_model_replaced_data(const pare_model *model)
{
    const struct source *source = model ? model->source : NULL;
    return source && source->has_replaced_data ? source->saved_data : NULL;
}

bool pare_model_uses_file(const pare_model *model, const char *path)
{
    const struct source *source = model ? model->source : NULL;
    struct target file = target_at(NULL, path);
    if (!source || !file.exists)
        return false;
    struct stat saved;
    if (source->saved_data && stat(source->saved_data, &saved) == 0 &&
        same_file(&saved, &file.status))
        return true;
    return is_input(&file, &source->file) || is_input_data(&file, source);
}
