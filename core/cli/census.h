/* What a model holds, counted without reading its weights. */
#ifndef CORE_CLI_CENSUS_H
#define CORE_CLI_CENSUS_H

#include <onnxpare/onnxpare.h>

struct tally_entry {
    char *label;
    size_t count;
    char *text; /* shown in place of the count, unless NULL */
};

/* Entries by label, in the order of their arrival. Starts as zeros. */
struct tally {
    struct tally_entry **entries;
    size_t count;
    void *tree;
};

/* The entry with this label, which is made if there is none. */
struct tally_entry *tally_enter(struct tally *tally, const char *label);
const struct tally_entry *tally_find(const struct tally *tally, const char *label);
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

void census_count(struct census *census, pare_model *model);
void census_describe_interface(struct census *census, const pare_model *model);
void census_free(struct census *census);

/* The caller frees these: "com.acme::Op", and "[batch, 3, ?]" or "" for an unknown rank. */
char *operator_label(const pare_node *node);
char *shape_text(const pare_type *type);

#endif
