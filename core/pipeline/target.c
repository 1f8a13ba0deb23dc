/* The target of a pipeline: the operators that its runtime lacks, and the passes that lower them.
 */
#include "operator/catalogue.h"
#include "pipeline/options.h"
#include "pipeline/run.h"

#include <string.h>
#include <strings.h>

static const char lowering_prefix[] = "lower-";
/* Without it a model would keep an opset that was refused, so it cannot be disabled. */
static const char opset_lowering[] = "lower-opset";
enum { FIRST_ABI_WITH_TARGETS = 2 };

bool is_lowering_name(const char *name)
{
    return strncasecmp(name, lowering_prefix, strlen(lowering_prefix)) == 0;
}

pare_status target_add_lack(pare_pipeline *pipeline, const char *op, struct place place,
                            pare_error **error)
{
    if (*op == '\0') {
        pipeline->lacks.count = 0;
        return PARE_OK;
    }
    if (strpbrk(op, ", \t|"))
        return place_error(place, error, "no operator \"%s\"; %s", op,
                           place.file ? "a list repeats its key, one name a line"
                                      : "give each name by itself");

    struct arena *arena = &pipeline->arena;
    struct lack lack = {arena_text(arena, op), place};
    if (!lack.name || !list_push(&pipeline->lacks, arena, arena_copy(arena, &lack, sizeof lack)))
        return error_no_memory(error);
    return PARE_OK;
}

void pare_limit_opset(pare_registry *r, int version)
{
    int *limit = &r->catalogue->opset_limit;
    if (version > 0 && (*limit == 0 || version < *limit))
        *limit = version;
}

/* The catalogue's spelling of a standard operator. NULL is an error. */
static const char *standard_name(const struct catalogue *catalogue, const char *name,
                                 struct place place, pare_error **error)
{
    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < catalogue->families.count; i++) {
        const struct operator_family *family = catalogue->families.items[i];
        if (*family->domain)
            continue;
        if (strcasecmp(family->name, name) == 0)
            return family->name;
        suggestion_consider(&suggestion, family->name);
    }
    suggestion_error(&suggestion, "standard operator", "any other is written DOMAIN::NAME", place,
                     error);
    return NULL;
}

static pare_status resolve_lack(pare_pipeline *pipeline, const struct lack *lack,
                                pare_error **error)
{
    static const char standard_domain[] = "ai.onnx::";
    const char *name = lack->name;
    if (strncmp(name, standard_domain, strlen(standard_domain)) == 0)
        name += strlen(standard_domain);
    if (!strstr(name, "::"))
        name = standard_name(&pipeline->catalogue, name, lack->place, error);
    if (!name)
        return PARE_FAILED;

    struct list *lacked = &pipeline->catalogue.lacked;
    for (size_t i = 0; i < lacked->count; i++) {
        if (strcmp(lacked->items[i], name) == 0)
            return PARE_OK;
    }
    bool is_added = list_push(lacked, &pipeline->arena, arena_text(&pipeline->arena, name));
    return is_added ? PARE_OK : error_no_memory(error);
}

/* A stage just before "convert", so that a change of precision sees the final operators. What it
 * makes is simplified in turn. */
static struct stage *add_conversion_stage(pare_pipeline *pipeline)
{
    struct stage *convert = stage_define(pipeline, "convert", NULL);
    struct stage blank = {.name = "lower the opset",
                          .cleanup = stage_define(pipeline, "simplify", NULL)};
    struct stage *stage = arena_copy(&pipeline->arena, &blank, sizeof blank);
    size_t index = list_index(&pipeline->stages, convert);
    bool is_added =
        convert && blank.cleanup && list_insert(&pipeline->stages, &pipeline->arena, index, stage);
    return is_added ? stage : NULL;
}

/* It goes last in its stage, so that a node that can be folded or fused away is not lowered. */
static pare_status enable_lowering(pare_pipeline *pipeline, pare_pass *pass, pare_error **error)
{
    /* --opset alone is not to fail on a vendor's plugin that nobody has asked for. */
    bool is_needed = pass->plugin->is_standard || pipeline->lacks.count > 0;
    if (plugin_open(pass->plugin, pass->place, is_needed ? error : NULL) != PARE_OK)
        return is_needed ? PARE_FAILED : PARE_OK;
    if (pass->plugin->descriptor->abi_version < FIRST_ABI_WITH_TARGETS)
        return PARE_OK;
    if (pass_load(pipeline, pass, error) != PARE_OK)
        return PARE_FAILED;

    struct stage *stage = strcmp(pass->stage, "convert") == 0
                              ? add_conversion_stage(pipeline)
                              : stage_define(pipeline, pass->stage, NULL);
    if (!stage || !list_push(&stage->passes, &pipeline->arena, pass))
        return error_no_memory(error);
    pass->is_enabled = true;
    pass->is_implied = true;
    return PARE_OK;
}

static pare_status enable_lowerings(pare_pipeline *pipeline, const struct list *passes,
                                    pare_error **error)
{
    for (size_t i = 0; i < passes->count; i++) {
        pare_pass *pass = passes->items[i];
        bool is_lowering =
            is_lowering_name(pass->name) && strcmp(pass->name, pass->plugin->name) == 0;
        bool is_wanted = !pass->is_declined || strcmp(pass->name, opset_lowering) == 0;
        if (is_lowering && is_wanted && !pass->is_enabled &&
            enable_lowering(pipeline, pass, error) != PARE_OK)
            return PARE_FAILED;
    }
    return PARE_OK;
}

bool target_is_set(const pare_pipeline *pipeline)
{
    return pipeline->lacks.count > 0 || pipeline->catalogue.opset_limit > 0;
}

pare_status target_finish(pare_pipeline *pipeline, pare_error **error)
{
    for (size_t i = 0; i < pipeline->lacks.count; i++) {
        if (resolve_lack(pipeline, pipeline->lacks.items[i], error) != PARE_OK)
            return PARE_FAILED;
    }
    if (enable_lowerings(pipeline, &pipeline->passes, error) != PARE_OK)
        return PARE_FAILED;
    return enable_lowerings(pipeline, &pipeline->displaced, error);
}

/* The nodes of one lacked operator that are left in a model. */
struct leftovers {
    const char *op;
    const pare_node *first;
    size_t count;
};

static pare_status count_leftovers(pare_graph *graph, void *data)
{
    struct leftovers *leftovers = data;
    for (const pare_node *node = graph->first; node; node = node->next) {
        if (opcode_is(node->opcode, leftovers->op) && leftovers->count++ == 0)
            leftovers->first = node;
    }
    return PARE_OK;
}

static const char *describe(struct arena *arena, const struct leftovers *leftovers)
{
    const char *label = pare_node_label(leftovers->first);
    if (leftovers->count == 1)
        return arena_printf(arena, "the target lacks %s, and the node \"%s\" could not be lowered",
                            leftovers->op, label);
    return arena_printf(arena,
                        "the target lacks %s, and %zu nodes could not be lowered; the first is "
                        "\"%s\"",
                        leftovers->op, leftovers->count, label);
}

pare_status target_check(const pare_run *run, pare_model *model, pare_error **error)
{
    const struct list *lacked = &run->pipeline->catalogue.lacked;
    const char *failure = NULL; /* with `strict`, the last message; the others are warnings */
    for (size_t i = 0; i < lacked->count; i++) {
        struct leftovers leftovers = {.op = lacked->items[i]};
        pare_walk_model(model, count_leftovers, &leftovers);
        if (leftovers.count == 0)
            continue;

        if (failure)
            run_tell(run, PARE_EVENT_WARNING, NULL, failure);
        const char *message = describe(&model->arena, &leftovers);
        if (!message)
            return error_no_memory(error);
        if (run->pipeline->is_strict)
            failure = message;
        else
            run_tell(run, PARE_EVENT_WARNING, NULL, message);
    }
    return failure ? error_set(error, "%s", failure) : PARE_OK;
}
