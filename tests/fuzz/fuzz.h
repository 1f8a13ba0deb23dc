/* What the fuzz targets share. Each is a program, whose `main` is libFuzzer's or that of replay.c.
 */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <onnxpare/onnxpare.h>

/* libFuzzer's interface. */
PARE_API int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
PARE_API size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity,
                                        unsigned seed);
PARE_API size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *other,
                                          size_t other_size, uint8_t *out, size_t capacity,
                                          unsigned seed);

/* Aborts unless the property holds, which makes the input a finding. `error` may be NULL. */
void require(bool holds, const char *property, pare_error *const *error);
/* A refusal must say why. This frees the error. */
void require_reason(pare_error *error);
/* The model is sound and can be saved. What was saved loads, and is saved as the same bytes. */
void require_round_trip(pare_model *model);

#endif
