/* Loading and freeing a model. */
#include "base/error.h"
#include "io/impostor.h"
#include "io/path.h"
#include "io/read.h"
#include "io/reload.h"
#include "io/scan.h"

#include <errno.h>
#include <unistd.h>

static const char memory_name[] = "the model in memory";

static bool check_start(const struct input *file)
{
    if (file->size == 0)
        model_fail(file->model, "the file is empty; export or download the model again");
    return file->size > 0;
}

/* A save puts the model in place before its data. So while the path still leads to the file that
 * was read, the data files that were opened are that model's. */
static bool check_not_replaced(pare_model *model)
{
    const struct source *source = model->source;
    struct stat now;
    if (source->data_files.count == 0 || source->parent || source->file.memory ||
        stat(source->file.path, &now) != 0 || same_file(&now, &source->file.status))
        return true;
    model_fail(model, "the file was replaced while it was in use; run again");
    return false;
}

/* A file that is cut between two fields still unpacks. */
static bool check_complete(pare_model *model, const Onnx__ModelProto *proto)
{
    const char *missing = NULL;
    if (!proto->graph)
        missing = "graph";
    else if (proto->ir_version <= 0)
        missing = "IR version";
    else if (proto->ir_version >= 3 && proto->n_opset_import == 0)
        missing = "opset import";

    if (missing)
        model_fail(model, "the file is truncated, or it is not an ONNX model: it has no %s",
                   missing);
    return !missing;
}

static bool read_model(pare_model *model, Onnx__ModelProto *proto)
{
    model->source->proto = proto;
    model->ir_version = proto->ir_version;
    model->has_training_info = proto->n_training_info > 0;
    if (!read_opsets(model, &model->opsets, proto->opset_import, proto->n_opset_import))
        return false;

    for (size_t i = 0; i < proto->n_functions; i++)
        if (!read_function(model, proto->functions[i]))
            return false;
    for (size_t i = 0; i < proto->n_training_info; i++)
        if (!read_carried(model, proto->training_info[i], "training_info"))
            return false;
    model->graph = read_graph(model, proto->graph, NULL, NULL);
    return model->graph != NULL;
}

static bool arrange_model(pare_model *model)
{
    for (size_t i = 0; i < model->functions.count; i++)
        if (!graph_sort(model->functions.items[i]))
            return false;
    return graph_sort(model->graph) && model_link_functions(model);
}

static pare_model *start_model(const char *name, pare_error **error)
{
    pare_model *model = model_new();
    if (model)
        model->source = arena_alloc(&model->arena, sizeof *model->source);
    if (model && model->source)
        return model;
    model_destroy(model);
    error_set(error, "%s: out of memory", name);
    return NULL;
}

/* Reads the model from its source's file, unless it has failed already. A failure is of this
 * kind. */
static pare_model *finish_model(pare_model *model, const char *name, pare_error_kind kind,
                                pare_error **error)
{
    const struct input *file = &model->source->file;
    model->source->loaded_size = file->size;
    bool can_read = !model_has_failed(model) && check_start(file);
    Onnx__ModelProto *proto = can_read ? scan_model(file) : NULL;
    bool is_model = proto && check_complete(model, proto);
    if (is_model && read_model(model, proto) && check_not_replaced(model) && arrange_model(model) &&
        !model_has_failed(model))
        return model;

    const char *cause = can_read && !is_model ? impostor_message(file) : NULL;
    if (!cause)
        cause = model->failure ? pare_error_message(model->failure) : "out of memory";
    error_set(error, "%s: %s", name, cause);
    error_classify(error, kind);
    pare_model_free(model);
    return NULL;
}

pare_model *pare_model_load(const char *path, pare_error **error)
{
    pare_model *model = start_model(path, error);
    if (!model)
        return NULL;

    struct source *source = model->source;
    const char *own_path = arena_text(&model->arena, path);
    const char *problem = own_path ? input_open(&source->file, model, own_path) : NULL;
    bool is_missing = problem && access(path, F_OK) != 0 && errno == ENOENT;
    if (problem)
        model_fail(model, "%s", problem);
    source->folder = folder_of(&model->arena, path);
    (void)lstat(path, &source->entry);
    return finish_model(model, path, is_missing ? PARE_ERROR_NOT_FOUND : PARE_ERROR_MODEL, error);
}

pare_model *pare_model_load_memory(const void *bytes, size_t size, const char *folder,
                                   pare_error **error)
{
    pare_model *model = start_model(memory_name, error);
    if (!model)
        return NULL;

    model->source->file = (struct input){
        .model = model, .path = memory_name, .memory = bytes, .descriptor = -1, .size = size};
    model->source->folder = folder ? arena_text(&model->arena, *folder ? folder : ".") : NULL;
    return finish_model(model, memory_name, PARE_ERROR_MODEL, error);
}

pare_model *model_reload(const pare_model *model, pare_error **error)
{
    const struct source *parent = model->source;
    pare_model *again = start_model(parent->file.path, error);
    if (!again)
        return NULL;

    struct source *source = again->source;
    source->parent = parent;
    source->folder = parent->folder;
    source->entry = parent->entry;
    source->file = parent->file;
    source->file.model = again;
    source->file.owns_descriptor = false;
    return finish_model(again, parent->file.path, PARE_ERROR_MODEL, error);
}

void pare_model_free(pare_model *model)
{
    struct source *source = model ? model->source : NULL;
    if (source) {
        input_close(&source->file);
        for (size_t i = 0; i < source->data_files.count; i++)
            input_close(&((struct data_file *)source->data_files.items[i])->input);
        table_free(&source->data_table);
    }
    model_destroy(model);
}

uint64_t pare_model_loaded_size(const pare_model *model)
{
    return model && model->source ? model->source->loaded_size : 0;
}
