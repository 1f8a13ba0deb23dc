/* Where the model comes from, and where it and the report go. */
#ifndef CORE_CLI_FILES_H
#define CORE_CLI_FILES_H

#include "cli/arguments.h"

struct files {
    const char *input;
    const char *output; /* NULL when nothing is to be written */
    const char *report; /* or NULL */
    int stream;         /* the descriptor for a model on the standard output; else -1 */
};

/* If the model is to go to the standard output, keeps that for it and sends all text to the
 * standard error. Close the files either way. */
enum exit_status files_choose(struct files *files, const struct arguments *arguments);
void files_close(struct files *files);
/* An interrupt cleans up, and then ends the process by its signal. */
enum exit_status files_save(const struct files *files, pare_job *job, pare_model *model);
/* Prints an error if --report names a file of the input or of the output. `model` may be NULL. */
bool report_would_overwrite(const struct files *files, const pare_model *model);

#endif
