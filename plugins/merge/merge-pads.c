/* Pad(Pad(x, p), q) -> Pad(x, p + q)
 *
 * Pads add up when both repeat the edge, or both fill with the same constant. A negative pad
 * crops, which a later one cannot undo.
 */
#include "support/axes/padding.h"

#include <math.h>
#include <string.h>

static bool same_filling(const pare_node *a, const pare_node *b)
{
    const pare_value *first = pare_operand_value(a, "value");
    const pare_value *second = pare_operand_value(b, "value");
    if (first && first == second)
        return true;

    double x = 0;
    double y = 0;
    if (pare_operand_numbers(a, "value", &x, 1) == PARE_UNKNOWN ||
        pare_operand_numbers(b, "value", &y, 1) == PARE_UNKNOWN)
        return false;
    /* Large integers that differ can be one double. */
    bool is_exact = pare_value_dtype(first) == PARE_UNDEFINED ||
                    pare_dtype_is_float(pare_value_dtype(first)) || fabs(x) <= INT32_MAX;
    return is_exact && x == y && !signbit(x) == !signbit(y);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    pare_node *outer = pare_root(m);
    const pare_node *inner = pare_bound_node(m, "inner");
    const char *mode = pare_node_string(outer, "mode", "constant");
    bool is_constant = strcmp(mode, "constant") == 0;
    if (strcmp(mode, pare_node_string(inner, "mode", "constant")) != 0 ||
        (!is_constant && strcmp(mode, "edge") != 0))
        return pare_reject(m, "the modes must both be constant, or both be edge");
    if (is_constant && !same_filling(inner, outer))
        return pare_reject(m, "the Pads must fill with the same value");

    int rank = pare_value_rank(pare_bound(m, "x"));
    int64_t pads[2 * PARE_MAX_RANK] = {0};
    if (!add_pads(inner, rank, pads) || !add_pads(outer, rank, pads))
        return pare_reject(m, "the rank and the pads must be known, and no pad be negative");

    pare_node *both = pare_edit(m, outer);
    pare_value *operands[] = {pare_bound(m, "x"), NULL, pare_operand_value(outer, "value")};
    pare_set_inputs(both, operands, 3);
    pare_set_operand_ints(both, "pads", pads, 2 * (size_t)rank);
    return pare_commit(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "inner = Pad(x, _...)\n"
                         "y = Pad(inner, _...)",
                         merge, NULL);
}

PARE_PLUGIN("merge-pads", "Join two Pads in a row", init);
