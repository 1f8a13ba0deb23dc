/* What a model holds, counted without reading its weights. Where memory runs out, the arena has
 * failed. */
#ifndef CORE_JOB_CENSUS_H
#define CORE_JOB_CENSUS_H

#include "base/list.h"
#include "base/table.h"

#include <onnxpare/graph.h>

struct tally_entry {
    const char *label;
    size_t count;
    const char *text; /* shown in place of the count, unless NULL */
};

/* Entries by label, in the order of their arrival. Starts as zeros. */
struct tally {
    struct list entries;
    struct table by_label;
};

/* The entry with this label, which is made if there is none. NULL when there is no memory. */
struct tally_entry *tally_enter(struct tally *tally, struct arena *arena, const char *label);
struct tally_entry *tally_find(const struct tally *tally, const char *label);
void tally_sort(struct tally *tally);
void tally_free(struct tally *tally);

/* Subgraphs and function bodies count too. Starts as zeros. */
struct census {
    const char *title;
    struct tally operators; /* sorted */
    struct tally interface; /* versions, inputs and outputs */
    size_t nodes;
    size_t initializers;
    uint64_t bytes; /* 0 for a model that is in no file */
};

void census_count(struct census *census, struct arena *arena, pare_model *model);
void census_describe_interface(struct census *census, struct arena *arena, const pare_model *model);
void census_free(struct census *census);

#endif
