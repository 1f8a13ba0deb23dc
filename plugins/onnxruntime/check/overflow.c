#include "onnxruntime/check/overflow.h"

#include "support/graph/walk.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A mask is filled with float32's lowest number, and works as well with float16's. */
static const double mask_fill = -1e38;

struct search {
    struct pool pool;
    const char **narrowed; /* the names of what passes through float16 after the conversion */
    size_t narrowed_count;
    bool has_inner_graphs;
    struct probes probes;
    double *extremes; /* for each probe, the number that is farthest from 0 */
};

static bool is_half(const pare_value *value)
{
    return pare_value_dtype(value) == PARE_FLOAT16;
}

static bool passes_through_half(const pare_value *value)
{
    const pare_node *producer = pare_value_producer(value);
    if (is_half(value) || (pare_node_is(producer, "Cast") && is_half(pare_node_input(producer, 0))))
        return true;
    for (const pare_use *use = pare_first_use(value); use; use = pare_next_use(use)) {
        const pare_node *user = pare_use_node(use);
        if (pare_node_is(user, "Cast") && is_half(pare_node_output(user, 0)))
            return true;
    }
    return false;
}

static void note_narrowed(pare_value *value, void *data)
{
    struct search *search = data;
    if (passes_through_half(value))
        search->narrowed[search->narrowed_count++] =
            pool_text(&search->pool, pare_value_name(value));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool list_narrowed(struct search *search, const pare_model *after)
{
    search->narrowed = pool_alloc(&search->pool, pare_model_value_limit(after), sizeof(char *));
    if (!search->narrowed)
        return false;
    walk_values(pare_model_graph(after), note_narrowed, search);
    qsort(search->narrowed, search->narrowed_count, sizeof(char *), compare_names);
    return true;
}

/* The conversion itself reports the constants that do not fit. */
static void add_probe(pare_value *value, void *data)
{
    struct search *search = data;
    const pare_node *producer = pare_value_producer(value);
    const char *name = pare_value_name(value);
    if (pare_node_subgraph_count(producer) > 0 || pare_node_function(producer))
        search->has_inner_graphs = true;
    if (pare_value_dtype(value) == PARE_FLOAT && !pare_value_constant(value) &&
        bsearch(&name, search->narrowed, search->narrowed_count, sizeof name, compare_names))
        search->probes.tensors[search->probes.count++] = value;
}

static bool list_probes(struct search *search, const pare_model *before)
{
    size_t limit = pare_model_value_limit(before);
    search->probes.tensors = pool_alloc(&search->pool, limit, sizeof(pare_value *));
    search->extremes = pool_alloc(&search->pool, limit, sizeof(double));
    if (search->pool.has_failed)
        return false;
    walk_values(pare_model_graph(before), add_probe, search);
    return true;
}

static bool measure(struct search *search, struct runtime *runtime, const struct trial *trial,
                    struct problem *problem)
{
    struct pool pool = {0};
    struct data outputs;
    bool has_run = runtime_run(runtime, &pool, &trial->feeds, &outputs, problem);
    for (size_t i = 0; has_run && i < outputs.count; i++) {
        const struct array *array = outputs.items[i].arrays;
        double number = array && array->count > 0 ? array_number(array, 0) : 0;
        double *extreme = &search->extremes[i / OUTPUTS_PER_PROBE];
        if (isfinite(number) && number > mask_fill && fabs(number) > fabs(*extreme))
            *extreme = number;
    }
    search->pool.has_failed |= pool.has_failed;
    pool_free(&pool);
    return has_run;
}

static void report(const struct search *search, pare_check *check)
{
    double largest = pare_dtype_largest(PARE_FLOAT16);
    for (size_t i = 0; i < search->probes.count; i++) {
        if (fabs(search->extremes[i]) <= largest)
            continue;
        const pare_value *tensor = search->probes.tensors[i];
        const pare_node *producer = pare_value_producer(tensor);
        struct problem origin = {"an input"};
        if (producer)
            problem_set(&origin, "from %s \"%s\"", pare_node_op(producer),
                        pare_node_label(producer));
        pare_check_warn(check,
                        "the tensor \"%s\", %s, reaches %g, past float16's range of %g; keep it in "
                        "float32 with --keep-fp32",
                        pare_value_name(tensor), origin.text, search->extremes[i], largest);
    }
    if (search->has_inner_graphs)
        pare_check_note(check, "tensors inside subgraphs and functions were not compared with "
                               "float16's range");
}

static pare_status find_overflows(struct search *search, pare_check *check, struct runtime *runtime,
                                  const struct reference *reference, size_t conversion)
{
    pare_model *model = pare_check_replay(check, conversion, NULL);
    if (!model || !list_narrowed(search, model))
        return PARE_FAILED;
    model = pare_check_replay(check, conversion - 1, NULL);
    if (!model || !list_probes(search, model))
        return PARE_FAILED;
    if (search->probes.count == 0)
        return PARE_OK;

    struct problem problem = {0};
    bool has_run = runtime_load(runtime, model, &search->probes, &problem) == PARE_OK;
    for (size_t i = 0; has_run && i < reference->trial_count; i++)
        has_run = measure(search, runtime, &reference->trials[i], &problem);
    if (has_run)
        report(search, check);
    else
        pare_check_warn(check, "the tensors were not compared with float16's range: %s",
                        problem.text);
    return PARE_OK;
}

pare_status warn_of_overflows(pare_check *check, struct runtime *runtime,
                              const struct reference *reference, size_t conversion)
{
    struct search search = {0};
    pare_status status = find_overflows(&search, check, runtime, reference, conversion);
    if (search.pool.has_failed)
        status = pare_check_fail(check, PARE_FAILED, "out of memory for the check's tensors");
    pool_free(&search.pool);
    return status;
}
