/* What only the library's callers see of loading and saving: memory, reloading and interrupts. */
#include "io/message.h"
#include "io/reload.h"
#include "ir/ir.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { COUNT = 5000 };

/* A model with one int16 initializer, whose element i is i * 3, in int32_data. */
struct sample {
    uint8_t bytes[3 * COUNT];
    size_t size;
    char folder[32];
    char path[48];
};

static size_t pack_sample(uint8_t *bytes)
{
    uint8_t varints[2 * COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        varints[2 * i] = (uint8_t)(i * 3 | 0x80);
        varints[2 * i + 1] = (uint8_t)(i * 3 >> 7);
    }
    Onnx__TensorProto tensor = ONNX__TENSOR_PROTO__INIT;
    tensor.name = "w";
    tensor.n_dims = 1;
    tensor.dims = (int64_t[]){COUNT};
    tensor.has_data_type = tensor.has_int32_data = true;
    tensor.data_type = PARE_INT16;
    tensor.int32_data = (ProtobufCBinaryData){sizeof varints, varints};

    Onnx__GraphProto graph = ONNX__GRAPH_PROTO__INIT;
    graph.n_initializer = 1;
    graph.initializer = (Onnx__TensorProto *[]){&tensor};
    Onnx__OperatorSetIdProto opset = ONNX__OPERATOR_SET_ID_PROTO__INIT;
    Onnx__ModelProto model = ONNX__MODEL_PROTO__INIT;
    model.has_ir_version = true;
    model.ir_version = 8;
    model.graph = &graph;
    model.n_opset_import = 1;
    model.opset_import = (Onnx__OperatorSetIdProto *[]){&opset};
    return onnx__model_proto__pack(&model, bytes);
}

static int start(void **state)
{
    struct sample *sample = calloc(1, sizeof *sample);
    *state = sample;
    sample->size = pack_sample(sample->bytes);
    strcpy(sample->folder, "model-files-XXXXXX");
    assert_non_null(mkdtemp(sample->folder));
    snprintf(sample->path, sizeof sample->path, "%s/m.onnx", sample->folder);
    return 0;
}

/* The folder must be empty by then: no temporary file may be left. */
static int finish(void **state)
{
    struct sample *sample = *state;
    char data[64];
    snprintf(data, sizeof data, "%s.data", sample->path);
    unlink(data);
    unlink(sample->path);
    int status = rmdir(sample->folder);
    free(sample);
    return status;
}

static pare_model *load_sample(const struct sample *sample)
{
    pare_model *model = pare_model_load_memory(sample->bytes, sample->size, NULL, NULL);
    assert_non_null(model);
    return model;
}

static void assert_has_the_weight(const pare_model *model)
{
    assert_non_null(model);
    const pare_tensor *weight = pare_value_constant(pare_first_initializer(model->graph));
    int64_t numbers[1500];
    for (size_t first = 0; first + 1500 <= COUNT; first += 700) {
        assert_true(pare_tensor_read_as(weight, first, 1500, PARE_INT64, numbers));
        for (size_t i = 0; i < 1500; i++)
            assert_int_equal(numbers[i], (first + i) * 3);
    }
}

static void a_model_goes_from_memory_to_memory(void **state)
{
    const struct sample *sample = *state;
    pare_model *model = load_sample(sample);
    assert_has_the_weight(model);

    void *bytes;
    size_t size;
    assert_int_equal(pare_model_save_memory(model, &bytes, &size, NULL), PARE_OK);
    assert_int_equal(size, sample->size);
    assert_memory_equal(bytes, sample->bytes, size);
    assert_int_equal(pare_model_saved_size(model), pare_model_loaded_size(model));
    free(bytes);
    pare_model_free(model);
}

static void every_prefix_of_a_model_is_refused(void **state)
{
    const struct sample *sample = *state;
    for (size_t size = 0; size < sample->size; size += size < 50 || size > 2 * COUNT ? 1 : 10) {
        pare_error *error = NULL;
        assert_null(pare_model_load_memory(sample->bytes, size, NULL, &error));
        assert_non_null(strstr(pare_error_message(error), size > 0 ? "truncated" : "empty"));
        pare_error_free(error);
    }
}

static void external_data_in_memory_needs_a_folder(void **state)
{
    struct sample *sample = *state;
    pare_model *model = load_sample(sample);
    assert_int_equal(pare_model_save(model, sample->path, PARE_SAVE_EXTERNAL_DATA, NULL), PARE_OK);
    pare_model_free(model);

    FILE *file = fopen(sample->path, "rb");
    size_t size = fread(sample->bytes, 1, sizeof sample->bytes, file);
    fclose(file);
    assert_null(pare_model_load_memory(sample->bytes, size, NULL, NULL));
    model = pare_model_load_memory(sample->bytes, size, sample->folder, NULL);
    assert_has_the_weight(model);
    pare_model_free(model);
}

static void a_reload_reads_the_files_that_were_opened(void **state)
{
    const struct sample *sample = *state;
    pare_model *model = load_sample(sample);
    assert_int_equal(pare_model_save(model, sample->path, PARE_SAVE_EXTERNAL_DATA, NULL), PARE_OK);
    pare_model_free(model);

    model = pare_model_load(sample->path, NULL);
    assert_int_equal(unlink(sample->path), 0);
    pare_model *again = model_reload(model, NULL);
    assert_has_the_weight(again);
    pare_model_free(again);
    assert_has_the_weight(model);
    pare_model_free(model);
}

static void an_interrupted_save_leaves_nothing(void **state)
{
    const struct sample *sample = *state;
    pare_model *model = load_sample(sample);
    pare_error *error = NULL;
    pare_model_interrupt(model);
    assert_int_equal(pare_model_save(model, sample->path, 0, &error), PARE_FAILED);
    assert_non_null(strstr(pare_error_message(error), "interrupted"));
    assert_int_not_equal(access(sample->path, F_OK), 0);
    pare_error_free(error);
    pare_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_model_goes_from_memory_to_memory, start, finish),
        cmocka_unit_test_setup_teardown(every_prefix_of_a_model_is_refused, start, finish),
        cmocka_unit_test_setup_teardown(external_data_in_memory_needs_a_folder, start, finish),
        cmocka_unit_test_setup_teardown(a_reload_reads_the_files_that_were_opened, start, finish),
        cmocka_unit_test_setup_teardown(an_interrupted_save_leaves_nothing, start, finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
