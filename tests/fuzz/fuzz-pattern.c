/* Pattern text. An input is a pattern and a replacement, and perhaps the call and the body of an
 * operator, with "=>" between them. A rule that parses runs on a model. */
#include "../unit/built-in.h"
#include "../unit/sketch.h"
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_REWRITES = 20 };

static const char values[] = "x[N,4] z[4] half[]=0.5 w[4]=2";
static const char nodes[] = "a = Mul(x, half)\n"
                            "b = Add(w, a)\n"
                            "c, d = Split<axis = 1>(b)\n"
                            "e = Concat<axis = -1>(d, c, a)\n"
                            "f = Clip(e, _, half)\n"
                            "g = Loop<body = \"inner = Add(Relu(b), z)\">()\n"
                            "y = Mul(f, Sigmoid(f))";

static const char *pattern;
static const char *replacement;
static const char *call;
static const char *body;

static pare_status init(pare_registry *r)
{
    define_sketch_operators(r);
    if (call) {
        pare_define_operator(r, call, body);
        pare_add_option(r, "as-function", PARE_OPTION_FLAG, "yes", "");
    }
    return pare_add_replacement(r, pattern, replacement);
}

static void run_rule(const pare_pipeline *pipeline)
{
    struct arena arena = {0};
    pare_error *error = NULL;
    pare_model *model = sketch(&arena, values, nodes, "y g");
    pare_run *run = pare_run_new(pipeline, NULL);
    pare_run_stop_after(run, MOST_REWRITES);
    if (pare_run_on(run, model, &error) == PARE_OK)
        require_round_trip(model);
    else
        require_reason(error);
    pare_run_free(run);
    pare_model_free(model);
    arena_free(&arena);
}

/* NULL when there is no part left. */
static const char *take_part(char **rest)
{
    const char *part = *rest;
    char *arrow = part ? strstr(*rest, "=>") : NULL;
    if (arrow)
        *arrow = '\0';
    *rest = arrow ? arrow + strlen("=>") : NULL;
    return part;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    char *rest = text;
    pattern = take_part(&rest);
    replacement = rest ? take_part(&rest) : "y = x";
    call = take_part(&rest);
    body = take_part(&rest);

    pare_error *error = NULL;
    pare_pipeline *pipeline = pipeline_of(init, &error);
    if (pipeline)
        run_rule(pipeline);
    else
        require_reason(error);
    pare_pipeline_free(pipeline);
    free(text);
    return 0;
}
