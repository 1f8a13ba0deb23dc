/* Which IR version goes with an opset. */
#ifndef PLUGINS_EDIT_OPSET_VERSIONS_H
#define PLUGINS_EDIT_OPSET_VERSIONS_H

#include <stdint.h>

enum { OLDEST_LOWERED_OPSET = 11 };

/* The IR version that came with a standard opset. */
int64_t ir_version_for(int opset);
/* The same for ai.onnx.ml. */
int64_t ir_version_for_ml(int opset);

#endif
