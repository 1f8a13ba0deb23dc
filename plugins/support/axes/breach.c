#include "support/axes/breach.h"

#include "support/graph/elements.h"

enum { OPSET_WITH_NEGATIVES = 11, OPSET_WITH_GEMM_OF_ANY_RANK = 29 };

bool multiplies_a_vector(const pare_node *node)
{
    return pare_node_is(node, "Gemm") && pare_node_opset(node) < OPSET_WITH_GEMM_OF_ANY_RANK &&
           pare_value_rank(pare_node_input(node, 0)) == 1;
}

axis_set disordered_axes(const pare_node *node)
{
    if (!pare_node_is(node, "Squeeze|Unsqueeze") || pare_node_opset(node) >= OPSET_WITH_NEGATIVES)
        return 0;

    size_t count = 0;
    const int64_t *given = pare_node_ints(node, "axes", &count);
    bool adds_axes = pare_node_is(node, "Unsqueeze");
    bool is_plain = true;
    for (size_t i = 0; given && i < count; i++)
        is_plain &= given[i] >= 0 && (adds_axes || i == 0 || given[i] > given[i - 1]);
    if (is_plain)
        return 0;
    return axis_set_of(node, adds_axes ? pare_node_output(node, 0) : pare_node_input(node, 0));
}

bool flattens_from_the_end(const pare_node *node)
{
    if (!pare_node_is(node, "Flatten") || pare_node_opset(node) >= OPSET_WITH_NEGATIVES)
        return false;
    int rank = pare_value_rank(pare_node_input(node, 0));
    int64_t axis = pare_node_int(node, "axis", 1);
    return rank >= 0 && axis < 0 && axis >= -rank;
}

static bool is_negative(double number)
{
    return number < 0;
}

bool has_forbidden_index(const pare_node *node)
{
    return pare_node_is(node, "OneHot") && pare_node_opset(node) < OPSET_WITH_NEGATIVES &&
           any_element(pare_value_constant(pare_node_input(node, 0)), is_negative) == PARE_YES;
}

/* Both ranks are known. */
static bool is_misfit(const pare_value *a, const pare_value *b, int64_t axis)
{
    int rank = pare_value_rank(a);
    bool differs = rank != pare_value_rank(b);
    for (int i = 0; !differs && i < rank; i++) {
        int64_t first;
        int64_t second;
        differs = i != axis && i != axis + rank &&
                  pare_dim_is_constant(pare_value_dim(a, i), &first) &&
                  pare_dim_is_constant(pare_value_dim(b, i), &second) && first != second;
    }
    return differs;
}

/* Each operand is compared with the first and with the one before, which takes linear time. */
pare_value *find_misfit(const pare_node *node, size_t *index)
{
    size_t count = pare_node_is(node, "Concat") ? pare_node_input_count(node) : 0;
    for (size_t i = 0; i < count; i++) {
        if (pare_value_rank(pare_node_input(node, i)) < 0)
            return NULL;
    }

    for (*index = 1; *index < count; ++*index) {
        const size_t others[] = {0, *index - 1};
        for (size_t j = 0; j < 2; j++) {
            pare_value *other = pare_node_input(node, others[j]);
            if (is_misfit(other, pare_node_input(node, *index), pare_node_int(node, "axis", 1)))
                return other;
        }
    }
    return NULL;
}

bool breaks_specification(const pare_node *node, void *data)
{
    (void)data;
    size_t index;
    return multiplies_a_vector(node) || disordered_axes(node) != 0 || flattens_from_the_end(node) ||
           find_misfit(node, &index) || has_forbidden_index(node);
}
