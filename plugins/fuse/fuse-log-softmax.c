/* Log(Softmax(x)) -> LogSoftmax(x)
 *
 * That is the definition of LogSoftmax, and the two read `axis` alike in every opset. Where a
 * probability rounds to zero, the fused operator gives its true logarithm and not -inf.
 */
#include "support/graph/draft.h"
#include "support/graph/rounding.h"

static pare_status fuse(pare_match *m, void *data)
{
    (void)data;
    pare_status status = require_float_operator(m, "LogSoftmax", pare_bound(m, "x"));
    if (status != PARE_OK)
        return status;

    pare_emit(m, "y = LogSoftmax<@probabilities>(x)");
    return commit_reordered(m);
}

static pare_status init(pare_registry *r)
{
    return pare_add_rule(r,
                         "probabilities = Softmax(x)\n"
                         "y = Log(probabilities)",
                         fuse, NULL);
}

PARE_PLUGIN("fuse-log-softmax", "Fuse Softmax and Log into LogSoftmax", init);
