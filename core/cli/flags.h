/* The command's flags: those of a job, and then its own. */
#ifndef CORE_CLI_FLAGS_H
#define CORE_CLI_FLAGS_H

#include <onnxpare/job.h>

/* In the order of the help; NULL after the last. */
const pare_flag *flag_at(size_t index);
/* Whether the command acts on the flag itself, and does not pass it on to the job. */
bool flag_is_own(const pare_flag *flag);
/* The q of -q; 0 for a flag that has none. */
char flag_letter(const pare_flag *flag);

void print_help(void);

#endif
