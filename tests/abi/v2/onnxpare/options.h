/* Options of a pass, which `[pass.NAME]` sections and `--set` fill.
 *
 * Every pass has `max-growth` (1MiB; 0 is no limit) and `as-function` (no) without adding them.
 * Adding one of those again changes its default.
 */
#ifndef ONNXPARE_OPTIONS_H
#define ONNXPARE_OPTIONS_H

#include <onnxpare/base.h>

PARE_BEGIN_DECLS

typedef enum pare_option_kind {
    PARE_OPTION_TEXT = 0,
    PARE_OPTION_FLAG = 1, /* yes or no */
    PARE_OPTION_INT = 2,
    PARE_OPTION_SIZE = 3, /* bytes: 4096, 64KiB, 1MiB */
    PARE_OPTION_NUMBER = 4,
    PARE_OPTION_LIST = 5 /* texts; each assignment adds one */
} pare_option_kind;

/* `fallback` is written as in a pipeline file; with NULL the option starts unset. */
PARE_API pare_status pare_add_option(pare_registry *r, const char *name, pare_option_kind kind,
                                     const char *fallback, const char *help);

/* Values are checked against their kind before a pass runs. An unset one is NULL, false or 0. */
PARE_API const char *pare_option_text(const pare_options *options, const char *name);
PARE_API bool pare_option_flag(const pare_options *options, const char *name);
PARE_API int64_t pare_option_int(const pare_options *options, const char *name);
PARE_API size_t pare_option_size(const pare_options *options, const char *name);
PARE_API double pare_option_number(const pare_options *options, const char *name);
PARE_API size_t pare_option_count(const pare_options *options, const char *name);
PARE_API const char *pare_option_item(const pare_options *options, const char *name, size_t index);
#if PARE_ABI_VERSION >= 2
/* For an option that names a file: the bytes that pare_pipeline_add_file gave that name, which last
 * as long as the pipeline. NULL means that the file is to be read from the disk. */
PARE_API const void *pare_option_file(const pare_options *options, const char *name, size_t *size);
#endif

/* Called once when the options have their values. It may check them, and register more. */
typedef pare_status pare_configure_fn(pare_registry *r, const pare_options *options, void *data);
PARE_API pare_status pare_on_configure(pare_registry *r, pare_configure_fn *configure, void *data);
/* Fails the configuration, naming the file and line where item `index` of the option was set.
 * `column` counts from 1 within the value; 0 gives none. Returns PARE_FAILED. */
PARE_API pare_status pare_option_error(pare_registry *r, const char *name, size_t index,
                                       size_t column, const char *format, ...) PARE_PRINTF(5, 6);

PARE_END_DECLS

#endif
