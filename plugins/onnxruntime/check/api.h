/* The part of ONNX Runtime's C API that the check uses, so that no header of it is needed.
 *
 * That API is a table of functions which only ever grows at its end, so each entry is declared by
 * its position. tests/onnxruntime/same-api.c compares all of this with the real header.
 */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_API_H
#define PLUGINS_ONNXRUNTIME_CHECK_API_H

#include <stddef.h>
#include <stdint.h>

/* That of ONNX Runtime 1.14. Every later release serves it too. */
enum { API_VERSION = 14 };

enum { LOG_ONLY_FATAL = 4, OPTIMIZE_NOTHING = 0 };
enum { VALUE_TENSOR = 1, VALUE_SEQUENCE = 2, VALUE_MAP = 3 };

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtEnv OrtEnv;
typedef struct OrtRunOptions OrtRunOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtSessionOptions OrtSessionOptions;
typedef struct OrtStatus OrtStatus;
typedef struct OrtTensorTypeAndShapeInfo OrtTensorTypeAndShapeInfo;
typedef struct OrtValue OrtValue;

/* ENTRY(position, result, name, parameters...). Each `unsigned` is an enum in the real header. */
#define API_ENTRIES(ENTRY)                                                                         \
    ENTRY(2, const char *, GetErrorMessage, const OrtStatus *)                                     \
    ENTRY(3, OrtStatus *, CreateEnv, unsigned, const char *, OrtEnv **)                            \
    ENTRY(6, OrtStatus *, DisableTelemetryEvents, const OrtEnv *)                                  \
    ENTRY(7, OrtStatus *, CreateSession, const OrtEnv *, const char *, const OrtSessionOptions *,  \
          OrtSession **)                                                                           \
    ENTRY(9, OrtStatus *, Run, OrtSession *, const OrtRunOptions *, const char *const *,           \
          const OrtValue *const *, size_t, const char *const *, size_t, OrtValue **)               \
    ENTRY(10, OrtStatus *, CreateSessionOptions, OrtSessionOptions **)                             \
    ENTRY(22, OrtStatus *, SetSessionLogSeverityLevel, OrtSessionOptions *, int)                   \
    ENTRY(23, OrtStatus *, SetSessionGraphOptimizationLevel, OrtSessionOptions *, unsigned)        \
    ENTRY(24, OrtStatus *, SetIntraOpNumThreads, OrtSessionOptions *, int)                         \
    ENTRY(48, OrtStatus *, CreateTensorAsOrtValue, OrtAllocator *, const int64_t *, size_t,        \
          unsigned, OrtValue **)                                                                   \
    ENTRY(51, OrtStatus *, GetTensorMutableData, OrtValue *, void **)                              \
    ENTRY(52, OrtStatus *, FillStringTensor, OrtValue *, const char *const *, size_t)              \
    ENTRY(60, OrtStatus *, GetTensorElementType, const OrtTensorTypeAndShapeInfo *, unsigned *)    \
    ENTRY(61, OrtStatus *, GetDimensionsCount, const OrtTensorTypeAndShapeInfo *, size_t *)        \
    ENTRY(62, OrtStatus *, GetDimensions, const OrtTensorTypeAndShapeInfo *, int64_t *, size_t)    \
    ENTRY(65, OrtStatus *, GetTensorTypeAndShape, const OrtValue *, OrtTensorTypeAndShapeInfo **)  \
    ENTRY(67, OrtStatus *, GetValueType, const OrtValue *, unsigned *)                             \
    ENTRY(78, OrtStatus *, GetAllocatorWithDefaultOptions, OrtAllocator **)                        \
    ENTRY(80, OrtStatus *, GetValue, const OrtValue *, int, OrtAllocator *, OrtValue **)           \
    ENTRY(81, OrtStatus *, GetValueCount, const OrtValue *, size_t *)                              \
    ENTRY(82, OrtStatus *, CreateValue, const OrtValue *const *, size_t, unsigned, OrtValue **)    \
    ENTRY(92, void, ReleaseEnv, OrtEnv *)                                                          \
    ENTRY(93, void, ReleaseStatus, OrtStatus *)                                                    \
    ENTRY(95, void, ReleaseSession, OrtSession *)                                                  \
    ENTRY(96, void, ReleaseValue, OrtValue *)                                                      \
    ENTRY(99, void, ReleaseTensorTypeAndShapeInfo, OrtTensorTypeAndShapeInfo *)                    \
    ENTRY(100, void, ReleaseSessionOptions, OrtSessionOptions *)                                   \
    ENTRY(127, OrtStatus *, GetStringTensorElementLength, const OrtValue *, size_t, size_t *)      \
    ENTRY(128, OrtStatus *, GetStringTensorElement, const OrtValue *, size_t, size_t, void *)      \
    ENTRY(130, OrtStatus *, AddSessionConfigEntry, OrtSessionOptions *, const char *,              \
          const char *)                                                                            \
    ENTRY(192, OrtStatus *, HasValue, const OrtValue *, int *)                                     \
    ENTRY(228, OrtStatus *, RegisterCustomOpsLibrary_V2, OrtSessionOptions *, const char *)

struct api {
#define DECLARE(position, result, name, ...) result (*name)(__VA_ARGS__);
    API_ENTRIES(DECLARE)
#undef DECLARE
};

typedef void api_entry_fn(void);

/* What the library's function OrtGetApiBase gives. */
struct api_base {
    api_entry_fn *const *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
};

#endif
