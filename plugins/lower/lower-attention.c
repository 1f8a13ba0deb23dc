/* Attention(q, k, v) -> MatMul(Softmax(MatMul(q * scale, Transpose(k)) + bias), v)
 *
 * That is its definition, once the heads have an axis of their own, the past keys and values are
 * joined to the new ones, and each of their heads is repeated for the queries that share it. A
 * query that may see no key gives zeros.
 */
#include "lower/attention/bias.h"
#include "support/graph/draft.h"
#include "support/lowering/lowering.h"

/* What the fourth output shows, by `qk_matmul_output_mode`. */
static const char *const stages[] = {"product", "capped", "scores", "weights"};
enum { STAGE_COUNT = 4, STAGE_OUTPUT = 3 };

static bool has_head_axis(const pare_node *node)
{
    return pare_value_rank(pare_node_input(node, QUERY)) == 4;
}

static pare_dim head_count(const pare_node *node, enum attention_input input)
{
    if (has_head_axis(node))
        return pare_value_dim(pare_node_input(node, input), 1);
    return pare_dim_of(pare_node_int(node, input == QUERY ? "q_num_heads" : "kv_num_heads", 0));
}

static pare_value *draft_head_count(pare_match *m, const pare_node *node,
                                    enum attention_input input)
{
    int64_t count;
    if (pare_dim_is_constant(head_count(node, input), &count))
        return pare_new_scalar(m, PARE_INT64, (double)count);
    return draft_size(m, pare_node_input(node, input), 1);
}

/* An input as [batch, heads, sequence, size]. */
static pare_value *draft_operand(pare_match *m, const pare_node *node, enum attention_input input)
{
    int64_t heads;
    if (has_head_axis(node) || !pare_dim_is_constant(head_count(node, input), &heads))
        return pare_node_input(node, input);
    pare_bind(m, "tokens", draft_heads(m, pare_node_input(node, input), heads));
    return emit_value(m, "heads = Transpose<perm = [0, 2, 1, 3]>(tokens)");
}

/* All the keys or values, with a head for each head of the queries. The outputs for the cache have
 * the numbers of these inputs. */
static pare_value *draft_memory(pare_match *m, const pare_node *node, enum attention_input input)
{
    pare_value *parts[] = {pare_node_input(node, input == KEY ? PAST_KEY : PAST_VALUE),
                           draft_operand(m, node, input)};
    pare_value *present = parts[0] ? draft_concat(m, parts, 2, 2) : parts[1];
    replace_output(m, input, present);
    if (pare_dim_equal(head_count(node, QUERY), head_count(node, input)) == PARE_YES)
        return present;

    pare_bind(m, "wanted", draft_head_count(m, node, QUERY));
    pare_bind(m, "given", draft_head_count(m, node, input));
    pare_emit(m, "source = Div(Range(0:int64, wanted, 1:int64), Div(wanted, given))");
    return draft_gather(m, present, pare_bound(m, "source"), 1);
}

/* By default, 1 / Sqrt(the size of a head). */
static pare_value *draft_scale(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    if (pare_node_attribute(node, "scale"))
        return pare_new_scalar(m, dtype, pare_node_float(node, "scale", 1));

    pare_value *size = draft_size(m, pare_node_input(node, QUERY), -1);
    if (!has_head_axis(node))
        size = draft_binary(m, "Div", size, draft_head_count(m, node, QUERY));
    pare_dtype wide = dtype == PARE_DOUBLE ? PARE_DOUBLE : PARE_FLOAT;
    pare_bind(m, "size", draft_cast(m, size, PARE_INT64, wide));
    return draft_cast(m, emit_value(m, "inverse = Reciprocal(Sqrt(size))"), wide, dtype);
}

static void bind_stages(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    pare_bind(m, "scale", draft_scale(m, node, dtype));
    pare_emit(m, "product = MatMul(Mul(q, scale), Transpose<perm = [0, 1, 3, 2]>(k))");

    float cap = pare_node_float(node, "softcap", 0);
    bind_number(m, "cap", dtype, cap);
    pare_emit(m, cap > 0 ? "capped = Mul(Tanh(Div(product, cap)), cap)" : "capped = product");
    bool has_bias = bind_attention_bias(m, node, dtype);
    pare_emit(m, has_bias ? "scores = Add(capped, bias)" : "scores = capped");

    pare_dtype precision = (pare_dtype)pare_node_int(node, "softmax_precision", dtype);
    pare_bind(m, "logits", draft_cast(m, pare_bound(m, "scores"), dtype, precision));
    pare_value *weights = emit_value(m, "shares = Softmax<axis = -1>(logits)");
    pare_bind(m, "weights", draft_cast(m, weights, precision, dtype));
}

/* A Softmax of nothing but -inf is NaN, which only reaches the rows of that query. */
static void clear_blind_queries(pare_match *m, pare_dtype dtype)
{
    bind_number(m, "zero", dtype, 0);
    pare_emit(m, "is_blind = Equal(ReduceMax(bias, [-1]), lowest)");
    pare_bind(m, "y", emit_value(m, "cleared = Where(is_blind, zero, y)"));
    pare_bind(m, "weights", emit_value(m, "cleared = Where(is_blind, zero, weights)"));
}

static const char *find_obstacle(const pare_node *node)
{
    const pare_value *mask = pare_node_input(node, MASK);
    int rank = pare_value_rank(pare_node_input(node, QUERY));
    if (rank != 3 && rank != 4)
        return "the rank is not known";
    /* No case: such a node is invalid. */
    if (rank == 3 &&
        (pare_node_int(node, "q_num_heads", 0) < 1 || pare_node_int(node, "kv_num_heads", 0) < 1))
        return "the numbers of heads are not given";
    /* No case: only an unknown operator hides a type. */
    if (pare_value_dtype(pare_node_input(node, VALUE)) == PARE_UNDEFINED)
        return "the element type of the values is not known";
    if (mask && (pare_value_rank(mask) < 1 || pare_value_dtype(mask) == PARE_UNDEFINED))
        return "the rank or the element type of the mask is not known";

    int64_t stage = pare_node_int(node, "qk_matmul_output_mode", 0);
    return stage < 0 || stage >= STAGE_COUNT ? "qk_matmul_output_mode is not from 0 to 3" : NULL;
}

static pare_status lower(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    const char *obstacle = find_obstacle(node);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);

    pare_dtype value_dtype = pare_value_dtype(pare_node_input(node, VALUE));
    pare_bind(m, "q", draft_operand(m, node, QUERY));
    pare_bind(m, "k", draft_memory(m, node, KEY));
    pare_bind(m, "v", draft_cast(m, draft_memory(m, node, VALUE), value_dtype, dtype));
    bind_stages(m, node, dtype);
    pare_emit(m, "y = MatMul(weights, v)");
    if (may_hide_all_keys(node))
        clear_blind_queries(m, dtype);

    const char *stage = stages[pare_node_int(node, "qk_matmul_output_mode", 0)];
    replace_output(m, STAGE_OUTPUT, pare_bound(m, stage));
    if (has_head_axis(node))
        return pare_commit_as(m, pare_bound(m, "y"));

    pare_value *tokens = emit_value(m, "tokens = Transpose<perm = [0, 2, 1, 3]>(y)");
    pare_dim size = pare_value_dim(pare_node_output(node, 0), 2);
    return pare_commit_as(m, draft_joined_heads(m, tokens, size));
}

static pare_status init(pare_registry *r)
{
    return add_lowering(r, "Attention", lower);
}

PARE_PLUGIN("lower-attention", "Spell out Attention with MatMul and Softmax", init);
