/* Takes long enough for the command to show its progress, and changes nothing. */
#include <onnxpare/plugin.h>

#include <unistd.h>

static pare_status wait_a_while(pare_match *m, pare_graph *graph, void *data)
{
    (void)graph;
    (void)data;
    usleep(600000);
    return pare_reject(m, "it only waits");
}

static pare_status init(pare_registry *r)
{
    pare_set_stage(r, "edit");
    return pare_add_model_pass(r, wait_a_while, NULL);
}

PARE_PLUGIN("slow-pass", "Wait for a while", init);
