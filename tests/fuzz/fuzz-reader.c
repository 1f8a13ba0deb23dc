/* The wire scan, the reader and the writer: any bytes are refused, or go round unharmed. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    pare_error *error = NULL;
    pare_model *model = pare_model_load_memory(bytes, size, NULL, &error);
    if (model)
        require_round_trip(model);
    else
        require_reason(error);
    pare_model_free(model);
    return 0;
}
