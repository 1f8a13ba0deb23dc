/* What an operator's nodes may hold, and what its attributes mean for one node. */
#ifndef CORE_OPERATOR_SIGNATURE_H
#define CORE_OPERATOR_SIGNATURE_H

#include "operator/catalogue.h"

struct signature {
    size_t least_inputs;
    size_t most_inputs;
    size_t least_outputs;
    size_t most_outputs;
    const char *attributes; /* as for pare_operator_set_signature; NULL for any */
};

/* One word of `attributes`. */
struct attribute_spec {
    char name[64];
    pare_attribute_kind kind;
    bool is_required;
};

/* signature.c */

/* NULL when no plugin has given one. */
const struct signature *node_signature(const pare_node *node);
/* Takes the first attribute off a list, which may be NULL. False when none is left. */
bool signature_next(const char **attributes, struct attribute_spec *spec);
bool signature_find(const struct signature *signature, const char *name,
                    struct attribute_spec *spec);
/* True also when nothing is known of the operator's attributes. */
bool node_takes_attribute(const pare_node *node, const char *name);
/* As a signature spells it, such as "ints". */
const char *attribute_kind_name(pare_attribute_kind kind);
/* What makes the node invalid; or NULL. */
const char *signature_fault(struct arena *arena, const pare_node *node);

/* attribute-rule.c */

/* The node's attribute, or its default, also one that depends on the operands; or NULL. */
const pare_attribute *attribute_or_implied(struct arena *arena, const pare_node *node,
                                           const char *name);
/* The usual spelling of a value of this attribute of the node; NULL when that is not known. */
const pare_attribute *attribute_normalized(struct arena *arena, const pare_node *node,
                                           const char *name, const pare_attribute *value);
/* A copy of `count` integers. `kind` says whether they are a list. */
const pare_attribute *attribute_of_ints(struct arena *arena, pare_attribute_kind kind,
                                        const int64_t *numbers, size_t count);

#endif
