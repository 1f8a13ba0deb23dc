/* The order of the stages, and which passes are in them. */
#include "pipeline/pipeline.h"

#include <strings.h>

static const struct {
    const char *name;
    bool repeats;
} standard_stages[] = {
    {"edit", false}, {"prepare", true}, {"simplify", true}, {"convert", false}, {"finish", false}};

/* Its place among the standard stages, or -1. */
static int standard_rank(const char *name)
{
    for (size_t i = 0; i < sizeof standard_stages / sizeof *standard_stages; i++) {
        if (strcasecmp(standard_stages[i].name, name) == 0)
            return (int)i;
    }
    return -1;
}

const char *standard_stage(const char *name)
{
    int rank = standard_rank(name);
    return rank < 0 ? NULL : standard_stages[rank].name;
}

static struct stage *find_stage(const pare_pipeline *pipeline, const char *name)
{
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        struct stage *stage = pipeline->stages.items[i];
        if (strcasecmp(stage->name, name) == 0)
            return stage;
    }
    return NULL;
}

/* A new stage goes last. But among the stages of other files, "edit" goes first, and any other
 * standard stage before the next standard one. */
static size_t index_for(const pare_pipeline *pipeline, int rank, const char *file)
{
    for (size_t i = 0; rank >= 0 && i < pipeline->stages.count; i++) {
        const struct stage *other = pipeline->stages.items[i];
        bool is_foreign = !file || other->file != file;
        if (is_foreign && (rank == 0 || standard_rank(other->name) > rank))
            return i;
    }
    return pipeline->stages.count;
}

struct stage *stage_define(pare_pipeline *pipeline, const char *name, const char *file)
{
    struct stage *stage = find_stage(pipeline, name);
    if (stage)
        return stage;

    int rank = standard_rank(name);
    struct stage blank = {
        .name = name, .file = file, .repeats = rank < 0 || standard_stages[rank].repeats};
    stage = arena_copy(&pipeline->arena, &blank, sizeof blank);
    size_t index = index_for(pipeline, rank, file);
    return list_insert(&pipeline->stages, &pipeline->arena, index, stage) ? stage : NULL;
}

static struct stage *require_anchor(pare_pipeline *pipeline, const char *name, struct place place,
                                    pare_error **error)
{
    struct stage *anchor = find_stage(pipeline, name);
    if (anchor)
        return anchor;
    if (standard_stage(name)) {
        anchor = stage_define(pipeline, standard_stage(name), NULL);
        if (!anchor)
            error_no_memory(error);
        return anchor;
    }

    struct suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        const struct stage *stage = pipeline->stages.items[i];
        suggestion_consider(&suggestion, stage->name);
    }
    suggestion_error(
        &suggestion, "stage",
        "name one that is defined above, or edit, prepare, simplify, convert or finish", place,
        error);
    return NULL;
}

/* The index past a stage and those already placed after it, so that these keep their order. */
static size_t past_followers(const struct list *stages, size_t anchor)
{
    size_t index = anchor + 1;
    for (; index < stages->count; index++) {
        const struct stage *stage = stages->items[index];
        size_t leader = list_index(stages, stage->after);
        if (leader < anchor || leader >= index)
            break;
    }
    return index;
}

pare_status stage_move(pare_pipeline *pipeline, struct stage *stage, const char *anchor_name,
                       bool after, struct place place, pare_error **error)
{
    const struct stage *anchor = require_anchor(pipeline, anchor_name, place, error);
    if (!anchor)
        return PARE_FAILED;
    if (anchor == stage)
        return place_error(place, error, "a stage cannot come before or after itself");

    struct list *stages = &pipeline->stages;
    list_discard(stages, stage);
    size_t index = list_index(stages, anchor);
    if (after)
        index = past_followers(stages, index);
    stage->after = after ? anchor : NULL;
    return list_insert(stages, &pipeline->arena, index, stage) ? PARE_OK : error_no_memory(error);
}

pare_status stage_add(pare_pipeline *pipeline, struct stage *stage, pare_pass *pass,
                      pare_error **error)
{
    bool is_new = list_index(&stage->passes, pass) == stage->passes.count;
    if (is_new && !pass->is_displaced && !list_push(&stage->passes, &pipeline->arena, pass))
        return error_no_memory(error);
    pass->is_enabled = true;
    return PARE_OK;
}

static pare_status enable(pare_pipeline *pipeline, pare_pass *pass, struct place place,
                          pare_error **error)
{
    if (pass->is_enabled)
        return PARE_OK;
    if (!pass->place.file)
        pass->place = place;
    if (pass_load(pipeline, pass, error) != PARE_OK)
        return PARE_FAILED;
    struct stage *stage = stage_define(pipeline, pass->stage, NULL);
    return stage ? stage_add(pipeline, stage, pass, error) : error_no_memory(error);
}

pare_status passes_enable(pare_pipeline *pipeline, const char *name, struct place place,
                          pare_error **error)
{
    struct list selected = {0};
    pare_status status = passes_select(pipeline, name, place, &selected, error);
    for (size_t i = 0; i < selected.count && status == PARE_OK; i++)
        status = enable(pipeline, selected.items[i], place, error);
    return status;
}

void stages_discard(pare_pipeline *pipeline, const pare_pass *pass)
{
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        struct stage *stage = pipeline->stages.items[i];
        list_discard(&stage->passes, pass);
    }
}

pare_status passes_disable(pare_pipeline *pipeline, const char *name, struct place place,
                           pare_error **error)
{
    struct list selected = {0};
    if (passes_select(pipeline, name, place, &selected, error) != PARE_OK)
        return PARE_FAILED;
    for (size_t i = 0; i < selected.count; i++) {
        pare_pass *pass = selected.items[i];
        pass->is_enabled = false;
        pass->is_disabled = true;
        pass->is_declined |= is_lowering_name(name) || group_find(pipeline, name);
        stages_discard(pipeline, pass);
    }
    return PARE_OK;
}
