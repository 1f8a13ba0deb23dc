/* Whether a graph output that is replaced can keep its name, with an Identity if need be. */
#include "rewrite/commit.h"

#include <string.h>

/* The opsets from which there are more types, and from which an operator takes them. */
enum {
    CONSTANT_TAKES_INTEGERS = 9,
    FIRST_WITH_SEQUENCES = 11,
    IDENTITY_TAKES_SEQUENCES = 14,
    IDENTITY_TAKES_OPTIONALS = 16,
    FIRST_WITH_PACKED_ELEMENTS = 21 /* for which ONNX Runtime has no Identity */
};

/* MNN 3.6 crashes on a subgraph that returns an initializer, so there a node stays a node. A pass
 * that replaces a Constant means to have an initializer, and would try again without end. */
bool would_return_initializer(const pare_value *old, const pare_value *replacement)
{
    if (!old->producer || opcode_is(old->producer->opcode, "Constant"))
        return false;
    return old->graph->owner && replacement->initializer && !replacement->is_input &&
           pare_graph_opset(old->graph, "") >= CONSTANT_TAKES_INTEGERS &&
           pare_dtype_is_ordinary(pare_tensor_dtype(replacement->initializer));
}

bool needs_identity(const pare_value *old, const pare_value *replacement)
{
    if (old->output_uses == 0)
        return false;

    bool is_sparse = replacement->is_initializer && !replacement->initializer;
    if (replacement->graph != old->graph || replacement->output_uses > 0 || is_sparse ||
        would_return_initializer(old, replacement))
        return true;
    return value_is_fed(replacement) && strcmp(replacement->name, old->name) != 0;
}

static bool identity_takes(const pare_type *type, int opset)
{
    pare_dtype dtype = pare_type_dtype(type);
    switch (pare_type_kind(type)) {
    case PARE_KIND_UNKNOWN:
        return opset < FIRST_WITH_SEQUENCES ||
               (opset >= IDENTITY_TAKES_OPTIONALS && opset < FIRST_WITH_PACKED_ELEMENTS);
    case PARE_KIND_TENSOR:
        if (dtype == PARE_UNDEFINED)
            return opset < FIRST_WITH_PACKED_ELEMENTS;
        return pare_dtype_is_ordinary(dtype) || dtype == PARE_STRING;
    case PARE_KIND_SEQUENCE:
        return opset >= IDENTITY_TAKES_SEQUENCES &&
               pare_type_kind(pare_type_element(type)) != PARE_KIND_MAP;
    case PARE_KIND_OPTIONAL:
        return opset >= IDENTITY_TAKES_OPTIONALS;
    default:
        return false;
    }
}

static const char *check_identity(pare_match *m, const pare_value *old)
{
    bool gains_nothing = !old->producer || opcode_is(old->producer->opcode, "Identity");
    if (gains_nothing && !old->successor->is_draft)
        return "only this gives a graph output its name";

    const struct opcode *identity = draft_opcode(m, old->graph, "Identity");
    int opset = pare_graph_opset(old->graph, "");
    bool can_add = identity && opset > 0 && !why_not_emit(m, old->graph, identity);
    if (!can_add || !identity_takes(old->type, opset))
        return "no Identity can give the graph output its name";
    return NULL;
}

/* A value that replaces several outputs takes the name of the first. */
const char *check_output_names(pare_match *m)
{
    const struct list *replaced = &m->changes.replaced;
    if (m->changes.output_lists.count > 0)
        return NULL;

    const char *fault = NULL;
    for (size_t i = 0; !fault && i < replaced->count; i++) {
        const pare_value *old = replaced->items[i];
        if (!old->successor || old->output_uses == 0)
            continue;
        if (old->successor->names_output || needs_identity(old, old->successor))
            fault = check_identity(m, old);
        else
            old->successor->names_output = true;
    }
    for (size_t i = 0; i < replaced->count; i++) {
        const pare_value *old = replaced->items[i];
        if (old->successor)
            old->successor->names_output = false;
    }
    return fault;
}
