/* Normalizations as exporters spell them out, up to where their scale and bias begin. */
#ifndef PLUGINS_SUPPORT_NORM_H
#define PLUGINS_SUPPORT_NORM_H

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
/* Where the input is `x - mean(x)` over the same axes, makes it x; else rejects. */
pare_status norm_uncenter(pare_match *m, struct norm *norm);
/* Drafts `op` with a scale of ones, or rejects. Its result has the type of the root's. */
pare_status norm_draft(pare_match *m, const char *op, const struct norm *norm, pare_value **result);

/* Whether the value is a normalization, or its scale or bias, which runtimes fuse with it. */
bool ends_norm(const pare_value *value);

#endif
