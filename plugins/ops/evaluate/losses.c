/* The losses of a classifier. Scores have their classes on axis 1. */
#include "ops/evaluate/evaluation.h"
#include "ops/evaluate/lanes.h"

static const pare_tensor *reduce_losses(struct evaluation *e, const double *losses, size_t count,
                                        double total_weight)
{
    if (attribute_is(e, "reduction", "none"))
        return store_output(e, 0, PARE_DOUBLE, losses, count);

    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += losses[i];
    if (attribute_is(e, "reduction", "sum"))
        return store_output(e, 0, PARE_DOUBLE, &total, 1);
    if (total_weight == 0)
        return refuse(e, "it takes the mean of nothing");
    total /= total_weight;
    return store_output(e, 0, PARE_DOUBLE, &total, 1);
}

static const pare_tensor *likelihood_loss(struct evaluation *e, const double *scores,
                                          const struct lanes *lanes)
{
    const pare_tensor *given_weights = input_tensor(e, 2);
    if (pare_tensor_count(input_tensor(e, 1)) != lanes->count ||
        (given_weights && pare_tensor_count(given_weights) != lanes->length))
        return refuse_malformed(e);
    const int64_t *labels = load_as(e, input_tensor(e, 1), PARE_INT64);
    const double *weights = given_weights ? load_finite(e, given_weights) : NULL;
    double *losses = reserve(e, lanes->count, sizeof *losses);
    if (!labels || !losses || (given_weights && !weights))
        return NULL;

    bool ignores = pare_node_attribute(e->node, "ignore_index");
    int64_t ignored = pare_node_int(e->node, "ignore_index", 0);
    double total_weight = 0;
    for (size_t lane = 0; lane < lanes->count; lane++) {
        int64_t label = labels[lane];
        if (ignores && label == ignored)
            continue;
        if (label < 0 || label >= (int64_t)lanes->length)
            return refuse(e, "a label is out of range");
        double weight = weights ? weights[label] : 1;
        losses[lane] = -weight * scores[lane_start(lanes, lane) + label * lanes->stride];
        total_weight += weight;
    }
    return reduce_losses(e, losses, lanes->count, total_weight);
}

static const pare_tensor *loss(struct evaluation *e)
{
    double *scores = load_finite(e, e->x);
    if (!scores || e->input.rank < 2 || pare_tensor_count(e->x) == 0)
        return refuse_malformed(e);

    struct lanes lanes = lanes_along(&e->input, 1, 2);
    if (pare_node_is(e->node, "SoftmaxCrossEntropyLoss")) {
        log_softmax_lanes(scores, &lanes);
        store_output(e, 1, PARE_DOUBLE, scores, pare_tensor_count(e->x));
    }
    return likelihood_loss(e, scores, &lanes);
}

const struct evaluator loss_evaluators[] = {
    {"NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss", 2, .evaluate = loss},
    {0},
};
