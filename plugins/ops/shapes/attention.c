/* Attention, in the default domain and in com.microsoft. */
#include "ops/shapes/rules.h"

/* A query, key, value or cache, however its axes are laid out. */
struct heads {
    pare_dim batch;
    pare_dim count;
    pare_dim length;
    pare_dim size;
};

/* Reads [batch, heads, length, size], or [batch, length, heads * size] with `count` heads. */
static struct heads heads_of(const pare_node *node, size_t input, pare_dim count)
{
    struct shape shape = shape_of_input(node, input);
    const pare_dim *dims = shape.dims;
    if (shape.rank == 4)
        return (struct heads){dims[0], dims[1], dims[2], dims[3]};
    if (shape.rank == 3)
        return (struct heads){dims[0], count, dims[1], pare_dim_floor_div(dims[2], count)};
    return (struct heads){0};
}

static pare_status infer_heads(pare_inference *c, size_t output, pare_dtype dtype,
                               struct heads heads)
{
    struct shape shape = {4, {heads.batch, heads.count, heads.length, heads.size}};
    return infer_shape(c, output, dtype, &shape);
}

static pare_status infer_joined_heads(pare_inference *c, const pare_node *node, struct heads heads)
{
    struct shape shape = {3, {heads.batch, heads.length, pare_dim_mul(heads.count, heads.size)}};
    return infer_result(c, node, &shape);
}

static struct heads after_past(struct heads heads, const pare_node *node, size_t past)
{
    if (pare_node_input(node, past))
        heads.length = pare_dim_add(dim_of_input(node, past, -2), heads.length);
    return heads;
}

static pare_status infer_attention(pare_inference *c, const pare_node *node)
{
    pare_dim shared = dim_of_attribute(node, "kv_num_heads");
    struct heads query = heads_of(node, 0, dim_of_attribute(node, "q_num_heads"));
    struct heads keys = after_past(heads_of(node, 1, shared), node, 4);
    struct heads values = after_past(heads_of(node, 2, shared), node, 5);
    pare_dtype dtype = dtype_of_input(node, 0);
    infer_heads(c, 1, dtype, keys);
    infer_heads(c, 2, dtype_of_input(node, 2), values);
    infer_heads(c, 3, dtype, (struct heads){query.batch, query.count, query.length, keys.length});

    query.size = values.size;
    int rank = pare_value_rank(pare_node_input(node, 0));
    if (rank == 3)
        return infer_joined_heads(c, node, query);
    if (rank == 4)
        return infer_heads(c, 0, dtype, query);
    return pare_infer_tensor(c, 0, dtype, PARE_UNKNOWN, NULL);
}

static pare_status infer_linear_attention(pare_inference *c, const pare_node *node)
{
    bool has_more_values = pare_node_int(node, "v_num_heads", 0) > 0;
    pare_dim count = dim_of_attribute(node, has_more_values ? "v_num_heads" : "kv_num_heads");
    struct heads query = heads_of(node, 0, dim_of_attribute(node, "q_num_heads"));
    struct heads values = heads_of(node, 2, count);
    pare_dtype state = dtype_of_input(node, pare_node_input(node, 3) ? 3 : 0);
    infer_heads(c, 1, state, (struct heads){query.batch, count, query.size, values.size});
    struct shape states = {5, {query.batch, query.length, count, query.size, values.size}};
    infer_shape(c, 2, state, &states);

    if (has_more_values)
        query.count = count;
    query.size = values.size;
    return infer_joined_heads(c, node, query);
}

/* Its weights project the input to the query, the key and the value. Keys and values share one
 * cache, which keeps its length when the past length is an input. */
static pare_status infer_projections(pare_inference *c, const pare_node *node, pare_dtype dtype,
                                     size_t past, bool has_past_length)
{
    pare_dim count = dim_of_attribute(node, "num_heads");
    int64_t listed = listed_int(node, "qkv_hidden_sizes", 2, PARE_UNKNOWN);
    pare_dim hidden = listed >= 0 ? pare_dim_of(listed)
                                  : pare_dim_floor_div(dim_of_input(node, 1, 1), pare_dim_of(3));
    struct heads result = {dim_of_input(node, 0, 0), count, dim_of_input(node, 0, 1),
                           pare_dim_floor_div(hidden, count)};

    struct heads cache = after_past(result, node, past);
    if (has_past_length || pare_node_int(node, "past_present_share_buffer", 0))
        cache.length = pare_dim_unknown();
    struct shape present = {5, {pare_dim_of(2), cache.batch, count, cache.length, cache.size}};
    infer_shape(c, 1, dtype, &present);
    return infer_shape(c, 0, dtype, &(struct shape){3, {result.batch, result.length, hidden}});
}

static pare_status infer_projected_attention(pare_inference *c, const pare_node *node)
{
    return infer_projections(c, node, dtype_of_input(node, 0), 4, pare_node_input(node, 6) != NULL);
}

static pare_status infer_quantized_attention(pare_inference *c, const pare_node *node)
{
    return infer_projections(c, node, dtype_of_input(node, 2), 8, false);
}

static pare_status infer_multi_head_attention(pare_inference *c, const pare_node *node)
{
    pare_dim count = dim_of_attribute(node, "num_heads");
    struct heads query = heads_of(node, 0, count);
    if (pare_value_rank(pare_node_input(node, 0)) == 5) {
        query = (struct heads){dim_of_input(node, 0, 0), count, dim_of_input(node, 0, 1),
                               dim_of_input(node, 0, 4)};
    }

    bool appends = pare_value_rank(pare_node_input(node, 1)) == 3 && !pare_node_input(node, 8);
    for (size_t i = 1; i <= 2; i++) {
        struct heads cache = after_past(heads_of(node, i, count), node, i + 5);
        if (!appends)
            cache.length = pare_dim_unknown();
        infer_heads(c, i, dtype_of_input(node, 0), cache);
    }
    if (pare_node_input(node, 2))
        query.size = heads_of(node, 2, count).size;
    return infer_joined_heads(c, node, query);
}

/* The cache is as long as the past or as an input says, whichever is more. */
static pare_status infer_group_query_attention(pare_inference *c, const pare_node *node)
{
    pare_dim count = dim_of_attribute(node, "num_heads");
    pare_dim shared = dim_of_attribute(node, "kv_num_heads");
    pare_dim packed = pare_dim_add(count, pare_dim_mul(shared, pare_dim_of(2)));
    struct heads query = heads_of(node, 0, pare_node_input(node, 1) ? count : packed);
    query.count = count;

    for (size_t i = 1; i <= 2; i++) {
        bool has_past = pare_node_input(node, i + 2) != NULL;
        struct heads cache = {query.batch, shared, pare_dim_unknown(),
                              has_past ? dim_of_input(node, i + 2, 3) : query.size};
        infer_heads(c, i, dtype_of_input(node, has_past ? i + 2 : 0), cache);
    }
    return infer_joined_heads(c, node, query);
}

const struct shape_rule attention_shape_rules[] = {
    {"", "Attention", infer_attention},
    {"", "LinearAttention", infer_linear_attention},
    {"", "RotaryEmbedding", infer_same_type},
    {"com.microsoft", "Attention", infer_projected_attention},
    {"com.microsoft", "GroupQueryAttention", infer_group_query_attention},
    {"com.microsoft", "MultiHeadAttention", infer_multi_head_attention},
    {"com.microsoft", "QAttention", infer_quantized_attention},
    {"com.microsoft", "RotaryEmbedding", infer_same_type},
    {0},
};
