/* Showing what a job tells. */
#ifndef CORE_CLI_SHOW_H
#define CORE_CLI_SHOW_H

#include "cli/arguments.h"

/* Prints the job's events from now on, as far as --quiet and --verbose ask for them. */
void show_events(pare_job *job, const struct arguments *arguments);
void clear_progress(void);
/* Prints the job's tables. */
enum exit_status show_summary(const pare_job *job);

#endif
