#include "support/graph/rounding.h"

/* The error of one float32 accumulator grows with its terms, to about 1e-4 for this many. */
enum { SHORT_SUM = 4096 };
/* A difference magnifies the error, as in mean(x * x) - mean(x) * mean(x). With this many terms
 * it is still that of any rounding. */
enum { TINY_SUM = 32 };
/* How many uses are followed in search of a difference. */
enum { MAX_USES = 64 };

static const char LAST_BIT_MATTERS[] =
    "the result's last bit matters: it reaches a step, such as a rounding or a comparison, or it "
    "depends on no input's data";

pare_status require_free_last_bit(pare_match *m, const pare_value *value)
{
    return pare_last_bit_matters(m, value) ? pare_reject(m, "%s", LAST_BIT_MATTERS) : PARE_OK;
}

pare_status commit_reordered(pare_match *m)
{
    pare_status status = require_free_last_bit(m, pare_node_output(pare_root(m), 0));
    return status == PARE_OK ? pare_commit(m) : status;
}

pare_status commit_reordered_as(pare_match *m, pare_value *replacement)
{
    pare_replace(m, pare_node_output(pare_root(m), 0), replacement);
    return commit_reordered(m);
}

/* Adding a small constant, such as an epsilon, cancels nothing. A vendor's operator may hold an
 * Add. */
static bool may_cancel(const pare_use *use)
{
    const pare_node *node = pare_use_node(use);
    if (node && *pare_node_domain(node) != '\0')
        return true;
    if (!pare_node_is(node, "Add|Sub|Sum|Mean"))
        return false;
    double number = 0;
    const pare_value *other = pare_node_input(node, pare_use_index(use) == 0 ? 1 : 0);
    return !pare_node_is(node, "Add") || !pare_constant_number(other, &number) || number < 0 ||
           number > 1;
}

/* A value that goes into or out of a body is not followed. */
static bool crosses_border(const pare_value *value, const pare_node *reader)
{
    const pare_graph *graph = pare_value_graph(value);
    if (!reader)
        return graph != pare_model_graph(pare_graph_model(graph));
    return pare_node_function(reader) || pare_node_subgraph_count(reader) > 0 ||
           pare_node_is_opaque(reader);
}

static bool passes_error_on(const pare_node *node)
{
    return pare_node_has_trait(node, PARE_MOVES_ELEMENTS) ||
           pare_node_has_trait(node, PARE_PLAIN_ARITHMETIC) || pare_node_is(node, "Cast|CastLike");
}

static bool may_reach_difference(const pare_value *value, int *uses_left)
{
    for (const pare_use *use = pare_first_use(value); use; use = pare_next_use(use)) {
        const pare_node *reader = pare_use_node(use);
        if (--*uses_left < 0 || may_cancel(use) || crosses_border(value, reader))
            return true;
        for (size_t i = 0; passes_error_on(reader) && i < pare_node_output_count(reader); i++) {
            if (may_reach_difference(pare_node_output(reader, i), uses_left))
                return true;
        }
    }
    return false;
}

static pare_dim count_of(const pare_value *value)
{
    int rank = pare_value_rank(value);
    return rank < 0 ? pare_dim_unknown() : pare_dim_product(pare_value_dims(value), (size_t)rank);
}

static bool has_at_most(const pare_value *terms, const pare_value *sum, int64_t limit)
{
    pare_dim allowed = pare_dim_mul(count_of(sum), pare_dim_of(limit));
    return pare_dim_at_most(count_of(terms), allowed) == PARE_YES;
}

const char *why_not_regroup(pare_match *m, const pare_value *terms, const pare_value *sum)
{
    if (pare_dtype_is_integer(pare_value_dtype(terms)))
        return NULL;
    if (!has_at_most(terms, sum, SHORT_SUM))
        return "the sum may have so many terms that their order counts";

    int uses_left = MAX_USES;
    if (!has_at_most(terms, sum, TINY_SUM) && may_reach_difference(sum, &uses_left))
        return "the sum may reach a difference, which would magnify its error";
    return pare_last_bit_matters(m, sum) ? LAST_BIT_MATTERS : NULL;
}

pare_status require_short_sum(pare_match *m, const pare_value *terms, const pare_value *sum)
{
    const char *obstacle = why_not_regroup(m, terms, sum);
    return obstacle ? pare_reject(m, "%s", obstacle) : PARE_OK;
}
