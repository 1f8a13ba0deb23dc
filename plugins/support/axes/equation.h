/* An Einsum's equation, with a label for each axis. */
#ifndef PLUGINS_SUPPORT_AXES_EQUATION_H
#define PLUGINS_SUPPORT_AXES_EQUATION_H

#include <onnxpare/plugin.h>

enum { MAX_OPERANDS = 2 };

/* A label is a letter or, for an axis of the ellipsis, a number below that of any letter. */
struct labels {
    int count;
    char items[PARE_MAX_RANK + 1]; /* they end in a NUL */
};

struct equation {
    size_t operand_count;
    struct labels operands[MAX_OPERANDS];
    struct labels result;
};

/* False for more operands, an unknown rank, or a label that one operand has twice. */
bool equation_read(const pare_node *node, struct equation *equation);
/* The axis that has this label, or -1. */
int axis_of(const struct labels *labels, char label);
/* False when the label is there already, or there is no room. */
bool labels_add(struct labels *labels, char label);

#endif
