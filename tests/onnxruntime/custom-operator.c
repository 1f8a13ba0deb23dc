/* A vendor's library for ONNX Runtime, with the one operator com.acme::Square for float32. */
#include <onnxruntime_c_api.h>

enum { API_VERSION = 14, MAX_RANK = 8 };

static const OrtApi *api;

static void require(OrtStatus *status)
{
    if (status)
        abort();
}

static void compute(void *kernel, OrtKernelContext *context)
{
    (void)kernel;
    const OrtValue *input;
    OrtTensorTypeAndShapeInfo *info;
    size_t rank;
    size_t count;
    int64_t dims[MAX_RANK];
    require(api->KernelContext_GetInput(context, 0, &input));
    require(api->GetTensorTypeAndShape(input, &info));
    require(api->GetDimensionsCount(info, &rank));
    require(api->GetDimensions(info, dims, rank));
    require(api->GetTensorShapeElementCount(info, &count));
    api->ReleaseTensorTypeAndShapeInfo(info);

    OrtValue *output;
    float *x;
    float *y;
    require(api->KernelContext_GetOutput(context, 0, dims, rank, &output));
    require(api->GetTensorMutableData((OrtValue *)input, (void **)&x));
    require(api->GetTensorMutableData(output, (void **)&y));
    for (size_t i = 0; i < count; i++)
        y[i] = x[i] * x[i];
}

static void *create(const OrtCustomOp *op, const OrtApi *given, const OrtKernelInfo *info)
{
    (void)given;
    (void)info;
    return (void *)op;
}

static void destroy(void *kernel)
{
    (void)kernel;
}

static const char *name(const OrtCustomOp *op)
{
    (void)op;
    return "Square";
}

static const char *provider(const OrtCustomOp *op)
{
    (void)op;
    return "CPUExecutionProvider";
}

static size_t one(const OrtCustomOp *op)
{
    (void)op;
    return 1;
}

static ONNXTensorElementDataType float32(const OrtCustomOp *op, size_t index)
{
    (void)op;
    (void)index;
    return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT;
}

static OrtCustomOpInputOutputCharacteristic required(const OrtCustomOp *op, size_t index)
{
    (void)op;
    (void)index;
    return INPUT_OUTPUT_REQUIRED;
}

/* This version of the struct has no further functions to fill. */
static const OrtCustomOp square = {
    .version = 8,
    .CreateKernel = create,
    .GetName = name,
    .GetExecutionProviderType = provider,
    .GetInputType = float32,
    .GetInputTypeCount = one,
    .GetOutputType = float32,
    .GetOutputTypeCount = one,
    .KernelCompute = compute,
    .KernelDestroy = destroy,
    .GetInputCharacteristic = required,
    .GetOutputCharacteristic = required,
};

static OrtCustomOpDomain *domain;

__attribute__((destructor)) static void release_domain(void)
{
    if (domain)
        api->ReleaseCustomOpDomain(domain);
}

OrtStatus *RegisterCustomOps(OrtSessionOptions *options, const OrtApiBase *base)
{
    api = base->GetApi(API_VERSION);
    if (!domain) {
        require(api->CreateCustomOpDomain("com.acme", &domain));
        require(api->CustomOpDomain_Add(domain, &square));
    }
    return api->AddCustomOpDomain(options, domain);
}
