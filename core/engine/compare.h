/* The comparisons of pattern text. Each is true only where it is proved. */
#ifndef CORE_ENGINE_COMPARE_H
#define CORE_ENGINE_COMPARE_H

#include "rewrite/transaction.h"

/* What a variable holds when it is bound to an attribute, and to a dim. An attribute takes its
 * usual spelling, so an axis counts from the front. */
struct binding binding_of_attribute(pare_match *m, const pare_node *node, const char *name,
                                    const pare_attribute *value);
struct binding binding_of_dim(pare_match *m, pare_dim dim);
bool variables_equal(const struct binding *a, const struct binding *b);

/* Whether a value of the node's attribute or operand `name` equals the wanted one, in any
 * spelling. */
bool means_the_same(pare_match *m, const pare_node *node, const char *name,
                    const pare_attribute *found, const pare_attribute *wanted);
/* For a test that lists values. */
bool passes_test(pare_match *m, const struct binding *left, const struct test *test);
/* False for a list and a single value, or a string and a number: neither `=` nor `!=` holds. */
bool kinds_are_comparable(pare_attribute_kind a, pare_attribute_kind b);
/* A condition on a variable of a missing optional node holds. */
bool condition_holds(pare_match *m, const struct condition *condition);

#endif
