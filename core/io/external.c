/* Finding external data. A model must not be able to name any file on the machine, or optimizing
 * it would copy that file into the output. */
#include "io/impostor.h"
#include "io/path.h"
#include "io/read.h"
#include "io/target.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Some models have a file for each tensor. The files past these are opened for each read. */
enum { MAX_OPEN_FILES = 32 };

/* Whether the real path `file` lies below the real path `folder`, of `length` characters. */
static bool lies_below(const char *file, const char *folder, size_t length)
{
    return length <= 1 || (strncmp(file, folder, length) == 0 && file[length] == '/');
}

/* In the Hugging Face cache, model and data are both links into another folder. So data may also
 * lie where the model really does. */
static bool lies_with_model(const struct source *source, const char *file)
{
    char real[PATH_MAX];
    if (realpath(source->folder, real) && lies_below(file, real, strlen(real)))
        return true;
    if (source->file.memory || !realpath(source->file.path, real))
        return false;
    return lies_below(file, real, (size_t)(strrchr(real, '/') - real));
}

static bool leaves_folder(const char *location)
{
    int depth = 0;
    for (const char *part = location; *part && depth >= 0; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        if (length == 2 && strncmp(part, "..", 2) == 0)
            depth--;
        else if (length != 1 || *part != '.')
            depth++;
        part += length;
    }
    return *location == '/' || depth < 0;
}

static const char *explain_absence(const char *location)
{
    if (strncmp(location, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0)
        return "it is missing; if a save of this model was killed, give its .data file this name";
    return "it is missing; put it beside the model";
}

/* Returns NULL, or why the file cannot be used. */
static const char *open_data_file(pare_model *model, struct data_file *file)
{
    static const char outside[] = "it lies outside the model's folder; put it beside the model";
    const struct source *source = model->source;
    if (!source->folder)
        return "a model in memory needs a folder to look for it in";
    if (leaves_folder(file->location))
        return outside;

    char real[PATH_MAX];
    const char *path = arena_printf(&model->arena, "%s/%s", source->folder, file->location);
    if (path && !realpath(path, real))
        return errno == ENOENT ? explain_absence(file->location) : strerror(errno);
    if (path && !lies_with_model(source, real))
        return outside;
    path = path ? arena_text(&model->arena, real) : NULL;
    const char *problem = path ? input_open(&file->input, model, path) : "out of memory";
    if (!problem && is_lfs_pointer(&file->input))
        return "it is a Git LFS pointer; fetch the data with \"git lfs pull\"";
    return problem;
}

static bool has_location(const void *item, const void *key)
{
    return strcmp(((const struct data_file *)item)->location, key) == 0;
}

static struct data_file *known_file(const struct source *source, const char *location)
{
    return source ? table_find(&source->data_table, hash_text(0, location), has_location, location)
                  : NULL;
}

static struct data_file *add_data_file(pare_model *model, const char *location, const char *name)
{
    struct source *source = model->source;
    struct data_file *file = arena_alloc(&model->arena, sizeof *file);
    if (!list_push(&source->data_files, &model->arena, file))
        return NULL;
    file->location = location;

    const struct data_file *borrowed = known_file(source->parent, location);
    const char *problem = borrowed ? NULL : open_data_file(model, file);
    if (problem) {
        model_fail(model, "cannot use \"%s\", the external data of \"%s\": %s", location, name,
                   problem);
        return NULL;
    }
    if (borrowed) {
        file->input = borrowed->input;
        file->input.model = model;
        file->input.owns_descriptor = false;
    }
    if (source->data_files.count > MAX_OPEN_FILES)
        input_close(&file->input);

    source->loaded_size += file->input.size;
    if (!table_add(&source->data_table, hash_text(0, location), file)) {
        model_no_memory(model);
        return NULL;
    }
    return file;
}

/* The last entry with this key; an empty one when there is none. */
static ProtobufCBinaryData entry_of(const Onnx__TensorProto *proto, const char *key)
{
    ProtobufCBinaryData value = {0};
    for (size_t i = 0; i < proto->n_external_data; i++)
        if (bytes_are(proto->external_data[i]->key, key))
            value = proto->external_data[i]->value;
    return value;
}

/* An empty entry is 0. */
static bool parse_size(ProtobufCBinaryData digits, uint64_t *size)
{
    *size = 0;
    for (size_t i = 0; i < digits.len; i++) {
        if (digits.data[i] < '0' || digits.data[i] > '9' || *size > INT64_MAX / 10)
            return false;
        *size = *size * 10 + (uint64_t)(digits.data[i] - '0');
    }
    return true;
}

static const struct data_file *data_file_of(pare_model *model, const Onnx__TensorProto *proto,
                                            const char *name)
{
    ProtobufCBinaryData entry = entry_of(proto, "location");
    if (entry.len == 0 || memchr(entry.data, '\0', entry.len)) {
        model_fail(model, "the tensor \"%s\" has external data, but names no valid location", name);
        return NULL;
    }
    char *location = arena_text_n(&model->arena, (const char *)entry.data, entry.len);
    if (!location)
        return NULL;
    /* Exporters on Windows write their own separator. */
    for (char *next = strchr(location, '\\'); next; next = strchr(next, '\\'))
        *next = '/';
    const struct data_file *file = known_file(model->source, location);
    return file ? file : add_data_file(model, location, name);
}

bool find_external_data(pare_model *model, const Onnx__TensorProto *proto, const char *name,
                        uint64_t size, struct span *span)
{
    if (!parse_size(entry_of(proto, "offset"), &span->offset) ||
        !parse_size(entry_of(proto, "length"), &span->size)) {
        model_fail(model, "the external data of \"%s\" has an offset or length that is no size",
                   name);
        return false;
    }
    const struct data_file *file = data_file_of(model, proto, name);
    if (!file)
        return false;

    span->input = &file->input;
    uint64_t left = span->offset < file->input.size ? file->input.size - span->offset : 0;
    if (span->size == 0)
        span->size = size == ANY_SIZE ? left : size;
    if (span->size > left) {
        model_fail(model,
                   "the external data \"%s\" is too short: it has %" PRIu64
                   " bytes, and \"%s\" needs %" PRIu64 " from offset %" PRIu64
                   "; copy or download it again",
                   file->location, file->input.size, name, span->size, span->offset);
        return false;
    }
    return true;
}
