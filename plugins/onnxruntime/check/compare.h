/* Whether two runs gave the same output. */
#ifndef PLUGINS_ONNXRUNTIME_CHECK_COMPARE_H
#define PLUGINS_ONNXRUNTIME_CHECK_COMPARE_H

#include "onnxruntime/check/array.h"

/* From fine to coarse. */
enum precision { DOUBLE, SINGLE, HALF, BRAIN };

/* A float passes when |found - expected| <= atol + rtol * |expected|. */
struct tolerance {
    double rtol;
    double atol;
    double atol_by_size; /* adds this share of the array's root mean square to `atol` */
    bool allows_steps;   /* see differ_by_steps */
    bool allows_other_floats;
};

/* That of the model's coarsest arithmetic. */
enum precision model_precision(pare_model *model);
/* How many of its values are float16. */
size_t model_half_count(pare_model *model);
/* What suits the precision, unless the options say otherwise. */
struct tolerance tolerance_for(const pare_options *options, enum precision precision);

/* Raises `*largest_error` to the largest difference of two floats. */
bool outputs_agree(const struct datum *expected, const struct datum *found,
                   const struct tolerance *tolerance, double *largest_error,
                   struct problem *difference);
/* Whether there is anything to compare: an element that is no NaN or infinity. */
bool output_has_numbers(const struct datum *output);
bool outputs_have_numbers(const struct data *outputs);

#endif
