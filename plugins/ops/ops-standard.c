/* The operators of ONNX, and those of ONNX Runtime that exports carry.
 *
 * This plugin is loaded without being listed. It uses the same registry as a vendor's would.
 */
#include "ops/evaluate/evaluate.h"
#include "ops/shapes/shapes.h"
#include "ops/table/table.h"

static pare_status init(pare_registry *r)
{
    add_definitions(r);
    add_steps(r);
    add_signatures(r);
    add_attribute_rules(r);
    add_operands(r);
    add_emitted_dtypes(r);
    add_new_forms(r);
    add_evaluators(r);
    return add_shape_rules(r);
}

PARE_PLUGIN("ops-standard", "Define the operators of ONNX, ai.onnx.ml and com.microsoft", init);
