/* A message for the user, written by code that does not itself end the run. */
#ifndef PLUGINS_SUPPORT_ARGUMENTS_PROBLEM_H
#define PLUGINS_SUPPORT_ARGUMENTS_PROBLEM_H

#include <onnxpare/base.h>

/* Starts as zeros. Text that does not fit is cut off. */
struct problem {
    char text[2048];
};

/* Both return false, for a function that fails to return in turn. */
bool problem_set(struct problem *problem, const char *format, ...) PARE_PRINTF(2, 3);
bool problem_append(struct problem *problem, const char *format, ...) PARE_PRINTF(2, 3);

#endif
