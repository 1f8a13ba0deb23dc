/* What the files of inference share. */
#ifndef CORE_OPERATOR_FACTS_H
#define CORE_OPERATOR_FACTS_H

#include "operator/infer.h"

/* What is known of one value. */
struct facts {
    const pare_type *type;
    const pare_tensor *constant;
    const pare_dim *contents;
    size_t count;
    bool is_unproved;
};

struct pare_inference {
    struct inferrer *inferrer;
    pare_node *node;
    bool reads_unproved; /* asked once, as a rule may require something of each input */
    struct facts *outputs;
    struct arena *arena;
};

/* facts.c */

struct facts facts_of(const pare_value *value);
/* These make the value's readers stale, if anything changes. */
void store_facts(pare_value *value, const struct facts *facts);
void store_type(pare_value *value, const pare_type *type);
/* What the file says of the value: without its shape, and as far as that can be believed.
 * Where it gives no shape, the second has the one that PARE_ELEMENTWISE implies. */
const pare_type *declared_element_type(const pare_value *value);
const pare_type *trusted_declaration(const struct inferrer *inferrer, const pare_value *value);
/* Whether what is known of an input rests on a stored shape or a dim's name. */
bool reads_unproved(const pare_node *node);
/* Gives the main graph's inputs their types. */
void store_input_types(const struct inferrer *inferrer);

/* suppose.c */

/* The type that is supposed of the value for now, or else `proved`. */
const pare_type *supposed_type(const struct inferrer *inferrer, const pare_value *value,
                               const pare_type *proved);
/* Goes on with a search, in a body that has just been inferred for a call. */
void search_called_body(struct node_search *search, pare_graph *body);

/* infer.c */

/* With NULL for `types`, only the declared element types of the inputs are known. */
void infer_graph(struct inferrer *inferrer, pare_graph *graph, const pare_type *const *types);

#endif
