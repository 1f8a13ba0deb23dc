/* Nodes that compute `input * scale + shift` with constants. */
#ifndef PLUGINS_SUPPORT_LAYERS_AFFINE_H
#define PLUGINS_SUPPORT_LAYERS_AFFINE_H

#include <onnxpare/plugin.h>

/* One scale and one shift for a whole float tensor. */
struct step {
    pare_value *input;
    double scale;
    double shift;
};

/* False unless the value is an Add, Sub, Mul or Div with one finite number, or a Neg. */
bool step_of(const pare_value *value, struct step *step);
/* Whether the factor may apply to earlier values of this type than it did, or to later ones,
 * without taking them out of its range. */
bool is_moderate(double factor, pare_dtype dtype);

/* The axis along which the constants may differ. */
struct channels {
    size_t count;
    int axis;
    int rank;
};

/* The last axis of the value, whose rank may be unknown. */
struct channels channels_last(const pare_value *value, size_t count);
/* Whether the value is a constant that only varies along the channels, and widens nothing. */
bool is_per_channel(const pare_value *constant, struct channels channels);
/* A number for each channel from such a constant, or zeros from NULL. NULL on failure. */
double *channels_read(pare_match *m, const pare_value *constant, size_t count);

/* A scale and a shift for each channel, in scratch memory. */
struct affine {
    size_t count;
    double *scale;
    double *shift;
};

/* One that changes nothing. False when memory runs out. */
bool affine_new(pare_match *m, size_t count, struct affine *affine);
/* The operand that is not constant, of an arithmetic node or a BatchNormalization; else NULL. */
pare_value *affine_input(const pare_node *node);
/* Reads what such a node does to that operand, or rejects. */
pare_status affine_read(pare_match *m, const pare_node *node, struct channels channels,
                        struct affine *affine);
bool affine_scales(const struct affine *affine);
bool affine_shifts(const struct affine *affine);

/* Whether a BatchNormalization uses its stored statistics, one for each channel. */
bool batch_norm_infers(const pare_node *node);

#endif
