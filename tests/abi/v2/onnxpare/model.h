/* Loading and saving models. One thread at a time may use a model. */
#ifndef ONNXPARE_MODEL_H
#define ONNXPARE_MODEL_H

#include <onnxpare/base.h>

PARE_BEGIN_DECLS

/* Reads a model's structure. Its weights stay in the file and its external data files, which
 * stay open until pare_model_free. */
PARE_API pare_model *pare_model_load(const char *path, pare_error **error);
/* `bytes` must outlive the model. External data is looked for in `folder`; with NULL, a model
 * that has any is refused. */
PARE_API pare_model *pare_model_load_memory(const void *bytes, size_t size, const char *folder,
                                            pare_error **error);
PARE_API void pare_model_free(pare_model *model);

typedef enum pare_save_flag {
    /* Put the weights in PATH.data. That is done anyway when the input had external data, or
     * when the model passes 2 GB. */
    PARE_SAVE_EXTERNAL_DATA = 1,
#if PARE_ABI_VERSION >= 2
    /* Give each overload of a local function a name of its own, for a runtime that mixes overloads
     * up. Such calls then run the function's body, even where the runtime has a kernel. */
    PARE_SAVE_NO_OVERLOADS = 2,
#endif
} pare_save_flag;

/* Writes the model; `flags` is a sum of pare_save_flag. `path` may be the input. After a
 * failure, the files that were there are as they were. */
PARE_API pare_status pare_model_save(pare_model *model, const char *path, unsigned flags,
                                     pare_error **error);
/* Writes the model with its weights inside. The caller frees `*bytes` with free(). */
PARE_API pare_status pare_model_save_memory(pare_model *model, void **bytes, size_t *size,
                                            pare_error **error);
/* Makes a save of this model, under way or to come, clean up and fail. It is safe in a signal
 * handler and on any thread. */
PARE_API void pare_model_interrupt(pare_model *model);

/* Bytes read from, or last written to, the model's file and its external data. */
PARE_API uint64_t pare_model_loaded_size(const pare_model *model);
PARE_API uint64_t pare_model_saved_size(const pare_model *model);

#if PARE_ABI_VERSION >= 2
/* As pare_model_interrupt, and also makes a run on this model fail soon. A call of ONNX Runtime in
 * the model check ends first. It is safe on any thread, but not in a signal handler. */
PARE_API void pare_model_stop(pare_model *model);
/* Writes the model with its weights inside to an open file, pipe or socket, which stays open. */
PARE_API pare_status pare_model_save_stream(pare_model *model, int descriptor, pare_error **error);
/* The path of a data file that was there before the last save and that it replaced; else NULL. Any
 * other model that points to that file now reads the wrong weights, so tell the user. */
PARE_API const char *pare_model_replaced_data(const pare_model *model);
/* Whether `path` leads to a file that the model was read from, or to the data file that it last
 * wrote. */
PARE_API bool pare_model_uses_file(const pare_model *model, const char *path);
#endif

/* Checks the structure: order, scopes and use lists. It knows no operator. */
PARE_API pare_status pare_model_verify(const pare_model *model, pare_error **error);

PARE_END_DECLS

#endif
