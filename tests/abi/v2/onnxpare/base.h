/* Types that every other header uses: handles, statuses, errors and limits. */
#ifndef ONNXPARE_BASE_H
#define ONNXPARE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define PARE_BEGIN_DECLS extern "C" {
#define PARE_END_DECLS }
#else
#define PARE_BEGIN_DECLS
#define PARE_END_DECLS
#endif

/* The version of the API that a source file asks for. To get a later one than 1, define this
 * before the first header. A plugin then loads only in releases that have that version. */
#ifndef PARE_ABI_VERSION
#define PARE_ABI_VERSION 1
#endif
#define PARE_NEWEST_ABI_VERSION 2
#if PARE_ABI_VERSION < 1 || PARE_ABI_VERSION > PARE_NEWEST_ABI_VERSION
#error "these headers do not have that PARE_ABI_VERSION"
#endif

#define PARE_API __attribute__((visibility("default")))
#define PARE_PRINTF(text, rest) __attribute__((format(printf, text, rest)))

/* No tensor has more axes. A value that would have more has an unknown rank. */
#define PARE_MAX_RANK 32
/* No value with more elements carries symbolic contents. */
#define PARE_MAX_CONTENTS 64

PARE_BEGIN_DECLS

/* All of these belong to their model, and are freed with it. */
typedef struct pare_model pare_model;
typedef struct pare_graph pare_graph;
typedef struct pare_node pare_node;
typedef struct pare_value pare_value;
typedef struct pare_use pare_use;
typedef struct pare_attribute pare_attribute;
typedef struct pare_type pare_type;
typedef struct pare_tensor pare_tensor;

/* A rewrite in the making; see rewrite.h. */
typedef struct pare_match pare_match;
/* What a plugin registers its parts with; see plugin.h. */
typedef struct pare_registry pare_registry;
/* The values of one pass's options; see options.h. */
typedef struct pare_options pare_options;

typedef enum pare_status {
    PARE_OK = 0,
    PARE_REJECTED = 1,    /* a rewrite does not apply; nothing has changed */
    PARE_FAILED = 2,      /* bad input, or no memory or disk left */
    PARE_CHECK_FAILED = 3 /* the optimized model computes something else */
} pare_status;

/* The answer to a question that may have none. Compare it with PARE_YES or PARE_NO. */
typedef enum pare_truth { PARE_MAYBE = 0, PARE_YES = 1, PARE_NO = 2 } pare_truth;

/* What a function that returns a rank or a count gives when it has none. */
enum {
    PARE_UNKNOWN = -1, /* not known before the model runs */
    PARE_ABSENT = -2   /* an optional operand that was left out */
};

/* A function with a `pare_error **` parameter sets it when it fails, unless it is NULL.
 * The caller frees the error. */
typedef struct pare_error pare_error;

PARE_API const char *pare_error_message(const pare_error *error);
PARE_API void pare_error_free(pare_error *error);

#if PARE_ABI_VERSION >= 2
/* What is at fault. A later release may add kinds, and give one to an error that had none. */
typedef enum pare_error_kind {
    PARE_ERROR_OTHER = 0,
    PARE_ERROR_NOT_FOUND = 1, /* no such model, pipeline file, or folder for the output */
    PARE_ERROR_FLAG = 2,      /* a job has no such flag, or the flag no such value */
    PARE_ERROR_PIPELINE = 3,  /* a pipeline file, an option or a plugin */
    PARE_ERROR_MODEL = 4,     /* the model cannot be read */
    PARE_ERROR_WRITE = 5,     /* the model cannot be written */
    PARE_ERROR_CHECK = 6      /* the optimized model computes something else */
} pare_error_kind;

PARE_API pare_error_kind pare_error_kind_of(const pare_error *error);
#endif

/* The library's release, such as "1.0.0". */
PARE_API const char *pare_version(void);

/* How many typing slips lie between two names, whatever their letter case.
 * SIZE_MAX when there are too many to suggest one for the other. */
PARE_API size_t pare_name_distance(const char *typed, const char *known);

PARE_END_DECLS

#endif
