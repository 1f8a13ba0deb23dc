/* The whole API: what a program that embeds the library includes. */
#ifndef ONNXPARE_ONNXPARE_H
#define ONNXPARE_ONNXPARE_H

#include <onnxpare/job.h>
#include <onnxpare/pipeline.h>
#include <onnxpare/plugin.h>

#endif
