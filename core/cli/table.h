/* Tables on the standard output. */
#ifndef CORE_CLI_TABLE_H
#define CORE_CLI_TABLE_H

#include "cli/census.h"

/* Shows models side by side, a column each. */
void print_comparison(const struct census *models, size_t count);
/* Shows how often each pass fired. */
void print_fired_passes(const pare_pipeline *pipeline, const pare_run *run);

#endif
