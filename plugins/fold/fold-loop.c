/* Loop(3, true, constant) {body} -> its constant results
 * Loop(2, true, x) {body}        -> body(body(x))
 *
 * The Loop is run here, as far as its values are constant. That must decide how many iterations it
 * makes, and which branch each If in it takes. The nodes that cannot be computed are written out
 * for each iteration, if they are no more than the Loop and its body were.
 */
#include "fold/loop/trace.h"
#include "support/axes/draft-moves.h"
#include "support/graph/draft.h"
#include "support/graph/value-list.h"

/* A body reads the iteration number and the condition before the carried values. */
enum { COUNTER, CONDITION, FIRST_CARRIED };

/* What the body returns: the condition, the carried values, and those that are stacked. */
struct iteration {
    struct term **results;
    struct iteration *next;
};

struct loop {
    struct trace trace;
    const pare_node *node;
    const pare_graph *body;
    size_t carried;
    size_t size;            /* in nodes, with all that it holds */
    struct iteration start; /* what the Loop's inputs give; the iterations follow it */
    struct iteration *last;
};

static pare_status count_nodes(pare_graph *graph, void *count)
{
    for (const pare_node *node = pare_first_node(graph); node; node = pare_next_node(node))
        *(size_t *)count += !pare_node_is(node, "Identity|Constant");
    return PARE_OK;
}

/* The iteration number and the condition are scalars or lists of one, as the body declares. */
static struct term *control_term(struct loop *loop, size_t input, int64_t number)
{
    int rank = pare_type_rank(pare_value_declared_type(pare_graph_input(loop->body, input)));
    pare_dtype dtype = input == COUNTER ? PARE_INT64 : PARE_BOOL;
    int64_t one = 1;
    return trace_constant(&loop->trace, pare_tensor_from(loop->trace.m, dtype, rank == 1 ? 1 : 0,
                                                         &one, PARE_INT64, &number));
}

static bool is_stacked_and_used(const struct loop *loop, size_t output)
{
    return output >= loop->carried &&
           pare_value_use_count(pare_node_output(loop->node, output)) > 0;
}

static const char *iterate(struct loop *loop, int64_t number)
{
    struct trace *trace = &loop->trace;
    trace_set(trace, pare_graph_input(loop->body, COUNTER), control_term(loop, COUNTER, number));
    for (size_t i = 0; i <= loop->carried; i++)
        trace_set(trace, pare_graph_input(loop->body, CONDITION + i), loop->last->results[i]);
    const char *obstacle = trace_run(trace, loop->body);
    if (obstacle)
        return obstacle;

    size_t count = pare_graph_output_count(loop->body);
    struct iteration *iteration = pare_scratch(trace->m, 1, sizeof *iteration);
    struct term **results = pare_scratch(trace->m, count, sizeof *results);
    for (size_t i = 0; results && i < count; i++) {
        results[i] = trace_term(trace, pare_graph_output(loop->body, i));
        /* It takes an Unsqueeze, and from the second iteration on, a Concat. */
        if (results[i] && !results[i]->tensor && i > 0 && is_stacked_and_used(loop, i - 1))
            trace->nodes_left += number == 1 ? 2 : 1;
    }
    if (iteration && results) {
        iteration->results = results;
        loop->last->next = iteration;
        loop->last = iteration;
    }
    return trace->nodes_left > loop->size ? "the iterations would be more nodes than the Loop"
                                          : NULL;
}

static const char *run(struct loop *loop)
{
    int64_t limit = INT64_MAX;
    int64_t goes_on = 1;
    const struct term *count = trace_term(&loop->trace, pare_node_input(loop->node, 0));
    const struct term *condition = trace_term(&loop->trace, pare_node_input(loop->node, 1));
    if ((count && !term_number(count, &limit)) || (condition && !term_number(condition, &goes_on)))
        return "the trip count and the first condition must be constant";

    loop->start.results[0] = control_term(loop, CONDITION, goes_on);
    for (size_t i = 0; i < loop->carried; i++)
        loop->start.results[1 + i] =
            trace_term(&loop->trace, pare_node_input(loop->node, FIRST_CARRIED + i));

    for (int64_t number = 0; number < limit; number++) {
        if (!term_number(loop->last->results[0], &goes_on))
            return "the condition depends on the data";
        if (!goes_on)
            return condition ? NULL : "with no first condition, runtimes differ on a later one";
        const char *obstacle = iterate(loop, number);
        if (obstacle)
            return obstacle;
    }
    return NULL;
}

static pare_value *draft_stack(struct loop *loop, size_t output)
{
    pare_match *m = loop->trace.m;
    struct value_list parts = {0};
    for (const struct iteration *each = loop->start.next; each; each = each->next) {
        pare_value *part = term_value(&loop->trace, each->results[1 + output]);
        value_list_add(m, &parts, draft_with_axis(m, "Unsqueeze", part, 0));
    }
    return draft_concat(m, parts.items, parts.count, 0);
}

static pare_status commit_results(pare_match *m, struct loop *loop)
{
    trace_draft(&loop->trace);
    for (size_t i = 0; i < pare_node_output_count(loop->node); i++) {
        pare_value *output = pare_node_output(loop->node, i);
        if (pare_value_use_count(output) == 0)
            continue;
        if (i >= loop->carried && !loop->start.next)
            return pare_reject(m, "with no iteration, a stacked result has no defined shape");
        pare_replace(m, output,
                     i < loop->carried ? term_value(&loop->trace, loop->last->results[1 + i])
                                       : draft_stack(loop, i));
    }
    return pare_commit(m);
}

static pare_status fold(pare_match *m, void *data)
{
    (void)data;
    pare_node *node = pare_root(m);
    pare_graph *body = pare_node_body(node, "body");
    size_t inputs = pare_node_input_count(node);
    size_t outputs = pare_graph_output_count(body);
    /* No case: no valid model has such a Loop. */
    if (inputs < FIRST_CARRIED || pare_graph_input_count(body) != inputs || outputs < inputs - 1 ||
        outputs <= pare_node_output_count(node))
        return pare_reject(m, "the body does not fit the Loop");
    if (pare_node_is_random(node) != PARE_NO)
        return pare_reject(m, "the body may be random");

    struct loop loop = {.trace.m = m, .node = node, .body = body, .size = 1};
    loop.carried = inputs - FIRST_CARRIED;
    loop.last = &loop.start;
    loop.start.results = pare_scratch(m, outputs, sizeof *loop.start.results);
    if (!loop.start.results)
        return PARE_FAILED;
    pare_walk_graph(body, count_nodes, &loop.size);

    const char *obstacle = run(&loop);
    return obstacle ? pare_reject(m, "%s", obstacle) : commit_results(m, &loop);
}

static pare_status init(pare_registry *r)
{
    return pare_add_node_rule(r, "Loop", fold, NULL);
}

PARE_PLUGIN("fold-loop", "Compute a constant Loop, and unroll one where that leaves less", init);
