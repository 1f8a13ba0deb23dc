/* From a model's file to its unpacked messages, with the weights left on disk. */
#ifndef CORE_IO_SCAN_H
#define CORE_IO_SCAN_H

#include "io/source.h"

/* The messages live in the model's arena, and each tensor has a struct payload. NULL has made the
 * model fail. */
Onnx__ModelProto *scan_model(const struct input *input);

#endif
