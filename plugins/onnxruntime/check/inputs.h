/* Making up inputs on which a model will run. A file does not say what its inputs mean, so this
 * goes by their names, their types and the nodes that read them. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_INPUTS_H
#define PLUGINS_ONNXRUNTIME_CHECK_INPUTS_H

#include "onnxruntime/check/array.h"
#include "support/arguments/argument.h"

/* An input that gets a value in each run. */
struct input {
    const pare_value *value;
    const pare_type *tensor;     /* its type, or that of the tensors in it */
    pare_dtype new_dtype;        /* its element type in the optimized model */
    struct shape_argument shape; /* as far as the model or the user fixes it */
    const struct array *given;   /* the user's values */
};

struct inputs {
    struct input *items;
    size_t count;
};

/* One guess at the sizes of dynamic dims, by what they seem to count. */
struct guess {
    int64_t batch;
    int64_t length;
    int64_t past;
    int64_t side; /* of an image */
    /* Dims of one kind but of different names get different sizes, and values vary more. */
    bool is_varied;
    bool is_last_resort; /* for a model that has not run yet */
};

/* inputs.c */

/* Lists the inputs of `reference`, with what the option `input` says of them. */
bool inputs_read(struct pool *pool, const pare_options *options, const pare_model *reference,
                 const pare_model *optimized, struct inputs *inputs, struct problem *problem);
/* Makes a value for each input. `sizes` gets the dims that were open, as in "batch=2, seq=7". */
bool inputs_make(struct pool *pool, const struct inputs *inputs, const struct guess *guess,
                 uint64_t seed, struct data *feeds, struct problem *sizes);
/* Whether a name, which may be NULL, holds a word in any letter case. */
bool name_has(const char *name, const char *word);

/* sizes.c */

extern const struct guess guesses[];
extern const size_t guess_count;

/* Fills each open dim of `shapes`, which has a copy of each input's shape. */
void choose_sizes(const struct inputs *inputs, const struct guess *guess,
                  struct shape_argument *shapes, struct problem *sizes);

/* values.c */

/* `state` is that of the random numbers. */
void fill_values(struct array *array, const struct input *input, const struct guess *guess,
                 uint64_t *state);
/* Distinct keys for a map. */
void fill_keys(struct array *array);

#endif
