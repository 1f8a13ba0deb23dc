/* A pass: what one call of a plugin's `init` has registered. */
#ifndef CORE_OPERATOR_PASS_H
#define CORE_OPERATOR_PASS_H

#include "base/list.h"
#include "base/table.h"

#include <onnxpare/plugin.h>

/* The operator definitions of all of a pipeline's plugins. Starts as zeros. */
struct catalogue {
    struct table by_name;
    struct list families;   /* of struct operator_family, in the order of their first entries */
    pare_dtype float_dtype; /* what some pass turns float32 into; else PARE_UNDEFINED */
    struct list lacked;     /* of texts such as "Gelu": the operators that the target lacks */
    int opset_limit;        /* the newest standard opset that the target has; 0 for any */
};

void catalogue_free(struct catalogue *catalogue);

/* The pipeline sets the first group of members and zeroes the rest; registration fills them. */
struct pare_registry {
    struct arena *arena;
    struct catalogue *catalogue;
    const char *name;
    size_t index; /* among the pipeline's passes */
    pare_options *options;
    struct pare_pass *setup; /* the pipeline's own record of the pass */
    size_t max_growth;       /* SIZE_MAX for no limit */
    bool as_function;
    bool is_standard; /* it comes with onnxpare, and so do its rules */
    /* "FILE:LINE" of the option that holds this line of pattern text; or NULL. */
    const char *(*place_of)(const pare_registry *r, struct arena *arena, const char *line,
                            size_t length);

    struct list rules;   /* of struct rule */
    struct list walkers; /* of struct walker */
    struct list bodies;  /* of struct body */
    pare_error *error;   /* the first; the pipeline frees it */
    size_t error_line;   /* in pattern text; else 0 */
    size_t error_column;
    const char *error_cause;
};

#endif
