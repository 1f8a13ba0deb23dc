/* Elementwise operators with one operand, and the gated units that multiply one by another. */
#include "ops/evaluate/evaluation.h"

#include <math.h>

enum function {
    /* Those of IEEE 754, which says what they do with an infinity or a NaN. */
    ABS,
    ACOS,
    ACOSH,
    ASIN,
    ASINH,
    ATAN,
    ATANH,
    CEIL,
    COS,
    COSH,
    EXP,
    EXPM1,
    FLOOR,
    IS_INF,
    IS_NAN,
    LOG,
    LOG1P,
    NEG,
    RECIPROCAL,
    ROUND,
    SIN,
    SINH,
    SQRT,
    TAN,
    /* Those that runtimes approximate or clamp, and that are left alone for such an input. */
    FIRST_FINITE,
    CELU = FIRST_FINITE,
    ELU,
    ERF,
    GELU,
    GELU_TANH,
    HARD_SIGMOID,
    HARD_SWISH,
    LEAKY_RELU,
    MISH,
    RELU,
    SELU,
    SHRINK,
    SIGMOID,
    SIGN,
    SOFTPLUS,
    SOFTSIGN,
    SWISH,
    TANH,
    THRESHOLDED_RELU,
    /* Those for integers alone. */
    BITWISE_NOT,
    NOT
};

/* `alpha` and `beta` are the operator's two attributes, whatever it calls them. */
struct formula {
    enum function function;
    pare_dtype result;
    double alpha;
    double beta;
};

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double softplus(double x)
{
    return fmax(x, 0) + log1p(exp(-fabs(x)));
}

static double clamp_to_unit(double x)
{
    return fmax(0, fmin(1, x));
}

static double of_real(const struct formula *formula, double x)
{
    double alpha = formula->alpha;
    double beta = formula->beta;
    switch (formula->function) {
    case ABS: return fabs(x);
    case ACOS: return acos(x);
    case ACOSH: return acosh(x);
    case ASIN: return asin(x);
    case ASINH: return asinh(x);
    case ATAN: return atan(x);
    case ATANH: return atanh(x);
    case CEIL: return ceil(x);
    case CELU: return x > 0 ? x : alpha * expm1(x / alpha);
    case COS: return cos(x);
    case COSH: return cosh(x);
    case ELU: return x >= 0 ? x : alpha * expm1(x);
    case ERF: return erf(x);
    case EXP: return exp(x);
    case EXPM1: return expm1(x);
    case FLOOR: return floor(x);
    case GELU: return x / 2 * (1 + erf(x / M_SQRT2));
    case GELU_TANH: return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
    case HARD_SIGMOID: return clamp_to_unit(alpha * x + beta);
    case HARD_SWISH: return x * clamp_to_unit(x / 6 + 0.5);
    case IS_INF: return isinf(x) && (x < 0 ? alpha : beta) != 0;
    case IS_NAN: return isnan(x) != 0;
    case LEAKY_RELU: return x >= 0 ? x : alpha * x;
    case LOG: return log(x);
    case LOG1P: return log1p(x);
    case MISH: return x * tanh(softplus(x));
    case NEG: return -x;
    case RECIPROCAL: return 1 / x;
    case RELU: return x < 0 ? 0 : x;
    case ROUND: return nearbyint(x);
    case SELU: return beta * (x > 0 ? x : alpha * expm1(x));
    case SHRINK: return x < -alpha ? x + beta : (x > alpha ? x - beta : 0);
    case SIGMOID: return sigmoid(x);
    case SIGN: return (x > 0) - (x < 0);
    case SIN: return sin(x);
    case SINH: return sinh(x);
    case SOFTPLUS: return softplus(x);
    case SOFTSIGN: return x / (1 + fabs(x));
    case SQRT: return sqrt(x);
    case SWISH: return x * sigmoid(alpha * x);
    case TAN: return tan(x);
    case TANH: return tanh(x);
    case THRESHOLDED_RELU: return x > alpha ? x : 0;
    default: return NAN;
    }
}

static bool apply_to_real(const struct formula *formula, number *x)
{
    if (formula->function >= FIRST_FINITE && !isfinite(x->real))
        return false;
    x->real = of_real(formula, x->real);
    return true;
}

static bool apply_to_integer(enum function function, pare_dtype wide, number *x)
{
    bool negative = wide == PARE_INT64 && x->integer < 0;
    switch (function) {
    case ABS: x->bits = negative ? -x->bits : x->bits; return true;
    case BITWISE_NOT: x->bits = ~x->bits; return true;
    case NEG: x->bits = -x->bits; return true;
    case NOT: x->bits = !x->bits; return true;
    case RELU: x->bits = negative ? 0 : x->bits; return true;
    case SIGN: x->integer = negative ? -1 : x->bits != 0; return true;
    default: return false;
    }
}

static bool compute(const struct chunk *chunk)
{
    const struct formula *formula = chunk->context;
    pare_dtype wide = wide_dtype(pare_tensor_dtype(chunk->sources[0]));
    if (!read_chunk(chunk, 0, wide, chunk->a))
        return false;

    for (number *x = chunk->a; x < chunk->a + chunk->count; x++) {
        bool defined = wide == PARE_DOUBLE ? apply_to_real(formula, x)
                                           : apply_to_integer(formula->function, wide, x);
        if (!defined)
            return false;
    }
    return pare_convert(wide, chunk->a, formula->result, chunk->out, chunk->count);
}

static struct formula formula_of(const struct evaluation *e)
{
    const pare_node *node = e->node;
    struct formula formula = {.function = e->variant,
                              .result = e->dtype,
                              .alpha = pare_node_float(node, "alpha", 0),
                              .beta = pare_node_float(node, "beta", 0)};
    if (formula.function == GELU && attribute_is(e, "approximate", "tanh"))
        formula.function = GELU_TANH;
    if (formula.function == SELU)
        formula.beta = pare_node_float(node, "gamma", 0);
    if (formula.function == SHRINK) {
        formula.alpha = pare_node_float(node, "lambd", 0);
        formula.beta = pare_node_float(node, "bias", 0);
    }
    if (formula.function == IS_INF) {
        formula.alpha = (double)pare_node_int(node, "detect_negative", 1);
        formula.beta = (double)pare_node_int(node, "detect_positive", 1);
    }
    return formula;
}

static const pare_tensor *unary(struct evaluation *e)
{
    pare_dtype dtype = pare_tensor_dtype(e->x);
    if (!pare_dtype_is_ordinary(dtype) || !pare_dtype_is_ordinary(e->dtype))
        return refuse(e, "it is not evaluated for this element type");
    if (!extents_equal(&e->input, &e->shape))
        return refuse_malformed(e);
    if (!spend(e, 4.0 * (double)e->count))
        return NULL;

    struct formula formula = formula_of(e);
    bool is_ieee = pare_dtype_is_float(dtype) && formula.function < FIRST_FINITE;
    struct recipe recipe = {.compute = compute,
                            .sources = &e->x,
                            .source_count = 1,
                            .context = &formula,
                            .context_size = sizeof formula,
                            .may_be_undefined = !is_ieee};
    return derive(e, &recipe);
}

static const pare_tensor *gated_unit(struct evaluation *e)
{
    struct extent linear_shape = extent_of(input_tensor(e, 1));
    if (!keeps_shape(e) || !extents_equal(&linear_shape, &e->shape))
        return refuse_malformed(e);
    double *gates = load_finite(e, e->x);
    const double *linear = load_finite(e, input_tensor(e, 1));
    if (!gates || !linear)
        return NULL;

    struct formula formula = formula_of(e);
    for (size_t i = 0; i < e->count; i++)
        gates[i] = of_real(&formula, gates[i]) * linear[i];
    return store(e, PARE_DOUBLE, gates);
}

const struct evaluator unary_evaluators[] = {
    {"Abs", 1, unary, .variant = ABS},
    {"Acos", 1, unary, .variant = ACOS},
    {"Acosh", 1, unary, .variant = ACOSH},
    {"Asin", 1, unary, .variant = ASIN},
    {"Asinh", 1, unary, .variant = ASINH},
    {"Atan", 1, unary, .variant = ATAN},
    {"Atanh", 1, unary, .variant = ATANH},
    {"BitwiseNot", 1, unary, .variant = BITWISE_NOT},
    {"Ceil", 1, unary, .variant = CEIL},
    {"Celu", 1, unary, .variant = CELU},
    {"Cos", 1, unary, .variant = COS},
    {"Cosh", 1, unary, .variant = COSH},
    {"Elu", 1, unary, .variant = ELU},
    {"Erf", 1, unary, .variant = ERF},
    {"Exp", 1, unary, .variant = EXP},
    {"Expm1", 1, unary, .variant = EXPM1},
    {"Floor", 1, unary, .variant = FLOOR},
    {"GeGLU", 2, gated_unit, .variant = GELU},
    {"Gelu", 1, unary, .variant = GELU},
    {"HardSigmoid", 1, unary, .variant = HARD_SIGMOID},
    {"HardSwish", 1, unary, .variant = HARD_SWISH},
    {"IsInf", 1, unary, .variant = IS_INF},
    {"IsNaN", 1, unary, .variant = IS_NAN},
    {"LeakyRelu", 1, unary, .variant = LEAKY_RELU},
    {"Log", 1, unary, .variant = LOG},
    {"Log1p", 1, unary, .variant = LOG1P},
    {"Mish", 1, unary, .variant = MISH},
    {"Neg", 1, unary, .variant = NEG},
    {"Not", 1, unary, .variant = NOT},
    {"Reciprocal", 1, unary, .variant = RECIPROCAL},
    {"Relu", 1, unary, .variant = RELU},
    {"Round", 1, unary, .variant = ROUND},
    {"Selu", 1, unary, .variant = SELU},
    {"Shrink", 1, unary, .variant = SHRINK},
    {"Sigmoid", 1, unary, .variant = SIGMOID},
    {"Sign", 1, unary, .variant = SIGN},
    {"Sin", 1, unary, .variant = SIN},
    {"Sinh", 1, unary, .variant = SINH},
    {"Softplus", 1, unary, .variant = SOFTPLUS},
    {"Softsign", 1, unary, .variant = SOFTSIGN},
    {"Sqrt", 1, unary, .variant = SQRT},
    {"SwiGLU", 2, gated_unit, .variant = SWISH},
    {"Swish", 1, unary, .variant = SWISH},
    {"Tan", 1, unary, .variant = TAN},
    {"Tanh", 1, unary, .variant = TANH},
    {"ThresholdedRelu", 1, unary, .variant = THRESHOLDED_RELU},
    {0},
};
