/* Checkers: plugins that judge the result of a run, and find the rewrite that broke it. */
#ifndef ONNXPARE_CHECK_H
#define ONNXPARE_CHECK_H

#include <onnxpare/base.h>

PARE_BEGIN_DECLS

typedef struct pare_check pare_check;

/* Runs after the last stage. Returns PARE_OK, or the result of pare_check_fail. */
typedef pare_status pare_check_fn(pare_check *check, void *data);
PARE_API pare_status pare_add_checker(pare_registry *r, pare_check_fn *checker, void *data);

PARE_API const pare_options *pare_check_options(const pare_check *check);
/* The optimized model, still with what inference knows of it. */
PARE_API pare_model *pare_check_model(const pare_check *check);
/* How many rewrites the run made, and after how many of them the model was the reference:
 * the last that called pare_redefine_model, or 0. */
PARE_API size_t pare_check_rewrite_count(const pare_check *check);
PARE_API size_t pare_check_reference(const pare_check *check);
/* Reads the input again and repeats the first `rewrites` rewrites. The model, and a description
 * of the last rewrite with its pass and nodes, last until the next replay or the end of the
 * check. NULL fails the run: return PARE_FAILED. */
PARE_API pare_model *pare_check_replay(pare_check *check, size_t rewrites,
                                       const char **description);

PARE_API void pare_check_note(pare_check *check, const char *format, ...) PARE_PRINTF(2, 3);
PARE_API void pare_check_warn(pare_check *check, const char *format, ...) PARE_PRINTF(2, 3);
#if PARE_ABI_VERSION >= 2
/* Keeps a measured number for pare_run_figure. A later one of the same name replaces it. */
PARE_API void pare_check_record(pare_check *check, const char *name, double number);
#endif
/* Ends the run with PARE_CHECK_FAILED or PARE_FAILED, and returns that status. */
PARE_API pare_status pare_check_fail(pare_check *check, pare_status status, const char *format, ...)
    PARE_PRINTF(3, 4);

PARE_END_DECLS

#endif
