/* Questions for passes that walk the graph by hand. */
#include "ir/ir.h"

#include <onnxpare/query.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_STEP = 255 };

pare_node *pare_parent(const pare_node *node, size_t input, const char *operators)
{
    pare_node *parent = pare_value_producer(pare_node_input(node, input));
    return pare_node_is(parent, operators) && parent->graph == node->graph ? parent : NULL;
}

pare_node *pare_parent_path(const pare_node *node, const char *path, pare_node **found)
{
    pare_node *reached = (pare_node *)node;
    for (path += strspn(path, " "); reached && *path; path += strspn(path, " ")) {
        size_t length = strcspn(path, " @");
        if (length > LONGEST_STEP)
            return NULL;

        char operators[LONGEST_STEP + 1];
        memcpy(operators, path, length);
        operators[length] = '\0';
        size_t input = path[length] == '@' ? strtoul(path + length + 1, NULL, 10) : 0;
        reached = pare_parent(reached, input, operators);
        if (found)
            *found++ = reached;
        path += strcspn(path, " ");
    }
    return reached;
}

pare_node *pare_child(const pare_node *node, const char *operators)
{
    pare_node *first = NULL;
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        for (const pare_use *use = pare_first_use(node->outputs[i]); use; use = use->next) {
            bool fits = pare_node_is(use->node, operators) && use->node->graph == node->graph;
            if (fits && (!first || pare_node_precedes(use->node, first)))
                first = use->node;
        }
    }
    return first;
}

bool pare_node_is_used(const pare_node *node)
{
    for (size_t i = 0; i < pare_node_output_count(node); i++) {
        if (pare_value_use_count(node->outputs[i]) > 0)
            return true;
    }
    return false;
}

pare_node *pare_only_user(const pare_value *value)
{
    pare_node *user = pare_value_use_count(value) == 1 ? value->uses->node : NULL;
    return user && user->graph == value->graph ? user : NULL;
}

static bool is_among(const pare_node *node, pare_node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == node)
            return true;
    }
    return false;
}

static bool is_used_only_by(const pare_node *node, pare_node *const *nodes, size_t count)
{
    for (size_t i = 0; i < node->output_count; i++) {
        for (const pare_use *use = pare_first_use(node->outputs[i]); use; use = use->next) {
            if (!use->node || !is_among(use->node, nodes, count))
                return false;
        }
    }
    return true;
}

bool pare_safe_to_fuse(pare_node *const *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!nodes[i] || nodes[i]->graph != nodes[0]->graph || pare_node_is_opaque(nodes[i]))
            return false;
        if (i + 1 < count && !is_used_only_by(nodes[i], nodes, count))
            return false;
    }
    return true;
}

static bool uniform_number(const pare_value *value, double *number)
{
    const pare_tensor *tensor = pare_value_constant(value);
    return tensor && pare_tensor_is_uniform(tensor, number);
}

bool pare_is_constant_of(const pare_value *value, double number)
{
    double found;
    return uniform_number(value, &found) && found == number;
}

static double tolerance_of(pare_dtype dtype)
{
    switch (dtype) {
    case PARE_FLOAT16:
        return 0x1p-11;
    case PARE_BFLOAT16:
        return 0x1p-8;
    default:
        return 1e-5;
    }
}

bool pare_is_constant_near(const pare_value *value, double number)
{
    double found;
    if (!uniform_number(value, &found))
        return false;

    double tolerance = tolerance_of(pare_tensor_dtype(pare_value_constant(value)));
    return fabs(found - number) <= tolerance * fabs(number);
}

bool pare_is_constant_of_rank(const pare_value *value, int rank)
{
    const pare_tensor *tensor = pare_value_constant(value);
    return tensor && pare_tensor_rank(tensor) == rank;
}

bool pare_constant_number(const pare_value *value, double *number)
{
    const pare_tensor *tensor = pare_value_constant(value);
    return tensor && pare_tensor_count(tensor) == 1 && pare_tensor_is_uniform(tensor, number);
}

static bool same_dim(const pare_value *a, const pare_value *b, int axis)
{
    return pare_dim_equal(pare_value_dim(a, axis), pare_value_dim(b, axis)) == PARE_YES;
}

bool pare_same_shape(const pare_value *a, const pare_value *b)
{
    if (a && a == b)
        return true;

    int rank = pare_value_rank(a);
    if (rank < 0 || rank != pare_value_rank(b))
        return false;
    for (int axis = 0; axis < rank; axis++) {
        if (!same_dim(a, b, axis))
            return false;
    }
    return true;
}

bool pare_broadcasts_into(const pare_value *operand, const pare_value *value)
{
    int rank = pare_value_rank(operand);
    if (value && (rank == 0 || operand == value))
        return true;
    if (rank < 0 || rank > pare_value_rank(value))
        return false;

    for (int axis = -rank; axis < 0; axis++) {
        if (!pare_dim_is(pare_value_dim(operand, axis), 1) && !same_dim(operand, value, axis))
            return false;
    }
    return true;
}

bool pare_static_shape(const pare_value *value, int64_t dims[PARE_MAX_RANK])
{
    int rank = pare_value_rank(value);
    for (int axis = 0; axis < rank; axis++) {
        if (!pare_dim_is_constant(pare_value_dim(value, axis), &dims[axis]))
            return false;
    }
    return rank >= 0;
}

bool pare_normalize_axes(int64_t *axes, size_t count, int rank)
{
    if (rank < 0 || rank > PARE_MAX_RANK)
        return false;

    bool is_listed[PARE_MAX_RANK] = {false};
    for (size_t i = 0; i < count; i++) {
        if (axes[i] < -rank || axes[i] >= rank)
            return false;
        if (axes[i] < 0)
            axes[i] += rank;
        if (is_listed[axes[i]])
            return false;
        is_listed[axes[i]] = true;
    }
    return true;
}
