#include "job/flags.h"

#include "base/system.h"

#include <ctype.h>
#include <string.h>

static bool is_count(const char *value)
{
    return value[0] != '\0' && value[strspn(value, "0123456789")] == '\0';
}

static bool is_size(const char *value)
{
    return isdigit((unsigned char)value[0]);
}

static bool is_tolerance(const char *value)
{
    char *end = NULL;
    return plain_strtod(value, &end) >= 0 && end && *end == '\0';
}

static bool is_precision(const char *value)
{
    return strcmp(value, "fp16") == 0 || strcmp(value, "fp32") == 0;
}

static bool is_assignment(const char *value)
{
    size_t dot = strcspn(value, ".=");
    size_t equals = strcspn(value, "=");
    return dot > 0 && equals > dot + 1 && value[equals] == '=';
}

const struct flag job_flags[FLAG_COUNT] = {
    [FLAG_PIPELINE] = {.shown = {"pipeline", "NAME|FILE",
                                 .help =
                                     "default, minimal, none, pre-quantize, a runtime or a file",
                                 .heading = "Choosing passes"}},
    [FLAG_TARGET_LACKS] = {.shown = {"target-lacks", "OP",
                                     .help = "add no such operator, and spell out those there are",
                                     .is_list = true}},
    [FLAG_PLUGIN_DIR] = {.shown = {"plugin-dir", "FOLDER", .help = "look for plugins here first"}},
    [FLAG_ENABLE] = {.shown = {"enable", "PASS", .help = "add a pass to its stage"}},
    [FLAG_DISABLE] = {.shown = {"disable", "PASS",
                                .help = "leave out a pass, or all that match 'fuse-*'"}},
    [FLAG_SET] = {.shown = {"set", "PASS.OPTION=VALUE", .help = "set an option of a pass"},
                  .accepts = is_assignment},
    [FLAG_DISTINCT_DIMS] = {.shown = {"distinct-dims", NULL,
                                      .help = "input dims of one name may differ (the default)"}},
    [FLAG_TRUST_DIM_NAMES] = {.shown = {"trust-dim-names", NULL,
                                        .help = "input dims of one name are of one size"}},
    [FLAG_SIZE_THRESHOLD] = {.shown = {"size-threshold", "BYTES",
                                       .help = "the most that a rewrite may add; 0 is no limit"},
                             .accepts = is_size},
    [FLAG_NO_SHAPE_INFER] = {.shown = {"no-shape-infer", NULL,
                                       .help = "do not write inferred shapes to the model"}},
    [FLAG_SKIP_OPTIMIZATIONS] = {.shown = {"skip-optimizations", "NAME",
                                           .help = "onnxslim's names, such as constant_folding",
                                           .is_list = true}},
    [FLAG_SKIP_FUSION_PATTERNS] = {.shown = {"skip-fusion-patterns", "NAME",
                                             .help = "onnxslim's names, such as FusionConvBN",
                                             .is_list = true}},

    [FLAG_INPUTS] = {.shown = {"inputs", "NAME[:DTYPE]", .help = "make these tensors the inputs",
                               .heading = "Changing the model", .is_list = true,
                               .pass = "cut-model"},
                     .option = "input",
                     .enables = true},
    [FLAG_OUTPUTS] = {.shown = {"outputs", "NAME[:DTYPE]", .help = "make these tensors the outputs",
                                .is_list = true, .pass = "cut-model"},
                      .option = "output",
                      .enables = true},
    [FLAG_FREEZE_INITIALIZERS] = {.shown = {"freeze-initializers", NULL,
                                            .help = "turn inputs that have defaults into constants",
                                            .pass = "freeze-initializers"},
                                  .enables = true},
    [FLAG_INPUT_SHAPES] = {.shown = {"input-shapes", "NAME:DIMS",
                                     .help = "pin inputs, as in x:1,3,224,224", .is_list = true,
                                     .pass = "pin-shapes"},
                           .option = "shape",
                           .enables = true},
    [FLAG_SET_DIM] = {.shown = {"set-dim", "NAME=SIZE", .help = "pin named dims, as in batch=1",
                                .is_list = true, .pass = "pin-shapes"},
                      .option = "dim",
                      .enables = true},
    [FLAG_INPUT_VALUES] = {.shown = {"input-values", "NAME:VALUE",
                                     .help = "make inputs constant; or NAME:FILE.npy",
                                     .is_list = true, .pass = "pin-values"},
                           .option = "value",
                           .enables = true},
    [FLAG_DROP_UNUSED_INPUTS] = {.shown = {"drop-unused-inputs", NULL,
                                           .help = "remove the inputs that nothing reads",
                                           .pass = "drop-unused-inputs"},
                                 .enables = true},
    [FLAG_OPSET] = {.shown = {"opset", "N", .help = "convert to this opset",
                              .pass = "convert-opset"},
                    .accepts = is_count,
                    .option = "version",
                    .enables = true},
    [FLAG_DTYPE] = {.shown = {"dtype", "fp16|fp32", .help = "convert the precision",
                              .pass = "convert-dtype"},
                    .accepts = is_precision,
                    .option = "dtype",
                    .enables = true},
    [FLAG_KEEP_IO_TYPES] = {.shown = {"keep-io-types", NULL,
                                      .help = "with --dtype: leave inputs and outputs alone",
                                      .pass = "convert-dtype"},
                            .option = "keep-io-types"},
    [FLAG_KEEP_FP32] = {.shown = {"keep-fp32", "OP|NODE",
                                  .help = "with --dtype: leave these in float32", .is_list = true,
                                  .pass = "convert-dtype"},
                        .option = "keep-fp32"},
    [FLAG_RENAME] = {.shown = {"rename", NULL, .help = "give inner values and nodes short names",
                               .pass = "rename-values"},
                     .enables = true},
    [FLAG_SAVE_AS_EXTERNAL_DATA] = {.shown = {"save-as-external-data", NULL,
                                              .help = "write the weights to OUT.data"}},

    [FLAG_MODEL_CHECK] = {.shown = {"model-check", NULL,
                                    .help = "compare before and after in ONNX Runtime",
                                    .heading = "Checking", .pass = "model-check"},
                          .enables = true},
    [FLAG_MODEL_CHECK_INPUTS] = {.shown = {"model-check-inputs", "NAME:DIMS",
                                           .help = "the check's inputs; or NAME:FILE.npy",
                                           .is_list = true, .pass = "model-check"},
                                 .option = "input"},
    [FLAG_MODEL_CHECK_RTOL] = {.shown = {"model-check-rtol", "NUMBER",
                                         .help = "the check's relative tolerance",
                                         .pass = "model-check"},
                               .accepts = is_tolerance,
                               .option = "rtol"},
    [FLAG_MODEL_CHECK_ATOL] = {.shown = {"model-check-atol", "NUMBER",
                                         .help = "the check's absolute tolerance",
                                         .pass = "model-check"},
                               .accepts = is_tolerance,
                               .option = "atol"},
    [FLAG_MODEL_CHECK_SEED] = {.shown = {"model-check-seed", "N",
                                         .help = "the seed of the check's random inputs",
                                         .pass = "model-check"},
                               .accepts = is_count,
                               .option = "seed"},
    [FLAG_CUSTOM_LIB] = {.shown = {"custom-lib", "FILE",
                                   .help = "a library of custom operators for the check",
                                   .pass = "model-check"},
                         .option = "custom-lib"},
    [FLAG_BENCHMARK] = {.shown = {"benchmark", NULL,
                                  .help = "check, and time the model before and after",
                                  .pass = "model-check"},
                        .option = "benchmark",
                        .enables = true},
    [FLAG_EXPLAIN] = {.shown = {"explain", "PASS|NODE", .help = "say why patterns nearly matched"}},
    [FLAG_STOP_AFTER] = {.shown = {"stop-after", "N", .help = "make no more than N rewrites"},
                         .accepts = is_count},
    [FLAG_VERIFY_EACH] = {.shown = {"verify-each", NULL,
                                    .help = "verify the graph after each rewrite"}},
};

const pare_flag *pare_flag_at(size_t index)
{
    return index < FLAG_COUNT ? &job_flags[index].shown : NULL;
}
