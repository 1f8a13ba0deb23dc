/* The commit: the one place where a model changes, and where changes are counted. */
#include "rewrite/commit.h"

/* The standard passes often stop at this limit, which is no news. */
static const char *refuse_growth(pare_match *m)
{
    if (!m->pass->is_standard)
        pare_note(m, "max-growth held the rule back; --set %s.max-growth=0 lifts the limit",
                  m->pass->name);
    return "the new constants would enlarge the model by more than max-growth";
}

static const char *find_obstacle(pare_match *m)
{
    const char *obstacle = validate_changes(m);
    if (obstacle || model_has_failed(m->model))
        return obstacle;

    size_t limit = m->pass->max_growth;
    if (m->changes.added_bytes > limit && growth_of_changes(m) > limit)
        return refuse_growth(m);
    return m->pass->as_function ? as_function_build(m) : NULL;
}

static void count_rewrite(pare_match *m)
{
    struct ledger *ledger = m->ledger;
    ledger->rewrite_count++;
    ledger->fired[m->pass->index]++;
    if (m->changes.redefines_model)
        ledger->reference = ledger->rewrite_count;
    if (graph_top(m->graph)->function)
        m->inferrer->calls_are_stale = true;
    m->model->is_changed = true;
    m->model->names_are_unsettled = true;
}

static void verify(pare_match *m, const char *description)
{
    pare_error *error = NULL;
    if (pare_model_verify(m->model, &error) != PARE_OK)
        pare_fail(m, "rewrite %zu, of %s, broke the model: %s", m->ledger->rewrite_count,
                  description, pare_error_message(error));
    pare_error_free(error);
}

static void make_rewrite(pare_match *m)
{
    const struct ledger_settings *settings = &m->ledger->settings;
    bool is_described = settings->describe_rewrites || settings->verify_each;
    const char *description = is_described ? describe_rewrite(m) : NULL;

    count_rewrite(m);
    apply_changes(m);
    update_last_bits(m);
    if (settings->describe_rewrites)
        ledger_tell(m->ledger, EVENT_REWRITE, m->pass, description);
    if (settings->verify_each && description)
        verify(m, description);
}

pare_status pare_commit(pare_match *m)
{
    if (m->pending.failed || m->scratch.failed)
        model_no_memory(m->model);
    if (m->ledger->rewrite_count >= m->ledger->settings.stop_after)
        match_obstruct(m, "the run stops before this rewrite");

    const char *obstacle = model_has_failed(m->model) ? NULL : find_obstacle(m);
    if (obstacle)
        return pare_reject(m, "%s", obstacle);

    if (!model_has_failed(m->model))
        make_rewrite(m);
    match_clear_changes(m);
    return model_has_failed(m->model) ? PARE_FAILED : PARE_OK;
}

pare_status pare_commit_as(pare_match *m, pare_value *replacement)
{
    pare_replace(m, pare_node_output(m->root, 0), replacement);
    return pare_commit(m);
}
