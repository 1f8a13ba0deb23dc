/* OptionalGetElement(Optional(x)) -> x
 * OptionalHasElement(Optional(x)) -> true
 * OptionalHasElement(Optional())  -> false
 *
 * An optional that the model builds itself holds what it was built from. From opset 18 on, a plain
 * tensor or sequence may stand for an optional, and is then its own element.
 */
#include <onnxpare/plugin.h>

static pare_status get_element(pare_match *m, void *data)
{
    (void)data;
    pare_value *optional = pare_node_input(pare_root(m), 0);
    pare_kind kind = pare_type_kind(pare_value_type(optional));
    if (kind == PARE_KIND_TENSOR || kind == PARE_KIND_SEQUENCE)
        return pare_commit_as(m, optional);

    const pare_node *builder = pare_value_producer(optional);
    if (!pare_node_is(builder, "Optional") || !pare_node_input(builder, 0))
        return pare_reject(m, "the optional must be built from an element");
    return pare_commit_as(m, pare_node_input(builder, 0));
}

static pare_status has_element(pare_match *m, void *data)
{
    (void)data;
    const pare_node *builder = pare_value_producer(pare_node_input(pare_root(m), 0));
    if (!pare_node_is(builder, "Optional"))
        return pare_reject(m, "the optional must come from an Optional node");
    return pare_commit_as(m, pare_new_scalar(m, PARE_BOOL, pare_node_input(builder, 0) ? 1 : 0));
}

static pare_status init(pare_registry *r)
{
    pare_add_node_rule(r, "OptionalGetElement", get_element, NULL);
    return pare_add_node_rule(r, "OptionalHasElement", has_element, NULL);
}

PARE_PLUGIN("eliminate-optional", "Remove an optional that is built only to be read", init);
