/* --explain: making sure that its name means something, since silence would be misleading. */
#include "cli/job.h"
#include "cli/terminal.h"

#include <string.h>

struct search {
    const char *typed;
    bool is_found;
    const char *nearest;
    size_t distance;
};

static void consider(struct search *search, const char *name)
{
    if (!name || search->is_found)
        return;
    search->is_found = strcmp(search->typed, name) == 0;
    size_t distance = pare_name_distance(search->typed, name);
    if (distance < search->distance) {
        search->nearest = name;
        search->distance = distance;
    }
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

static enum exit_status require_node(const struct job *job, const char *name)
{
    struct search search = {.typed = name, .distance = SIZE_MAX};
    pare_walk_model(job->model, search_graph, &search);
    if (search.is_found)
        return EXIT_DONE;

    for (size_t i = 0; i < pare_pipeline_pass_count(job->pipeline); i++)
        consider(&search, pare_pass_name(pare_pipeline_pass(job->pipeline, i)));
    if (search.nearest)
        return print_error(EXIT_FAILED, "--explain: no pass or node \"%s\"; did you mean \"%s\"?",
                           name, search.nearest);
    return print_error(EXIT_FAILED, "--explain: no pass, and no node in %s, is named \"%s\"",
                       job->input, name);
}

enum exit_status job_explain(struct job *job, const char *name)
{
    const pare_pass *pass = pare_pipeline_find_pass(job->pipeline, name, NULL);
    if (!pass && require_node(job, name) != EXIT_DONE)
        return EXIT_FAILED;
    if (pass && !pare_pass_is_enabled(pass))
        job_warn(job, text_format("%s is not in this pipeline; --enable adds it", name));

    pare_error *error = NULL;
    if (pare_run_explain(job->run, pass ? pare_pass_name(pass) : name, &error) != PARE_OK)
        return print_failure(error);
    return EXIT_DONE;
}
