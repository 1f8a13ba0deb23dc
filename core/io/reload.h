/* Reading a model's input a second time. */
#ifndef CORE_IO_RELOAD_H
#define CORE_IO_RELOAD_H

#include <onnxpare/base.h>

/* A new model as `model` was when it was loaded. Free it before `model`. */
pare_model *model_reload(const pare_model *model, pare_error **error);

#endif
