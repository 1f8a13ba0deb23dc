/* Making the errors that the public functions hand out. */
#ifndef CORE_BASE_ERROR_H
#define CORE_BASE_ERROR_H

#include <onnxpare/base.h>

#include <stdarg.h>

/* These return PARE_FAILED. They set `*error` unless `error` is NULL or it is set already. */
pare_status error_set(pare_error **error, const char *format, ...) PARE_PRINTF(2, 3);
pare_status error_vset(pare_error **error, const char *format, va_list arguments) PARE_PRINTF(2, 0);
pare_status error_no_memory(pare_error **error);
/* Gives the error a kind, if it is set and has none yet. Returns PARE_FAILED. */
pare_status error_classify(pare_error **error, pare_error_kind kind);

#endif
