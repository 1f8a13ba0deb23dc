/* --explain: making sure that its name means something, since silence would be misleading. */
#include "job/job.h"

#include "pipeline/place.h"

#include <string.h>

struct search {
    struct suggestion suggestion;
    bool is_found;
};

static void consider(struct search *search, const char *name)
{
    if (!name || search->is_found)
        return;
    search->is_found = strcmp(search->suggestion.typed, name) == 0;
    suggestion_consider(&search->suggestion, name);
}

static pare_status search_graph(pare_graph *graph, void *search)
{
    for (pare_node *node = pare_first_node(graph); node; node = pare_next_node(node)) {
        consider(search, pare_node_name(node));
        for (size_t i = 0; i < pare_node_output_count(node); i++)
            consider(search, pare_value_name(pare_node_output(node, i)));
    }
    return PARE_OK;
}

static pare_status require_node(const pare_job *job, pare_model *model, const char *name,
                                pare_error **error)
{
    struct search search = {.suggestion.typed = name};
    pare_walk_model(model, search_graph, &search);
    if (search.is_found)
        return PARE_OK;

    for (size_t i = 0; i < pare_pipeline_pass_count(job->pipeline); i++)
        consider(&search, pare_pass_name(pare_pipeline_pass(job->pipeline, i)));
    if (search.suggestion.nearest)
        return error_set(error, "--explain: no pass or node \"%s\"; did you mean \"%s\"?", name,
                         search.suggestion.nearest);
    return error_set(error, "--explain: no pass, and no node in %s, is named \"%s\"",
                     job_model_name(job), name);
}

pare_status job_explain(pare_job *job, pare_model *model, const char *name, pare_error **error)
{
    const pare_pass *pass = pare_pipeline_find_pass(job->pipeline, name, NULL);
    if (!pass && require_node(job, model, name, error) != PARE_OK)
        return PARE_FAILED;
    if (pass && !pare_pass_is_enabled(pass))
        job_tell(job, PARE_EVENT_WARNING, pass, "%s is not in this pipeline; --enable adds it",
                 name);
    return pare_run_explain(job->run, pass ? pare_pass_name(pass) : name, error);
}
