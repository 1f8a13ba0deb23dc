#include "lower/attention/bias.h"

#include "support/lowering/lowering.h"

#include <math.h>

enum { OPSET_WITH_SHORT_MASKS = 24 };

/* The sequence is the axis before the last, whether the heads have an axis or not. */
static void bind_lengths(pare_match *m, const pare_node *node)
{
    pare_value *past = pare_node_input(node, PAST_KEY);
    pare_bind(m, "query_count", draft_size(m, pare_node_input(node, QUERY), -2));
    pare_bind(m, "new_count", draft_size(m, pare_node_input(node, KEY), -2));
    pare_bind(m, "past_count", past ? draft_size(m, past, -2) : pare_new_scalar(m, PARE_INT64, 0));
    pare_emit(m, "key_count = Add(past_count, new_count)\n"
                 "key_index = Range(0:int64, key_count, 1:int64)");
}

static bool mask_may_be_short(const pare_node *node)
{
    const pare_value *past = pare_node_input(node, PAST_KEY);
    pare_dim keys = pare_dim_add(pare_value_dim(pare_node_input(node, KEY), -2),
                                 past ? pare_value_dim(past, -2) : pare_dim_of(0));
    return pare_node_opset(node) >= OPSET_WITH_SHORT_MASKS &&
           pare_dim_equal(pare_value_dim(pare_node_input(node, MASK), -1), keys) != PARE_YES;
}

/* A mask that is too short hides the keys after its end. */
static void bind_mask(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    pare_value *mask = pare_node_input(node, MASK);
    pare_bind(m, "mask", mask);
    if (pare_value_dtype(mask) == PARE_BOOL)
        pare_emit(m, "bias = Where(mask, 0, lowest)");
    else
        pare_bind(m, "bias", draft_cast(m, mask, pare_value_dtype(mask), dtype));
    if (!mask_may_be_short(node))
        return;

    const int64_t zeros[2 * PARE_MAX_RANK] = {0};
    pare_bind(m, "no_pads", pare_new_ints(m, zeros, 2 * (size_t)pare_value_rank(mask) - 1));
    pare_bind(m, "mask_length", draft_size_list(m, mask, -1));
    pare_bind(m, "bias",
              emit_value(m, "pads = Concat<axis = 0>(no_pads, Sub(key_count, mask_length))\n"
                            "padded = Pad(bias, pads, lowest)"));
}

static void hide(pare_match *m, const char *condition)
{
    pare_bind(m, "hidden", emit_value(m, condition));
    pare_bind(m, "bias", emit_value(m, "narrowed = Where(hidden, lowest, bias)"));
}

/* "distance" is how far each key lies after each query. The queries follow the past keys, or are
 * the last of the valid ones. */
static void bind_distance(pare_match *m, const pare_node *node)
{
    bool ends_with_valid = pare_node_input(node, VALID_LENGTHS) && !pare_node_input(node, PAST_KEY);
    pare_emit(m,
              ends_with_valid ? "offset = Sub(valid_count, query_count)" : "offset = past_count");
    pare_emit(m, "query_index = Unsqueeze(Range(0:int64, query_count, 1:int64), [1])\n"
                 "distance = Sub(key_index, Add(query_index, offset))");
}

bool bind_attention_bias(pare_match *m, const pare_node *node, pare_dtype dtype)
{
    int64_t left = pare_node_int(node, "left_window_size", -1);
    int64_t right = pare_node_int(node, "right_window_size", -1);
    if (pare_node_int(node, "is_causal", 0))
        right = 0;
    if (right < 0 && !may_hide_all_keys(node))
        return false;

    bind_lengths(m, node);
    bind_number(m, "lowest", dtype, -INFINITY);
    if (pare_node_input(node, MASK))
        bind_mask(m, node, dtype);
    else
        bind_number(m, "bias", dtype, 0);
    if (pare_node_input(node, VALID_LENGTHS)) {
        pare_bind(m, "lengths", pare_node_input(node, VALID_LENGTHS));
        hide(m, "valid_count = Unsqueeze(lengths, [1, 2, 3])\n"
                "is_padding = Not(Less(key_index, valid_count))");
    }

    if (left >= 0 || right >= 0)
        bind_distance(m, node);
    if (left >= 0) {
        pare_bind(m, "left", pare_new_ints(m, (int64_t[]){-left}, 1));
        hide(m, "is_early = Less(distance, left)");
    }
    if (right >= 0) {
        pare_bind(m, "right", pare_new_ints(m, &right, 1));
        hide(m, "is_late = Greater(distance, right)");
    }
    return true;
}

bool may_hide_all_keys(const pare_node *node)
{
    return pare_node_input(node, MASK) || pare_node_input(node, VALID_LENGTHS) ||
           pare_node_int(node, "left_window_size", -1) >= 0;
}
