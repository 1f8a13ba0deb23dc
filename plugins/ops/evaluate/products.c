/* Einsum, MatMul and their kin: each is a nest of loops that adds up products. */
#include "ops/evaluate/low-rank.h"
#include "ops/evaluate/selection.h"

#include <string.h>

enum {
    MAX_FACTORS = 4,
    RESULT = MAX_FACTORS, /* its place among the factors */
    /* A label is an ASCII letter or, from BATCH on, an axis that broadcasts, last one first. */
    BATCH = 128,
    LABELS = BATCH + PARE_MAX_RANK
};

/* A label for each axis of a tensor. */
struct term {
    int rank;
    int labels[PARE_MAX_RANK];
};

/* One loop for each label. `strides` say how far each loop moves in each tensor. */
struct nest {
    size_t factor_count;
    struct extent sizes;
    int labels[PARE_MAX_RANK];
    size_t strides[MAX_FACTORS + 1][PARE_MAX_RANK];
};

/* Reads a term such as "...ij" for a tensor of this rank, up to a comma or an arrow. */
static bool parse_term(const char **text, int rank, struct term *term)
{
    const char *end = *text + strcspn(*text, ",-");
    int letters = 0;
    for (const char *c = *text; c < end && letters <= rank; c++)
        letters += *c != '.' && *c != ' ';
    if (letters > rank)
        return false;

    int batch_rank = rank - letters;
    term->rank = 0;
    for (; *text < end; ++*text) {
        unsigned char c = **text;
        if (c >= BATCH)
            return false;
        while (c == '.' && batch_rank > 0)
            term->labels[term->rank++] = BATCH + --batch_rank;
        if (c != '.' && c != ' ')
            term->labels[term->rank++] = c;
    }
    return term->rank == rank;
}

/* With no arrow, the result has the batch axes, then the letters that occur once, in order. */
static bool imply_result(struct term *terms, size_t factor_count, int rank)
{
    int uses[LABELS] = {0};
    for (size_t factor = 0; factor < factor_count; factor++) {
        for (int axis = 0; axis < terms[factor].rank; axis++)
            uses[terms[factor].labels[axis]]++;
    }

    char text[LABELS] = ".";
    size_t length = 1;
    for (int letter = 1; letter < BATCH; letter++) {
        if (uses[letter] == 1)
            text[length++] = (char)letter;
    }
    const char *rest = text;
    return parse_term(&rest, rank, &terms[RESULT]);
}

static bool parse_equation(const struct evaluation *e, const char *text, size_t factor_count,
                           struct term *terms)
{
    for (size_t factor = 0; factor < factor_count; factor++) {
        if (factor > 0 && *text++ != ',')
            return false;
        if (!parse_term(&text, pare_tensor_rank(input_tensor(e, factor)), &terms[factor]))
            return false;
    }
    if (*text == '\0')
        return imply_result(terms, factor_count, e->shape.rank);
    if (strncmp(text, "->", 2) != 0)
        return false;
    text += 2;
    return parse_term(&text, e->shape.rank, &terms[RESULT]);
}

/* An axis of size 1 broadcasts, so it needs no loop. */
static bool add_loops(struct nest *nest, size_t tensor, const struct term *term,
                      const struct extent *shape)
{
    for (int axis = 0; axis < term->rank; axis++) {
        int64_t size = shape->dims[axis];
        if (size == 1)
            continue;
        int loop = 0;
        while (loop < nest->sizes.rank && nest->labels[loop] != term->labels[axis])
            loop++;
        if (loop == PARE_MAX_RANK || (loop < nest->sizes.rank && nest->sizes.dims[loop] != size))
            return false;
        if (loop == nest->sizes.rank)
            nest->sizes.rank++;
        nest->labels[loop] = term->labels[axis];
        nest->sizes.dims[loop] = size;
        nest->strides[tensor][loop] += extent_span(shape, axis + 1, shape->rank);
    }
    return true;
}

static bool build_nest(struct evaluation *e, const char *equation, struct nest *nest)
{
    struct term terms[MAX_FACTORS + 1];
    if (nest->factor_count > MAX_FACTORS)
        return refuse(e, "it has too many inputs");
    if (!parse_equation(e, equation, nest->factor_count, terms))
        return refuse_malformed(e);

    for (size_t factor = 0; factor < nest->factor_count; factor++) {
        struct extent shape = extent_of(input_tensor(e, factor));
        if (!add_loops(nest, factor, &terms[factor], &shape))
            return refuse_malformed(e);
    }
    if (!add_loops(nest, RESULT, &terms[RESULT], &e->shape) || !extent_is_moderate(&nest->sizes))
        return refuse_malformed(e);
    if (nest->sizes.rank == 0)
        nest->sizes = (struct extent){1, {1}};
    return true;
}

static size_t nest_offset(const struct nest *nest, size_t tensor, const int64_t *place)
{
    size_t offset = 0;
    for (int loop = 0; loop < nest->sizes.rank; loop++)
        offset += (size_t)place[loop] * nest->strides[tensor][loop];
    return offset;
}

/* The inner loop of a product of float matrices, where nearly all the time goes. */
static void add_scaled_row(number *sums, double factor, const number *row, size_t stride,
                           size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i].real += factor * row[i * stride].real;
}

static void run_inner_loop(const struct nest *nest, number *const *tensors, const int64_t *place,
                           bool is_real)
{
    int last = nest->sizes.rank - 1;
    const number *factors[MAX_FACTORS];
    for (size_t factor = 0; factor < nest->factor_count; factor++)
        factors[factor] = tensors[factor] + nest_offset(nest, factor, place);
    number *result = tensors[RESULT] + nest_offset(nest, RESULT, place);

    size_t count = (size_t)nest->sizes.dims[last];
    if (is_real && nest->factor_count == 2 && nest->strides[0][last] == 0 &&
        nest->strides[RESULT][last] == 1) {
        add_scaled_row(result, factors[0]->real, factors[1], nest->strides[1][last], count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double real = 1;
        uint64_t bits = 1;
        for (size_t factor = 0; factor < nest->factor_count; factor++) {
            number x = factors[factor][i * nest->strides[factor][last]];
            if (is_real)
                real *= x.real;
            else
                bits *= x.bits;
        }
        number *sum = &result[i * nest->strides[RESULT][last]];
        if (is_real)
            sum->real += real;
        else
            sum->bits += bits;
    }
}

/* The wide elements of an equation's result, from the first inputs. */
static number *contract(struct evaluation *e, const char *equation, size_t factor_count)
{
    struct nest nest = {.factor_count = factor_count};
    if (!build_nest(e, equation, &nest))
        return NULL;
    struct extent outer = extent_part(&nest.sizes, 0, nest.sizes.rank - 1);
    double steps = (double)extent_count(&nest.sizes) + (double)extent_count(&outer) * outer.rank;
    if (!spend(e, steps * (double)factor_count))
        return NULL;

    pare_dtype wide = wide_dtype(e->dtype);
    number *tensors[MAX_FACTORS + 1];
    for (size_t factor = 0; factor < factor_count; factor++) {
        tensors[factor] = load_as(e, input_tensor(e, factor), wide);
        if (!tensors[factor])
            return NULL;
    }
    tensors[RESULT] = reserve(e, e->count, sizeof(number));

    int64_t place[PARE_MAX_RANK] = {0};
    bool goes_on = tensors[RESULT] && extent_count(&nest.sizes) > 0;
    for (; goes_on; goes_on = next_place(&outer, place))
        run_inner_loop(&nest, tensors, place, wide == PARE_DOUBLE);
    return tensors[RESULT];
}

static const pare_tensor *einsum(struct evaluation *e)
{
    if (!pare_dtype_is_float(e->dtype))
        return refuse(e, "runtimes may round its sums of integers");

    const char *equation = pare_node_string(e->node, "equation", "");
    return store(e, PARE_DOUBLE, contract(e, equation, pare_node_input_count(e->node)));
}

static const pare_tensor *mat_mul(struct evaluation *e)
{
    if (has_low_rank(e))
        return low_rank_product(e);

    static const char *const equations[2][2] = {{"...ik,...kj->...ij", "...ik,k->...i"},
                                                {"k,...kj->...j", "k,k->"}};
    bool left_is_vector = e->input.rank == 1;
    bool right_is_vector = pare_tensor_rank(input_tensor(e, 1)) == 1;
    const char *equation = equations[left_is_vector][right_is_vector];
    return store(e, wide_dtype(e->dtype), contract(e, equation, 2));
}

static const pare_tensor *gemm(struct evaluation *e)
{
    static const char *const equations[2][2] = {{"...k,kj->...j", "...k,jk->...j"},
                                                {"...ki,kj->...ij", "...ki,jk->...ij"}};
    bool turns_left = pare_node_int(e->node, "transA", 0) && e->input.rank > 1;
    bool turns_right = pare_node_int(e->node, "transB", 0);
    if (!pare_dtype_is_float(e->dtype))
        return refuse(e, "it is only evaluated for floats");

    double beta = pare_node_float(e->node, "beta", 1);
    bool ignores_addend = beta == 0 && pare_node_opset(e->node) >= 29;
    const pare_tensor *given = ignores_addend ? NULL : input_tensor(e, 2);
    const double *addend = given ? load_finite(e, broadcast_to(e, given, &e->shape)) : NULL;
    number *sums = contract(e, equations[turns_left][turns_right], 2);
    if (!sums || (given && !addend))
        return NULL;

    double alpha = pare_node_float(e->node, "alpha", 1);
    for (size_t i = 0; i < e->count; i++)
        sums[i].real = alpha * sums[i].real + (addend ? beta * addend[i] : 0);
    return store(e, PARE_DOUBLE, sums);
}

static const pare_tensor *grouped_mat_mul(struct evaluation *e)
{
    const pare_tensor *matrices = input_tensor(e, 1);
    if (pare_tensor_rank(matrices) != 3 || e->input.rank != 2 || e->shape.rank != 3)
        return refuse_malformed(e);
    const pare_tensor *given = input_tensor(e, 3);
    size_t groups = (size_t)pare_tensor_dims(matrices)[0];
    size_t inner = (size_t)e->input.dims[1];
    size_t selections = (size_t)e->shape.dims[1];
    size_t columns = (size_t)e->shape.dims[2];
    if (e->input.dims[0] != e->shape.dims[0] ||
        pare_tensor_count(matrices) != groups * inner * columns ||
        pare_tensor_count(input_tensor(e, 2)) != e->count / columns ||
        (given && pare_tensor_count(given) != groups * columns))
        return refuse_malformed(e);

    const double *tokens = load_as(e, e->x, PARE_DOUBLE);
    const number *weights = load_as(e, matrices, PARE_DOUBLE);
    const uint64_t *choices = load_as(e, input_tensor(e, 2), PARE_UINT64);
    const number *bias = given ? load_as(e, given, PARE_DOUBLE) : NULL;
    number *sums = reserve(e, e->count, sizeof *sums);
    if (!tokens || !weights || !choices || (given && !bias) || !sums ||
        !spend(e, (double)e->count * (double)inner))
        return NULL;

    bool is_turned = pare_node_int(e->node, "transB", 0);
    size_t inner_stride = is_turned ? 1 : columns;
    size_t column_stride = is_turned ? inner : 1;
    for (size_t row = 0; row < e->count / columns; row++) {
        size_t group = choices[row];
        if (choices[row] >= groups)
            return refuse(e, "an index is out of range");
        for (size_t i = 0; i < inner; i++)
            add_scaled_row(&sums[row * columns], tokens[row / selections * inner + i],
                           &weights[group * inner * columns + i * inner_stride], column_stride,
                           columns);
        if (bias)
            add_scaled_row(&sums[row * columns], 1, &bias[group * columns], 1, columns);
    }
    return store(e, PARE_DOUBLE, sums);
}

const struct evaluator product_evaluators[] = {
    {"Einsum", 1, .evaluate = einsum},
    {"Gemm", 2, .evaluate = gemm},
    {"GroupedMatMul", 3, .evaluate = grouped_mat_mul},
    {"MatMul", 2, .evaluate = mat_mul},
    {0},
};
