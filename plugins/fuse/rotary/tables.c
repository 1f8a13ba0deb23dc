/* The operator takes one cosine and one sine for each pair, where exports have one for each
 * element. So it must be proved that those of a pair are the same. */
#include "fuse/rotary/pairs.h"

#include "support/axes/permutation.h"
#include "support/axes/segment.h"
#include "support/axes/slice.h"

enum { MAX_DEPTH = 12, MAX_WIDTH = 4096, CHUNK = 4 * MAX_WIDTH };

struct question {
    int64_t count;
    bool is_interleaved;
};

static int sign_of(const pare_value *table, struct question question, int depth);

static bool rows_have_sign(const float *rows, size_t count, struct question question, float sign)
{
    size_t pairs = (size_t)question.count;
    for (size_t i = 0; i < count / 2; i++) {
        size_t first = question.is_interleaved ? 2 * i : i / pairs * pairs + i;
        if (rows[first + (question.is_interleaved ? 1 : pairs)] != sign * rows[first])
            return false;
    }
    return true;
}

static int sign_of_constant(const pare_tensor *tensor, struct question question)
{
    size_t step = CHUNK - CHUNK % (2 * (size_t)question.count);
    bool is_even = true;
    bool is_odd = true;
    for (size_t first = 0; first < pare_tensor_count(tensor) && (is_even || is_odd);
         first += step) {
        float rows[CHUNK];
        size_t left = pare_tensor_count(tensor) - first;
        size_t count = left < step ? left : step;
        if (!pare_tensor_read_as(tensor, first, count, PARE_FLOAT, rows))
            return 0;
        is_even = is_even && rows_have_sign(rows, count, question, 1);
        is_odd = is_odd && rows_have_sign(rows, count, question, -1);
    }
    return is_even ? 1 : -(int)is_odd;
}

static bool slices_last_axis(const pare_node *node)
{
    struct slice slice;
    if (!slice_read(node, &slice))
        return true;
    for (int i = 0; i < slice.count; i++) {
        if (slice.axes[i] == pare_value_rank(pare_node_input(node, 0)) - 1 &&
            !slice_takes_whole_axis(node, &slice, i))
            return true;
    }
    return false;
}

/* Whether each row of the node's result is a row of its first input. */
static bool moves_whole_rows(const pare_node *node)
{
    const pare_value *input = pare_node_input(node, 0);
    int last = pare_value_rank(input) - 1;
    if (!pare_dim_same(pare_value_dim(input, -1), pare_value_dim(pare_node_output(node, 0), -1)))
        return false;

    struct permutation permutation;
    if (permutation_of(node, &permutation))
        return permutation.axes[permutation.rank - 1] == last;
    if (pare_node_is(node, "Gather"))
        return !works_on_axis(node, last);
    if (pare_node_is(node, "GatherND"))
        return pare_node_int(node, "batch_dims", 0) == 0 &&
               pare_dim_at_most(pare_value_dim(pare_node_input(node, 1), -1), pare_dim_of(last)) ==
                   PARE_YES;
    if (pare_node_is(node, "Slice"))
        return !slices_last_axis(node);
    return pare_node_is(node, "Reshape|Squeeze|Unsqueeze|Flatten|Expand|Tile");
}

/* Whether the table is made by writing a shorter one twice. */
static bool is_doubled(const pare_value *table, struct question question)
{
    const pare_node *node = pare_value_producer(table);
    const pare_value *input = pare_node_input(node, 0);
    if (!question.is_interleaved) {
        struct join join;
        return (join_of(table, &join) && !join.is_interleaved && join.first == join.second) ||
               (pare_node_is(node, "Tile") &&
                pare_dim_is(pare_value_dim(input, -1), question.count));
    }

    /* Neighbours stay neighbours in any Reshape to rows of an even length. */
    const pare_node *copier = pare_parent(node, 0, "Expand|Tile|Concat");
    const pare_value *single = pare_node_input(copier, 0);
    return pare_node_is(node, "Reshape") && pare_dim_is(pare_value_dim(input, -1), 2) &&
           pare_dim_is(pare_value_dim(single, -1), 1) &&
           (!pare_node_is(copier, "Concat") || pare_node_input(copier, 1) == single);
}

static int sign_of_computed(const pare_value *table, struct question question, int depth)
{
    const pare_node *node = pare_value_producer(table);
    const pare_value *input = pare_node_input(node, 0);
    if (is_doubled(table, question))
        return 1;
    if (pare_node_is(node, "Mul")) {
        int sign = sign_of(input, question, depth);
        return sign ? sign * sign_of(pare_node_input(node, 1), question, depth) : 0;
    }
    if (pare_node_is(node, "Cos|Sin"))
        return sign_of(input, question, depth) == 1;
    if (pare_node_is(node, "Neg|Cast") || moves_whole_rows(node))
        return pare_dtype_is_float(pare_value_dtype(input)) ? sign_of(input, question, depth) : 0;
    if (pare_node_is(node, "Gather") && works_on_axis(node, pare_value_rank(input) - 1) &&
        pare_dim_at_most(pare_value_dim(input, -1), pare_dim_of(MAX_WIDTH)) == PARE_YES &&
        pare_value_rank(pare_node_input(node, 1)) > 0)
        return sign_of(pare_node_input(node, 1), question, depth) == 1;
    return 0;
}

static int sign_of(const pare_value *table, struct question question, int depth)
{
    if (pare_value_rank(table) == 0 || pare_dim_is(pare_value_dim(table, -1), 1))
        return 1;
    if (depth == MAX_DEPTH || !pare_dim_is(pare_value_dim(table, -1), 2 * question.count) ||
        pare_value_dtype(table) == PARE_DOUBLE)
        return 0;
    if (pare_value_constant(table))
        return sign_of_constant(pare_value_constant(table), question);
    return sign_of_computed(table, question, depth + 1);
}

int sign_within_pairs(const pare_value *table, int64_t count, bool is_interleaved)
{
    return count <= MAX_WIDTH / 2 ? sign_of(table, (struct question){count, is_interleaved}, 0) : 0;
}
