/* Reshape(Transpose(Reshape(Transpose(x)))) -> Transpose(x)
 *
 * A chain of Transposes and reshapes only reorders elements. Where that order keeps the axes of
 * the input whole, it is a Transpose and then a Reshape; where it keeps those of the result whole,
 * a Reshape and then a Transpose. Often just one of the two is needed.
 */
#include "merge/shuffles/shuffle.h"
#include "support/sizes/reshape-target.h"

enum { MAX_CHAIN = 8 };

/* What would go with the root, and so what its replacement must undercut. */
struct budget {
    int nodes;
    bool has_transpose;
};

static bool shapes_equal(const struct shape *a, const struct shape *b)
{
    for (int i = 0; i < a->rank && i < b->rank; i++) {
        if (pare_dim_equal(a->dims[i], b->dims[i]) != PARE_YES)
            return false;
    }
    return a->rank == b->rank;
}

/* One of the two forms: a Transpose, and a Reshape `from` one shape `to` another. */
struct form {
    bool transposes_first;
    struct permutation permutation;
    struct shape from;
    struct shape to;
    struct target target;
};

/* The number of its nodes; MAX_CHAIN when it cannot be used. */
static int cost_of(struct form *form, struct budget budget)
{
    bool transposes = !permutation_is_identity(&form->permutation);
    bool reshapes = !shapes_equal(&form->from, &form->to);
    if (transposes && !budget.has_transpose)
        return MAX_CHAIN;
    if (reshapes && target_between_shapes(&form->from, &form->to, &form->target) != NULL)
        return MAX_CHAIN;
    return transposes + reshapes;
}

static pare_status commit_form(pare_match *m, const struct form *form, pare_value *value)
{
    if (form->transposes_first)
        value = draft_transpose(m, value, &form->permutation);
    if (!shapes_equal(&form->from, &form->to))
        value = draft_reshape(m, value, &form->target);
    if (!form->transposes_first)
        value = draft_transpose(m, value, &form->permutation);
    return pare_commit_as(m, value);
}

/* The cheaper form of chain[length - 1], ..., chain[0], if it is within the budget. */
static bool find_form(const pare_node *const *chain, int length, struct budget budget,
                      struct form *form)
{
    const pare_value *source = pare_node_input(chain[length - 1], 0);
    const pare_value *result = pare_node_output(chain[0], 0);
    struct shuffle shuffle;
    if (!shuffle_start(&shuffle, source))
        return false;
    for (int i = length - 1; i >= 0; i--) {
        if (!shuffle_follow(&shuffle, chain[i]))
            return false;
    }

    int cost = MAX_CHAIN;
    *form = (struct form){.transposes_first = true, .to = shape_of(result, NULL)};
    if (shuffle_as_first_transpose(&shuffle, source, result, &form->permutation)) {
        form->from = shape_of(source, &form->permutation);
        cost = cost_of(form, budget);
    }

    struct form other = {.from = shape_of(source, NULL)};
    if (shuffle_as_last_transpose(&shuffle, result, &other.permutation)) {
        struct permutation back = permutation_inverse(&other.permutation);
        other.to = shape_of(result, &back);
        int other_cost = cost_of(&other, budget);
        if (other_cost < cost) {
            *form = other;
            cost = other_cost;
        }
    }
    return cost < budget.nodes;
}

static struct budget budget_of(const pare_node *const *chain, int length)
{
    struct budget budget = {0};
    for (int i = 0; i < length && (i == 0 || pare_only_user(pare_node_output(chain[i], 0))); i++) {
        budget.nodes++;
        budget.has_transpose |= pare_node_is(chain[i], "Transpose");
    }
    return budget;
}

static const pare_node *mover_before(const pare_node *node)
{
    const pare_node *transpose = pare_parent(node, 0, "Transpose");
    return transpose ? transpose : reshape_before(node);
}

static pare_status merge(pare_match *m, void *data)
{
    (void)data;
    if (ends_recurrence(pare_root(m)))
        return pare_reject(m, "the Reshape belongs to the recurrent layer before it");

    const pare_node *chain[MAX_CHAIN];
    int length = 0;
    int shortest = MAX_CHAIN + 1; /* of the chains that hold a Transpose */
    for (const pare_node *node = pare_root(m); node && length < MAX_CHAIN;
         node = mover_before(node)) {
        chain[length++] = node;
        if (pare_node_is(node, "Transpose") && length < shortest)
            shortest = length;
    }

    for (; length >= shortest && length > 1; length--) {
        struct form form;
        if (find_form(chain, length, budget_of(chain, length), &form))
            return commit_form(m, &form, pare_node_input(chain[length - 1], 0));
    }
    return pare_reject(m, "no chain with a Transpose that ends here can be made shorter");
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "Transpose", merge, NULL);
    return pare_add_trait_rule(r, PARE_RESHAPES, merge, NULL);
}

PARE_PLUGIN("merge-shuffles", "Shorten a chain of Transposes and reshapes", init);
