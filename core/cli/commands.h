/* What the command can do. Each of these prints its own errors. */
#ifndef CORE_CLI_COMMANDS_H
#define CORE_CLI_COMMANDS_H

#include "cli/arguments.h"

#include <onnxpare/onnxpare.h>

enum exit_status list_passes(pare_pipeline *pipeline, const struct arguments *arguments);
/* The job is composed. Its pipeline is finished here, while the model loads. */
enum exit_status optimize_model(pare_job *job, pare_pipeline *pipeline,
                                const struct arguments *arguments);
enum exit_status inspect_models(pare_job *job, const struct arguments *arguments);
/* Writes the nodes of a model to a CSV file; with `append`, after those that are there. */
enum exit_status dump_nodes(pare_model *model, const char *path, bool append);

#endif
