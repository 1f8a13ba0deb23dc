/* The comparisons of pattern text. Each is true only where it is proved. */
#ifndef CORE_ENGINE_COMPARE_H
#define CORE_ENGINE_COMPARE_H

#include "rewrite/transaction.h"

/* What a variable holds when it is bound to an attribute, and to a dim. */
struct binding binding_of_attribute(const pare_attribute *attribute);
struct binding binding_of_dim(pare_match *m, pare_dim dim);
bool variables_equal(const struct binding *a, const struct binding *b);

/* Whether a value of the node's attribute or operand `name` equals the wanted one, in any
 * spelling. */
bool means_the_same(pare_match *m, const pare_node *node, const char *name,
                    const pare_attribute *found, const pare_attribute *wanted);
/* Whether `found`, which is the setting's attribute of the node, passes its test of values. */
bool attribute_passes(pare_match *m, const pare_node *node, const struct setting *setting,
                      const pare_attribute *found);
/* A condition on a variable of a missing optional node holds. */
bool condition_holds(pare_match *m, const struct condition *condition);

#endif
