/* The tables of audio front ends: windows, mel filters and Fourier transforms. */
#include "ops/evaluate/selection.h"

#include <math.h>

enum window { HANN, HAMMING, BLACKMAN };

static const pare_tensor *cosine_window(struct evaluation *e)
{
    static const double weights[][3] = {[HANN] = {0.5, 0.5, 0},
                                        [HAMMING] = {25.0 / 46, 21.0 / 46, 0},
                                        [BLACKMAN] = {0.42, 0.5, 0.08}};
    size_t period = pare_node_int(e->node, "periodic", 1) ? e->count : e->count - 1;
    if (period == 0 || !pare_dtype_is_float(e->dtype))
        return refuse(e, "runtimes disagree on such a window");
    double *reals = reserve(e, e->count, sizeof *reals);
    if (!reals)
        return NULL;

    const double *weight = weights[e->variant];
    bool has_own_weights = e->variant == HAMMING && pare_node_opset(e->node) >= 29;
    double alpha = has_own_weights ? pare_node_float(e->node, "alpha", 0) : weight[0];
    double beta = has_own_weights ? pare_node_float(e->node, "beta", 0) : weight[1];
    for (size_t i = 0; i < e->count; i++) {
        double angle = 2 * M_PI * (double)i / (double)period;
        reals[i] = alpha - beta * cos(angle) + weight[2] * cos(2 * angle);
    }
    return store(e, PARE_DOUBLE, reals);
}

/* The inputs of a MelWeightMatrix, in their order. */
enum { MEL_BANDS, DFT_LENGTH, SAMPLE_RATE, LOWER_HERTZ, UPPER_HERTZ, MEL_INPUTS };

static bool read_mel_inputs(struct evaluation *e, double inputs[MEL_INPUTS])
{
    for (size_t i = 0; i < MEL_INPUTS; i++) {
        const pare_tensor *input = input_tensor(e, i);
        if (pare_tensor_count(input) != 1 ||
            !pare_tensor_read_as(input, 0, 1, PARE_DOUBLE, &inputs[i]))
            return refuse_malformed(e);
    }
    double top = (inputs[DFT_LENGTH] + 1) * inputs[UPPER_HERTZ] / inputs[SAMPLE_RATE];
    bool is_in_range = inputs[SAMPLE_RATE] > 0 && inputs[LOWER_HERTZ] >= 0 &&
                       inputs[LOWER_HERTZ] <= inputs[UPPER_HERTZ] && top < (double)e->shape.dims[0];
    return is_in_range || refuse(e, "its frequencies lie outside the spectrum");
}

/* The frequency bins at which the triangles start, peak and end. They are evenly spaced on the
 * mel scale, which is a multiple of log(1 + hertz / 700). */
static size_t *mel_corners(struct evaluation *e, size_t count)
{
    double inputs[MEL_INPUTS];
    size_t *corners = reserve(e, count, sizeof *corners);
    if (!corners || !read_mel_inputs(e, inputs))
        return NULL;

    double lowest = log1p(inputs[LOWER_HERTZ] / 700);
    double step = (log1p(inputs[UPPER_HERTZ] / 700) - lowest) / (double)count;
    for (size_t i = 0; i < count; i++) {
        double hertz = 700 * expm1(lowest + step * (double)i);
        double bin = (inputs[DFT_LENGTH] + 1) * hertz / inputs[SAMPLE_RATE];
        /* Some runtimes take these logarithms in float32. */
        if (floor(bin * (1 - 1e-6)) != floor(bin * (1 + 1e-6)))
            return refuse(e, "the edge of a band depends on rounding");
        corners[i] = (size_t)bin;
    }
    return corners;
}

static const pare_tensor *mel_weight_matrix(struct evaluation *e)
{
    if (e->shape.rank != 2 || !pare_dtype_is_float(e->dtype))
        return refuse(e, "it is only evaluated for floats");
    size_t bands = (size_t)e->shape.dims[1];
    const size_t *corners = mel_corners(e, bands + 2);
    double *weights = reserve(e, e->count, sizeof *weights);
    if (!corners || !weights)
        return NULL;

    for (size_t band = 0; band < bands; band++) {
        size_t start = corners[band];
        size_t peak = corners[band + 1];
        size_t end = corners[band + 2];
        for (size_t bin = start; bin < peak; bin++)
            weights[bin * bands + band] = (double)(bin - start) / (double)(peak - start);
        weights[peak * bands + band] = 1;
        for (size_t bin = peak + 1; bin < end; bin++)
            weights[bin * bands + band] = (double)(end - bin) / (double)(end - peak);
    }
    return store(e, PARE_DOUBLE, weights);
}

/* A DFT along the lanes of its input, whose last axis holds one or two parts of each number. */
struct transform {
    struct lanes from;
    struct lanes to;
    size_t parts_in;
    size_t parts_out;
    size_t length;
    size_t samples;  /* how many of each lane count */
    double *cosines; /* of each multiple of the smallest angle */
    double *sines;
};

static bool read_transform(struct evaluation *e, struct transform *t)
{
    int last = e->input.rank - 1;
    int64_t axis = -2;
    if (pare_operand_ints(e->node, "axis", &axis, 1) == PARE_UNKNOWN ||
        !normalize_index(&axis, e->input.rank) || axis == last || e->shape.rank != e->input.rank)
        return refuse_malformed(e);

    struct extent signals = extent_part(&e->input, 0, last);
    struct extent spectra = extent_part(&e->shape, 0, last);
    t->from = lanes_along(&signals, (int)axis, (int)axis + 1);
    t->to = lanes_along(&spectra, (int)axis, (int)axis + 1);
    t->parts_in = (size_t)e->input.dims[last];
    t->parts_out = (size_t)e->shape.dims[last];

    bool gives_reals = t->parts_out == 1;
    int64_t length = (int64_t)(gives_reals ? t->to.length : t->from.length);
    if (pare_operand_ints(e->node, "dft_length", &length, 1) == PARE_UNKNOWN || length < 1 ||
        t->from.length < 1 || t->parts_in < 1 || t->parts_in > 2 || t->from.count != t->to.count)
        return refuse_malformed(e);
    t->length = (size_t)length;
    t->samples = t->length < t->from.length ? t->length : t->from.length;
    if (gives_reals && (t->parts_in != 2 || t->from.length != t->length / 2 + 1))
        return refuse(e, "it is only evaluated for a whole half of the spectrum");
    return true;
}

static bool tabulate_angles(struct evaluation *e, struct transform *t, bool inverts)
{
    t->cosines = reserve(e, t->length, sizeof *t->cosines);
    t->sines = reserve(e, t->length, sizeof *t->sines);
    if (!t->cosines || !t->sines)
        return false;

    for (size_t i = 0; i < t->length; i++) {
        double angle = (inverts ? 2 : -2) * M_PI * (double)i / (double)t->length;
        t->cosines[i] = cos(angle);
        t->sines[i] = sin(angle);
    }
    return true;
}

/* Adds the wave of one sample to a lane of the result. In a real result, a sample also stands
 * for its mirror image in the half of the spectrum that is left out. */
static void add_wave(const struct transform *t, size_t sample, const double x[2], double *lane)
{
    bool has_mirror = t->parts_out == 1 && sample > 0 && 2 * sample < t->length;
    size_t angle = 0;
    for (size_t i = 0; i < t->to.length; i++) {
        double *out = lane + i * t->to.stride * t->parts_out;
        out[0] += (has_mirror ? 2 : 1) * (x[0] * t->cosines[angle] - x[1] * t->sines[angle]);
        if (t->parts_out == 2)
            out[1] += x[0] * t->sines[angle] + x[1] * t->cosines[angle];
        angle = (angle + sample) % t->length;
    }
}

/* Zeros cost nothing, since a Fourier basis is made as the transform of an identity matrix. */
static const pare_tensor *dft(struct evaluation *e)
{
    struct transform t;
    bool inverts = pare_node_int(e->node, "inverse", 0);
    if (!read_transform(e, &t) || !tabulate_angles(e, &t, inverts))
        return NULL;
    const double *reals = load_finite(e, e->x);
    double *result = reserve(e, e->count, sizeof *result);
    if (!reals || !result)
        return NULL;

    for (size_t lane = 0; lane < t.to.count; lane++) {
        for (size_t i = 0; i < t.samples; i++) {
            const double *parts =
                reals + (lane_start(&t.from, lane) + i * t.from.stride) * t.parts_in;
            double x[2] = {parts[0], t.parts_in == 2 ? parts[1] : 0};
            if (x[0] == 0 && x[1] == 0)
                continue;
            if (!spend(e, 4.0 * (double)t.to.length))
                return NULL;
            add_wave(&t, i, x, result + lane_start(&t.to, lane) * t.parts_out);
        }
    }
    for (size_t i = 0; inverts && i < e->count; i++)
        result[i] /= (double)t.length;
    return store(e, PARE_DOUBLE, result);
}

const struct evaluator signal_evaluators[] = {
    {"BlackmanWindow", 1, cosine_window, .variant = BLACKMAN},
    {"HammingWindow", 1, cosine_window, .variant = HAMMING},
    {"HannWindow", 1, cosine_window, .variant = HANN},
    {"DFT", 1, .evaluate = dft},
    {"MelWeightMatrix", MEL_INPUTS, .evaluate = mel_weight_matrix},
    {0},
};
