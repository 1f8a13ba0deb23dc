/* The values whose last bit matters: the table behind pare_last_bit_matters. */
#ifndef CORE_OPERATOR_LAST_BIT_H
#define CORE_OPERATOR_LAST_BIT_H

#include "operator/catalogue.h"

/* Starts as zeros but for the model. A lack of memory fails the model. */
struct last_bits {
    pare_model *model;
    struct arena arena;
    struct trace *traces; /* by value id; NULL until the first question */
    size_t capacity;
    struct list rising;   /* of pare_value: its readers have yet to learn of its data */
    struct list marked;   /* of pare_value: its sources have yet to learn that it reaches a step */
    bool has_seen_change; /* to the model, since the table was made */
};

bool last_bit_matters(struct last_bits *bits, const pare_value *value);

/* These two keep the answers safe through a commit, at a cost in proportion to its size. */
void last_bits_add_node(struct last_bits *bits, const pare_node *node);
void last_bits_replace(struct last_bits *bits, pare_value *old, pare_value *replacement);
/* A step that a rewrite has removed still counts until this is called, between sweeps. */
void last_bits_refresh(struct last_bits *bits);
void last_bits_free(struct last_bits *bits);

#endif
