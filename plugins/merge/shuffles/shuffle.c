#include "merge/shuffles/shuffle.h"

#include <string.h>

static bool is_unit(const pare_value *value, int axis)
{
    return pare_dim_is(pare_value_dim(value, axis), 1);
}

bool shuffle_start(struct shuffle *shuffle, const pare_value *source)
{
    shuffle->count = 0;
    for (int axis = 0; axis < pare_value_rank(source); axis++) {
        pare_dim size = pare_value_dim(source, axis);
        if (!pare_dim_is_known(size) || pare_dim_is(size, 0))
            return false;
        if (is_unit(source, axis))
            continue;
        shuffle->factors[shuffle->count] = (struct factor){size, shuffle->count, axis, axis};
        shuffle->count++;
    }
    return pare_value_rank(source) >= 0;
}

static bool divide_exactly(pare_dim a, pare_dim b, pare_dim *quotient)
{
    *quotient = pare_dim_floor_div(a, b);
    return pare_dim_same(pare_dim_mul(*quotient, b), a);
}

/* Cuts factor `i` in two, of which the first has this size. */
static bool cut_factor(struct shuffle *shuffle, int i, pare_dim size)
{
    struct factor *factors = shuffle->factors;
    pare_dim rest;
    if (shuffle->count == MAX_SHUFFLE_FACTORS || !divide_exactly(factors[i].size, size, &rest))
        return false;

    for (int j = 0; j < shuffle->count; j++)
        factors[j].place += factors[j].place > factors[i].place;
    memmove(&factors[i + 1], &factors[i], (size_t)(shuffle->count - i) * sizeof *factors);
    shuffle->count++;
    factors[i].size = size;
    factors[i + 1].size = rest;
    factors[i + 1].place++;
    return true;
}

static bool regroup(struct shuffle *shuffle, const pare_value *result)
{
    int next = 0;
    for (int axis = 0; axis < pare_value_rank(result); axis++) {
        pare_dim wanted = pare_value_dim(result, axis);
        while (!pare_dim_is(wanted, 1)) {
            pare_dim rest;
            if (next == shuffle->count)
                return false;
            if (divide_exactly(wanted, shuffle->factors[next].size, &rest))
                wanted = rest;
            else if (cut_factor(shuffle, next, wanted))
                wanted = pare_dim_of(1);
            else
                return false;
            shuffle->factors[next++].axis = axis;
        }
    }
    return pare_value_rank(result) >= 0 && next == shuffle->count;
}

static bool reorder(struct shuffle *shuffle, const struct permutation *permutation)
{
    struct shuffle before = *shuffle;
    int count = 0;
    for (int axis = 0; axis < permutation->rank; axis++) {
        for (int i = 0; i < before.count; i++) {
            if (before.factors[i].axis != permutation->axes[axis])
                continue;
            shuffle->factors[count] = before.factors[i];
            shuffle->factors[count++].axis = axis;
        }
    }
    return count == before.count;
}

bool shuffle_follow(struct shuffle *shuffle, const pare_node *node)
{
    struct permutation permutation;
    if (!pare_node_is(node, "Transpose"))
        return regroup(shuffle, pare_node_output(node, 0));
    return permutation_of(node, &permutation) && reorder(shuffle, &permutation);
}

/* Makes a permutation of the axes of `value` that lists those with factors as `order` does. The
 * others go to the places where `model`, which has as many of them, has its own. */
static void fill_in_units(const pare_value *value, const pare_value *model, const int *order,
                          struct permutation *permutation)
{
    int next_unit = 0;
    permutation->rank = pare_value_rank(value);
    for (int i = 0; i < permutation->rank; i++) {
        if (!is_unit(model, i)) {
            permutation->axes[i] = *order++;
            continue;
        }
        while (next_unit < permutation->rank && !is_unit(value, next_unit))
            next_unit++;
        permutation->axes[i] = next_unit++;
    }
}

static int count_units(const pare_value *value)
{
    int count = 0;
    for (int axis = 0; axis < pare_value_rank(value); axis++)
        count += is_unit(value, axis);
    return count;
}

bool shuffle_as_first_transpose(const struct shuffle *shuffle, const pare_value *source,
                                const pare_value *result, struct permutation *permutation)
{
    int order[MAX_SHUFFLE_FACTORS] = {0};
    int count = 0;
    for (int i = 0; i < shuffle->count; i++) {
        const struct factor *factor = &shuffle->factors[i];
        if (i == 0 || factor->source_axis != factor[-1].source_axis ||
            factor->place != factor[-1].place + 1)
            order[count++] = factor->source_axis;
    }
    if (count + count_units(source) != pare_value_rank(source))
        return false;

    bool is_alike = pare_value_rank(result) == pare_value_rank(source) &&
                    count_units(result) == count_units(source);
    fill_in_units(source, is_alike ? result : source, order, permutation);
    return true;
}

bool shuffle_as_last_transpose(const struct shuffle *shuffle, const pare_value *result,
                               struct permutation *permutation)
{
    int axis_at[MAX_SHUFFLE_FACTORS] = {0};
    for (int i = 0; i < shuffle->count; i++) {
        const struct factor *factor = &shuffle->factors[i];
        if (i > 0 && factor->axis == factor[-1].axis && factor->place != factor[-1].place + 1)
            return false;
        axis_at[factor->place] = factor->axis;
    }

    int order[MAX_SHUFFLE_FACTORS] = {0};
    int count = 0;
    for (int place = 0; place < shuffle->count; place++) {
        if (place == 0 || axis_at[place] != axis_at[place - 1])
            order[count++] = axis_at[place];
    }
    if (count + count_units(result) != pare_value_rank(result))
        return false;

    struct permutation back;
    fill_in_units(result, result, order, &back);
    *permutation = permutation_inverse(&back);
    return true;
}
