/* What the user may want to know of the result, though no pass has said it. */
#include "job/job.h"

#include "job/text.h"

#include <string.h>
#include <strings.h>

/* NULL when the pipeline folds no constants. */
static const pare_pass *folding_pass(const pare_job *job)
{
    const pare_pass *pass = pare_pipeline_find_pass(job->pipeline, "fold-constants", NULL);
    return pare_pass_is_enabled(pass) ? pass : NULL;
}

void advise_after_run(pare_job *job, const pare_model *model)
{
    const pare_graph *graph = pare_model_graph(model);
    size_t count = 0;
    for (size_t i = 0; i < pare_graph_input_count(graph); i++) {
        const pare_value *input = pare_graph_input(graph, i);
        count += pare_value_initializer(input) && !pare_value_constant(input) &&
                 pare_value_use_count(input) > 0;
    }
    if (count > 0 && folding_pass(job))
        job_tell(job, PARE_EVENT_NOTE, NULL,
                 "%zu %s, which a caller may override; --freeze-initializers allows folding and "
                 "fusing them",
                 count,
                 count == 1 ? "initializer is also an input" : "initializers are also inputs");
}

/* onnx.load and ONNX Runtime choose the format by these endings. */
static void warn_of_misleading_name(pare_job *job)
{
    static const char *const endings[] = {".json",  ".onnxjson",  ".onnxtxt",  ".onnxtext", ".ort",
                                          ".txtpb", ".textproto", ".prototxt", ".pbtxt"};
    const char *ending = strrchr(job->output, '.');
    for (size_t i = 0; ending && i < sizeof endings / sizeof *endings; i++) {
        if (strcasecmp(ending, endings[i]) == 0)
            job_tell(job, PARE_EVENT_WARNING, NULL,
                     "%s is written in ONNX's binary form, but other tools expect another form "
                     "from %s; name it .onnx",
                     job->output, ending);
    }
}

static void warn_of_growth(pare_job *job)
{
    const struct census *before = job->models.items[0];
    const struct census *after = job->models.items[1];
    size_t limit = pare_option_size(pare_pass_options(folding_pass(job)), "max-growth");
    if (limit == 0 || after->bytes <= before->bytes || after->bytes - before->bytes <= limit)
        return;
    job_tell(job, PARE_EVENT_WARNING, NULL,
             "the model grew by %s; a lower --size-threshold limits what each rewrite may add, "
             "and --no-shape-infer leaves out the shapes",
             size_text(after->bytes - before->bytes).text);
}

void advise_after_save(pare_job *job, const pare_model *model)
{
    warn_of_misleading_name(job);
    const char *replaced = pare_model_replaced_data(model);
    if (replaced)
        job_tell(job, PARE_EVENT_NOTE, NULL,
                 "%s was replaced; a copy of the old model that points to it would now read other "
                 "weights",
                 replaced);
    warn_of_growth(job);
}
