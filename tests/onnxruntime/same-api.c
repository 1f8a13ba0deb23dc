/* Compiles only if what the model check declares of ONNX Runtime agrees with its real header. */
#include "onnxruntime/check/api.h"

#include <assert.h>
#include <onnxruntime_c_api.h>

#define SAME_ENTRY(position, result, name, ...)                                                    \
    static_assert(offsetof(OrtApi, name) == (position) * sizeof(api_entry_fn *), #name);           \
    static_assert(_Generic(((OrtApi *)0)->name, result(*)(__VA_ARGS__) : 1, default : 0), #name);
API_ENTRIES(SAME_ENTRY)

#define SAME_PLACE(name)                                                                           \
    static_assert(offsetof(OrtApiBase, name) == offsetof(struct api_base, name), #name)
SAME_PLACE(GetApi);
SAME_PLACE(GetVersionString);

#define SAME_NUMBER(ours, theirs) static_assert((int)(ours) == (int)(theirs), #theirs)
SAME_NUMBER(LOG_ONLY_FATAL, ORT_LOGGING_LEVEL_FATAL);
SAME_NUMBER(OPTIMIZE_NOTHING, ORT_DISABLE_ALL);
SAME_NUMBER(VALUE_TENSOR, ONNX_TYPE_TENSOR);
SAME_NUMBER(VALUE_SEQUENCE, ONNX_TYPE_SEQUENCE);
SAME_NUMBER(VALUE_MAP, ONNX_TYPE_MAP);
