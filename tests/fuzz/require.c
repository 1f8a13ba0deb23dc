#include "fuzz.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void require(bool holds, const char *property, pare_error *const *error)
{
    if (holds)
        return;
    fprintf(stderr, "not true: %s. %s\n", property, error ? pare_error_message(*error) : "");
    abort();
}

void require_reason(pare_error *error)
{
    const char *message = pare_error_message(error);
    require(fnmatch("*out of memory", message, 0) != 0 && *message, "a refusal names its cause",
            &error);
    pare_error_free(error);
}

void require_round_trip(pare_model *model)
{
    pare_error *error = NULL;
    void *bytes[2];
    size_t sizes[2];
    require(pare_model_verify(model, &error) == PARE_OK, "the model is sound", &error);
    pare_status status = pare_model_save_memory(model, &bytes[0], &sizes[0], &error);
    require(status == PARE_OK, "the model can be saved", &error);

    pare_model *again = pare_model_load_memory(bytes[0], sizes[0], NULL, &error);
    require(again, "the output loads", &error);
    status = pare_model_save_memory(again, &bytes[1], &sizes[1], &error);
    require(status == PARE_OK, "the output can be saved", &error);
    require(sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0,
            "a copy of the output is the same", NULL);

    pare_model_free(again);
    free(bytes[0]);
    free(bytes[1]);
}
