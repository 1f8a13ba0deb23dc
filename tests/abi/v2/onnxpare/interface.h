/* Parts of a rewrite that change names, declared types, inputs, outputs and opsets.
 * Like all others, they take effect at pare_commit. */
#ifndef ONNXPARE_INTERFACE_H
#define ONNXPARE_INTERFACE_H

#include <onnxpare/rewrite.h>

PARE_BEGIN_DECLS

/* Names a value or a draft. A name that is taken gets a number; the main graph's inputs and
 * outputs have the first pick. Only a node may have the empty name. */
PARE_API void pare_rename_value(pare_match *m, pare_value *value, const char *name);
PARE_API void pare_rename_node(pare_match *m, pare_node *node, const char *name);
/* Sets what the file will say of a value or a draft; with NULL, nothing. */
PARE_API void pare_declare(pare_match *m, pare_value *value, const pare_type *type);

/* Drafts an input, which the same rewrite must pass to pare_set_graph_inputs. `fallback`, unless
 * NULL, is its initializer. */
PARE_API pare_value *pare_new_input(pare_match *m, const char *name, const pare_type *type,
                                    const pare_tensor *fallback);
/* Lists a graph's inputs anew, from its present and drafted ones. One that is left out becomes
 * a constant if it has an initializer; else it must have no use after the commit. */
PARE_API void pare_set_graph_inputs(pare_match *m, pare_graph *graph, pare_value *const *values,
                                    size_t count);
/* Lists a graph's outputs anew. Replacements apply to them as to any use. */
PARE_API void pare_set_graph_outputs(pare_match *m, pare_graph *graph, pare_value *const *values,
                                     size_t count);

/* Imports this version of a domain, in the model and in each function that uses the domain.
 * Drafts made after the call are of the new opset. */
PARE_API void pare_set_opset(pare_match *m, const char *domain, int version);
/* Raises the IR version to at least this one. */
PARE_API void pare_require_ir_version(pare_match *m, int64_t version);
#if PARE_ABI_VERSION >= 2
/* Lowers it to this one, which is 4 or later, along with the rest of a rewrite. The caller must
 * know that the model needs no more. */
PARE_API void pare_lower_ir_version(pare_match *m, int64_t version);
#endif

/* Says that the rewrite changes what the model computes because the user asked for it, as a
 * cut does. A check then compares against the model after this rewrite. */
PARE_API void pare_redefine_model(pare_match *m);

PARE_END_DECLS

#endif
