/* Einsum<equation = "bhid,bhjd->bhij">(a, b) -> MatMul(a, Transpose(b)), and so on
 *
 * An axis that only one operand has, and the result lacks, is summed first. Then the operands are
 * arranged as [batch..., rows, inner] and [batch..., inner, columns], with several axes merged into
 * one where need be. With no inner axis the product is a Mul, and with one operand there is none.
 */
#include "support/axes/equation.h"
#include "support/axes/permutation.h"
#include "support/graph/draft.h"
#include "support/lowering/lowering.h"

/* Where a label occurs, as a sum of these. */
enum { IN_FIRST = 1, IN_SECOND = 2, IN_RESULT = 4 };

struct product {
    pare_match *m;
    const pare_node *node;
    struct equation equation;
};

/* A value, and what its axes are. */
struct term {
    pare_value *value;
    struct labels labels;
};

static int places_of(const struct equation *equation, char label)
{
    return (axis_of(&equation->operands[0], label) >= 0 ? IN_FIRST : 0) |
           (axis_of(&equation->operands[1], label) >= 0 ? IN_SECOND : 0) |
           (axis_of(&equation->result, label) >= 0 ? IN_RESULT : 0);
}

/* The labels that occur in just these places. */
static struct labels labels_in(const struct equation *equation, int places)
{
    struct labels found = {0};
    for (const char *label = equation->operands[places & IN_FIRST ? 0 : 1].items; *label; label++) {
        if (places_of(equation, *label) == places)
            labels_add(&found, *label);
    }
    return found;
}

static struct labels joined(struct labels first, struct labels second)
{
    for (int i = 0; i < second.count; i++)
        labels_add(&first, second.items[i]);
    return first;
}

static struct term summed_operand(const struct product *product, size_t index)
{
    struct term term = {.value = pare_node_input(product->node, index)};
    const struct labels *labels = &product->equation.operands[index];
    int64_t axes[PARE_MAX_RANK];
    size_t count = 0;
    for (int axis = 0; axis < labels->count; axis++) {
        if (places_of(&product->equation, labels->items[axis]) == (index ? IN_SECOND : IN_FIRST))
            axes[count++] = axis;
        else
            labels_add(&term.labels, labels->items[axis]);
    }
    if (count > 0) {
        term.value = draft_on_axes(product->m, "ReduceSum", term.value, axes, count);
        pare_set_int(pare_value_producer(term.value), "keepdims", 0);
    }
    return term;
}

/* The term with its axes in this order, and with one of size 1 for each label that it lacks. */
static pare_value *arranged(pare_match *m, struct term term, struct labels order)
{
    struct permutation permutation = {0};
    int64_t new_axes[PARE_MAX_RANK];
    size_t new_count = 0;
    for (int i = 0; i < order.count; i++) {
        int axis = axis_of(&term.labels, order.items[i]);
        if (axis >= 0)
            permutation.axes[permutation.rank++] = axis;
        else
            new_axes[new_count++] = i;
    }
    pare_value *value = draft_transpose(m, term.value, &permutation);
    return new_count > 0 ? draft_on_axes(m, "Unsqueeze", value, new_axes, new_count) : value;
}

/* The number of elements that these axes of an operand span, as a list of one. */
static pare_value *draft_span(const struct product *product, size_t index, struct labels labels)
{
    pare_match *m = product->m;
    pare_value *span = labels.count == 0 ? pare_new_ints(m, (int64_t[]){1}, 1) : NULL;
    for (int i = 0; i < labels.count; i++) {
        int axis = axis_of(&product->equation.operands[index], labels.items[i]);
        pare_value *size = draft_size_list(m, pare_node_input(product->node, index), axis);
        span = i > 0 ? draft_binary(m, "Mul", span, size) : size;
    }
    return span;
}

static size_t append_sizes(const struct product *product, size_t index, struct labels labels,
                           pare_value **sizes)
{
    for (int i = 0; i < labels.count; i++)
        sizes[i] = draft_span(product, index, (struct labels){1, {labels.items[i]}});
    return (size_t)labels.count;
}

/* An operand as [batch..., height, width]. */
static pare_value *draft_matrices(const struct product *product, size_t index, struct labels batch,
                                  struct labels height, struct labels width)
{
    pare_match *m = product->m;
    pare_value *value =
        arranged(m, summed_operand(product, index), joined(batch, joined(height, width)));
    if (height.count == 1 && width.count == 1)
        return value;

    pare_value *sizes[PARE_MAX_RANK + 2];
    size_t count = append_sizes(product, index, batch, sizes);
    sizes[count++] = draft_span(product, index, height);
    sizes[count++] = draft_span(product, index, width);
    return draft_reshape_to_sizes(m, value, draft_concat(m, sizes, count, 0));
}

static struct term draft_mat_mul(const struct product *product, struct labels inner)
{
    pare_match *m = product->m;
    struct labels batch = labels_in(&product->equation, IN_FIRST | IN_SECOND | IN_RESULT);
    struct labels rows = labels_in(&product->equation, IN_FIRST | IN_RESULT);
    struct labels columns = labels_in(&product->equation, IN_SECOND | IN_RESULT);
    pare_value *first = draft_matrices(product, 0, batch, rows, inner);
    pare_value *second = draft_matrices(product, 1, batch, inner, columns);
    struct term term = {draft_binary(m, "MatMul", first, second),
                        joined(batch, joined(rows, columns))};
    if (rows.count == 1 && columns.count == 1)
        return term;

    /* The batch axes may have been broadcast, so their sizes are read from the product. */
    int64_t axes[PARE_MAX_RANK];
    for (int i = 0; i < batch.count; i++)
        axes[i] = i;
    pare_bind(m, "product", term.value);
    pare_bind(m, "batch_axes", pare_new_ints(m, axes, (size_t)batch.count));
    pare_value *sizes[PARE_MAX_RANK + 1] = {
        emit_value(m, batch.count ? "sizes = Gather(Shape(product), batch_axes)"
                                  : "sizes = Identity(batch_axes)")};
    size_t count = 1 + append_sizes(product, 0, rows, sizes + 1);
    count += append_sizes(product, 1, columns, sizes + count);
    term.value = draft_reshape_to_sizes(m, term.value, draft_concat(m, sizes, count, 0));
    return term;
}

/* Runtimes broadcast a size of 1 in an Einsum, but not on the inner axis of a MatMul. */
static bool is_broadcast(const struct product *product, struct labels inner)
{
    for (const char *label = inner.items; *label; label++) {
        bool is_one[MAX_OPERANDS];
        for (size_t i = 0; i < MAX_OPERANDS; i++) {
            int axis = axis_of(&product->equation.operands[i], *label);
            is_one[i] = pare_dim_is(pare_value_dim(pare_node_input(product->node, i), axis), 1);
        }
        if (is_one[0] != is_one[1])
            return true;
    }
    return false;
}

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    struct product product = {.m = m, .node = node};
    if (!equation_read(node, &product.equation))
        return pare_reject(m, "it is no product of two operands of known rank, or has a diagonal");
    /* No case: ONNX Runtime has no Einsum for those types either. */
    if (!pare_can_emit(m, "ReduceSum", dtype) && !pare_can_emit(m, "MatMul", dtype))
        return pare_reject(m, "there is no MatMul for %s", pare_dtype_name(dtype));

    struct labels result = product.equation.result;
    struct labels inner = labels_in(&product.equation, IN_FIRST | IN_SECOND);
    if (is_broadcast(&product, inner))
        return pare_reject(m, "an axis that is summed is also broadcast");
    if (inner.count > 0)
        return pare_commit_as(m, arranged(m, draft_mat_mul(&product, inner), result));

    pare_value *y = arranged(m, summed_operand(&product, 0), result);
    if (product.equation.operand_count == 2)
        y = draft_binary(m, "Mul", y, arranged(m, summed_operand(&product, 1), result));
    return pare_commit_as(m, y);
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Einsum", lower);
}

PARE_PLUGIN("lower-einsum", "Spell out an Einsum of one or two operands with MatMul", init);
