/* How operators pass on a change in the last bit of an operand.
 *
 * A step can turn it into a large change. ArgMax, TopK, NonMaxSuppression and quantization count
 * as none: they follow almost every network, and only ties feel the change.
 */
#include "ops/table/table.h"

#include <math.h>

/* How many nodes of an activation's side are evaluated in a row. */
enum { MAX_DEPTH = 6 };
/* How many nodes may read a comparison that picks the side of an activation. */
enum { MAX_READERS = 4 };

static const char STEPS[] = "Floor Ceil Round Sign Mod Equal Range NonZero Unique OneHot BitCast "
                            "Shrink ThresholdedRelu";
static const char COMPARISONS[] = "Less LessOrEqual Greater GreaterOrEqual";
static const char ML_STEPS[] = "Binarizer LabelEncoder OneHotEncoder TreeEnsemble "
                               "TreeEnsembleClassifier TreeEnsembleRegressor";

static const char PLAIN_ARITHMETIC[] =
    "Add Sub Mul Div Neg Reciprocal Sum Mean ReduceSum ReduceMean ReduceProd CumSum CumProd "
    "AveragePool GlobalAveragePool "
    /* Selections, and what puts a tensor among others. */
    "Where Max Min Clip Abs Relu LeakyRelu PRelu ReduceMax ReduceMin MaxPool GlobalMaxPool TopK "
    "Identity Dropout Concat ReverseSequence Compress Pad CenterCropPad Trilu Col2Im MaxUnpool "
    "Scatter ScatterElements ScatterND TensorScatter SequenceAt SequenceConstruct SequenceErase "
    "SequenceInsert SplitToSequence ConcatFromSequence Optional OptionalGetElement";
static const char ML_PLAIN_ARITHMETIC[] = "ArrayFeatureExtractor FeatureVectorizer Imputer Scaler";

/* A constant that a function gets from its caller may differ in another call. */
static double own_number(const pare_value *value)
{
    double number = 0;
    bool is_own = !pare_graph_is_function(pare_value_graph(value)) || !pare_value_is_input(value);
    return is_own && pare_constant_number(value, &number) ? number : NAN;
}

static double at_zero(const pare_value *value, const pare_value *x, int depth);

static double binary_at_zero(const pare_node *node, const pare_value *x, int depth)
{
    bool is_where = pare_node_is(node, "Where");
    double a = at_zero(pare_node_input(node, is_where ? 1 : 0), x, depth);
    double b = at_zero(pare_node_input(node, is_where ? 2 : 1), x, depth);
    if (pare_node_is(node, "Mul"))
        return a == 0 || b == 0 ? 0 : a * b;
    if (pare_node_is(node, "Div"))
        return a == 0 && pare_value_constant(pare_node_input(node, 1)) ? 0 : NAN;
    if (pare_node_is(node, "Add|Sub"))
        return pare_node_is(node, "Add") ? a + b : a - b;
    return a == b ? a : NAN;
}

/* What the value is where `x` is 0; NaN when that is not known. */
static double at_zero(const pare_value *value, const pare_value *x, int depth)
{
    const pare_node *node = pare_value_producer(value);
    if (value == x)
        return 0;
    if (pare_value_constant(value) || depth == MAX_DEPTH)
        return own_number(value);
    if (pare_node_is(node, "Where") ||
        (pare_node_is(node, "Add|Sub|Mul|Div|Max|Min") && pare_node_input_count(node) == 2))
        return binary_at_zero(node, x, depth + 1);

    bool keeps_zero = pare_node_is(node, "Identity|Neg|Abs|Relu|LeakyRelu|Elu|Selu|Tanh");
    if (!keeps_zero && !pare_node_is(node, "Exp"))
        return NAN;
    if (at_zero(pare_node_input(node, 0), x, depth + 1) != 0)
        return NAN;
    return keeps_zero ? 0 : 1;
}

static bool vanishes_with(const pare_node *product, const pare_value *x)
{
    return pare_node_is(product, "Mul") && at_zero(pare_node_output(product, 0), x, 0) == 0;
}

/* Whether the reader gives the same at an `x` of 0, whatever the condition that it reads. */
static bool joins_sides(const pare_node *reader, const pare_value *x)
{
    const pare_value *result = pare_node_output(reader, 0);
    if (pare_node_is(reader, "Where") && !isnan(at_zero(result, x, 0)))
        return true;
    return pare_node_is(reader, "Where|Cast") && vanishes_with(pare_only_user(result), x);
}

/* Where(x > 0, x, alpha * x) and Cast(x > 0) * x have no step. */
static unsigned traits_of_comparison(const pare_node *node, size_t input, void *data)
{
    (void)data;
    const pare_value *condition = pare_node_output(node, 0);
    if (own_number(pare_node_input(node, 1 - input)) != 0 ||
        pare_value_use_count(condition) > MAX_READERS)
        return PARE_STEP;

    for (const pare_use *use = pare_first_use(condition); use; use = pare_next_use(use)) {
        if (!joins_sides(pare_use_node(use), pare_node_input(node, input)))
            return PARE_STEP;
    }
    return 0;
}

/* There, the types that are known may be those of only one call. */
static bool is_in_function(const pare_node *node)
{
    while (pare_graph_owner(pare_node_graph(node)))
        node = pare_graph_owner(pare_node_graph(node));
    return pare_graph_is_function(pare_node_graph(node));
}

static unsigned traits_of_cast(const pare_node *node, size_t input, void *data)
{
    (void)data;
    if (input > 0)
        return PARE_READS_SHAPE;

    pare_dtype to = (pare_dtype)pare_node_int(node, "to", PARE_UNDEFINED);
    if (pare_node_is(node, "CastLike") && !is_in_function(node))
        to = pare_value_dtype(pare_node_input(node, 1));
    return pare_dtype_is_float(to) ? PARE_PLAIN_ARITHMETIC : PARE_STEP;
}

/* The scales are rounded to sizes, and the region to places. */
static unsigned traits_of_resize(const pare_node *node, size_t input, void *data)
{
    (void)node;
    (void)data;
    return input == 0 ? PARE_PLAIN_ARITHMETIC : PARE_STEP;
}

static void add_traits(pare_registry *r, const char *domain, const char *names, unsigned traits)
{
    char name[NAME_SIZE];
    while (take_name(&names, name))
        pare_operator_add_traits(pare_extend_operator(r, domain, name, 1, LAST_OPSET), traits);
}

static void add_test(pare_registry *r, const char *names, pare_input_traits_fn *test)
{
    char name[NAME_SIZE];
    while (take_name(&names, name))
        pare_operator_set_input_traits(pare_extend_operator(r, "", name, 1, LAST_OPSET), test,
                                       NULL);
}

void add_steps(pare_registry *r)
{
    add_traits(r, "", STEPS, PARE_STEP);
    add_traits(r, "ai.onnx.ml", ML_STEPS, PARE_STEP);
    add_traits(r, "", PLAIN_ARITHMETIC, PARE_PLAIN_ARITHMETIC);
    add_traits(r, "ai.onnx.ml", ML_PLAIN_ARITHMETIC, PARE_PLAIN_ARITHMETIC);
    add_traits(r, "", COMPARISONS, PARE_STEP);
    add_test(r, COMPARISONS, traits_of_comparison);
    add_test(r, "Cast CastLike", traits_of_cast);
    add_test(r, "Resize Upsample", traits_of_resize);
}
