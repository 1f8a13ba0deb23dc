/* What is known of each operator without looking at its operands. */
#ifndef PLUGINS_OPS_TABLE_TABLE_H
#define PLUGINS_OPS_TABLE_TABLE_H

#include <onnxpare/plugin.h>

/* The newest opsets that these tables describe. Nodes of later ones are left alone. */
enum { LAST_OPSET = 29, LAST_ML_OPSET = 5 };

enum { NAME_SIZE = 48 };

/* Takes the first of some names, which are separated by spaces. False when none is left. */
bool take_name(const char **names, char name[NAME_SIZE]);

/* Defines the operators, with their traits and attribute defaults. */
void add_definitions(pare_registry *r);
/* Says which operators are steps, and which pass a last bit on to one. */
void add_steps(pare_registry *r);
/* Says how many operands and outputs they have, and which attributes. */
void add_signatures(pare_registry *r);
/* Gives the defaults that depend on the operands, and says how axes count. */
void add_attribute_rules(pare_registry *r);
/* Names the operands that are inputs. */
void add_operands(pare_registry *r);
/* Limits the element types for which passes emit an operator. */
void add_emitted_dtypes(pare_registry *r);
/* Marks the nodes that use what recent opsets allow of an older operator. */
void add_new_forms(pare_registry *r);

#endif
