/* Normalizations as exporters spell them out, up to where their scale and bias begin. */
#ifndef PLUGINS_SUPPORT_LAYERS_NORM_H
#define PLUGINS_SUPPORT_LAYERS_NORM_H

#include <onnxpare/plugin.h>

/* input / sqrt(mean(input * input) + epsilon), over `axis` and all axes after it. */
struct norm {
    pare_value *input; /* from before any Cast that widened it */
    int64_t axis;      /* negative */
    float epsilon;
};

/* Reads a quotient of that form from its two sides, or rejects. */
pare_status norm_read(pare_match *m, pare_value *numerator, const pare_value *divisor,
                      struct norm *norm);
/* The same for a numerator of `x - mean(x)` over the same axes. The input is then x. */
pare_status norm_read_centred(pare_match *m, pare_value *numerator, const pare_value *divisor,
                              struct norm *norm);
/* The value whose mean square is under the root in `divisor`; else NULL. */
pare_value *norm_numerator_for(const pare_value *divisor);
/* Replaces the root by `op(input, ones) * scale + bias`, or rejects. Either may be NULL. */
pare_status norm_commit(pare_match *m, const char *op, const struct norm *norm, pare_value *scale,
                        pare_value *bias);

/* Whether the value is a mean square plus a finite epsilon, and has one user. */
bool is_variance(const pare_value *value);
/* Whether the value is a normalization, or its scale or bias, which runtimes fuse with it. */
bool ends_norm(const pare_value *value);

#endif
