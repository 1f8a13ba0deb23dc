/* A model that is being mutated, as unpacked messages. */
#ifndef TESTS_FUZZ_MUTANT_H
#define TESTS_FUZZ_MUTANT_H

#include "base/list.h"
#include "io/onnx.pb-c.h"

struct mutant {
    struct arena arena;
    unsigned seed;
    Onnx__ModelProto *model;
};

/* A random number below `limit`, which is not 0. */
size_t draw(struct mutant *mutant, size_t limit);
/* NULL when the list is empty. */
void *draw_item(struct mutant *mutant, const struct list *list);

/* Mends what the reader would refuse: undefined names, names that are defined twice, and tensors
 * whose data does not fit their dims. */
void repair(struct mutant *mutant);

#endif
