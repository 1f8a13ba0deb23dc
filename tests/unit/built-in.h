/* Pipelines whose plugins are functions of the test program. */
#ifndef TESTS_UNIT_BUILT_IN_H
#define TESTS_UNIT_BUILT_IN_H

#include <onnxpare/pipeline.h>
#include <onnxpare/plugin.h>

typedef pare_status init_fn(pare_registry *r);

/* It knows nothing that is installed, and looks for pipeline files in `folder`. */
pare_pipeline *pipeline_without_plugins(const char *folder);
void add_built_in(pare_pipeline *pipeline, const char *name, init_fn *init);
/* A finished pipeline that runs one pass, named "test". */
pare_pipeline *pipeline_of(init_fn *init, pare_error **error);

#endif
