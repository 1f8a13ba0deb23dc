/* All that a plugin needs: its descriptor, and the calls that register its parts.
 *
 * `init` runs once for each pass that a pipeline makes of the plugin. Callbacks may then run
 * on several models at once, so they keep no state outside their match. Text passed to a
 * registry is copied. An error sticks to the registry and fails the loading.
 */
#ifndef ONNXPARE_PLUGIN_H
#define ONNXPARE_PLUGIN_H

#include <onnxpare/check.h>
#include <onnxpare/interface.h>
#include <onnxpare/model.h>
#include <onnxpare/operator.h>
#include <onnxpare/options.h>
#include <onnxpare/query.h>
#include <onnxpare/rewrite.h>

PARE_BEGIN_DECLS

/* A plugin's one exported symbol, `pare_plugin`. PARE_PLUGIN defines it. */
typedef struct pare_descriptor {
    uint32_t size;
    uint32_t abi_version;
    const char *name;
    const char *summary;
    pare_status (*init)(pare_registry *r);
} pare_descriptor;

#ifdef __cplusplus
#define PARE_EXTERN extern "C"
#else
#define PARE_EXTERN extern
#endif

/* `name` is that of the shared object, without ".so". */
#define PARE_PLUGIN(name, summary, init)                                                           \
    PARE_EXTERN PARE_API const pare_descriptor pare_plugin;                                        \
    const pare_descriptor pare_plugin = {sizeof(pare_descriptor), PARE_ABI_VERSION, name, summary, \
                                         init}

/* Rules. The core tries them on each node of every graph, in topological order. */

/* Makes one rewrite: returns the result of pare_commit or pare_reject. */
typedef pare_status pare_rule_fn(pare_match *m, void *data);

/* Calls `rule` for each way in which `pattern` matches, until one commits. Standard operators
 * match from opset 7 on. docs/patterns.md describes the text. */
PARE_API pare_status pare_add_rule(pare_registry *r, const char *pattern, pare_rule_fn *rule,
                                   void *data);
/* A rule with no conditions beyond its pattern, which emits `replacement`. */
PARE_API pare_status pare_add_replacement(pare_registry *r, const char *pattern,
                                          const char *replacement);
/* After one of those two has failed on its text: why, and where, counting from 1. The lines of
 * a replacement are numbered on from those of its pattern. Else NULL. */
PARE_API const char *pare_text_error(const pare_registry *r, size_t *line, size_t *column);
/* Calls `rule` with each node that pare_node_is one of `operators` as the root, in any opset.
 * With NULL, it gets every node, also opaque ones. */
PARE_API pare_status pare_add_node_rule(pare_registry *r, const char *operators, pare_rule_fn *rule,
                                        void *data);
#if PARE_ABI_VERSION >= 2
/* The same for each node that has any of `traits`, which is a sum of pare_trait. */
PARE_API pare_status pare_add_trait_rule(pare_registry *r, unsigned traits, pare_rule_fn *rule,
                                         void *data);
#endif

/* Passes that walk by hand. They may make any number of rewrites with the one match.
 * They return PARE_FAILED to stop the run; any other status goes on. */

typedef pare_status pare_graph_fn(pare_match *m, pare_graph *graph, void *data);

/* Called for every graph, subgraph and function body, outer ones first. */
PARE_API pare_status pare_add_graph_pass(pare_registry *r, pare_graph_fn *pass, void *data);
/* Called for the main graph alone. */
PARE_API pare_status pare_add_model_pass(pare_registry *r, pare_graph_fn *pass, void *data);

/* The stage where `--enable` puts the pass. In their order: "edit", "prepare", "simplify" (the
 * default), "convert" and "finish". "edit", "convert" and "finish" run once. */
PARE_API pare_status pare_set_stage(pare_registry *r, const char *stage);
/* Zeroed memory for a callback's `data`, freed with the pipeline. */
PARE_API void *pare_registry_alloc(pare_registry *r, size_t size);

PARE_END_DECLS

#endif
