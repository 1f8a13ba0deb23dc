/* Operands that are inputs. Each has the name of the attribute that it once was or, if it never
 * was one, the name that the specification gives the input. */
#include "ops/table/table.h"

enum { LAST = LAST_OPSET };

static const struct row {
    const char *names;
    int first;
    int last;
    size_t input; /* of the first operand; the others follow it */
    const char *operands;
} rows[] = {
    {"AffineGrid", 20, LAST, 1, "size"},
    {"BlackmanWindow HammingWindow HannWindow", 17, LAST, 0, "size"},
    {"CenterCropPad", 18, LAST, 1, "shape"},
    {"Clip", 11, LAST, 1, "min max"},
    {"Col2Im", 18, LAST, 1, "image_shape block_shape"},
    {"ConstantOfShape", 9, LAST, 0, "shape"},
    {"CumProd", 26, LAST, 1, "axis"},
    {"CumSum", 11, LAST, 1, "axis"},
    {"DFT", 17, LAST, 1, "dft_length"},
    {"DFT", 20, LAST, 2, "axis"},
    {"Dropout", 12, LAST, 1, "ratio training_mode"},
    {"Expand", 8, LAST, 1, "shape"},
    {"MaxUnpool", 9, LAST, 2, "output_shape"},
    {"MelWeightMatrix", 17, LAST, 0, "num_mel_bins dft_length"},
    {"OneHot", 9, LAST, 1, "depth values"},
    {"Pad", 11, LAST, 1, "pads value"},
    {"Pad", 18, LAST, 3, "axes"},
    {"Range", 11, LAST, 0, "start limit delta"},
    {"ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax", 18, LAST, 1, "axes"},
    {"ReduceMean ReduceMin ReduceProd ReduceSumSquare", 18, LAST, 1, "axes"},
    {"ReduceSum Squeeze Unsqueeze", 13, LAST, 1, "axes"},
    {"Reshape", 5, LAST, 1, "shape"},
    {"Resize", 10, 10, 1, "scales"},
    {"Resize", 11, LAST, 1, "roi scales sizes"},
    {"SequenceAt SequenceErase", 11, LAST, 1, "position"},
    {"SequenceInsert", 11, LAST, 2, "position"},
    {"Slice", 10, LAST, 1, "starts ends axes steps"},
    {"Split", 13, LAST, 1, "split"},
    {"SplitToSequence", 11, LAST, 1, "split"},
    {"STFT", 17, LAST, 1, "frame_step window frame_length"},
    {"Tile", 6, LAST, 1, "repeats"},
    {"TopK", 10, LAST, 1, "k"},
    {"Trilu", 14, LAST, 1, "k"},
    {"Unpack", 29, LAST, 1, "count"},
    {"Upsample", 9, 9, 1, "scales"},
};

static void add_row(pare_registry *r, const char *name, const struct row *row)
{
    pare_operator *op = pare_extend_operator(r, "", name, row->first, row->last);
    size_t input = row->input;
    char operand[NAME_SIZE];
    for (const char *operands = row->operands; take_name(&operands, operand);)
        pare_operator_add_operand(op, operand, input++);
}

void add_operands(pare_registry *r)
{
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        char name[NAME_SIZE];
        for (const char *names = rows[i].names; take_name(&names, name);)
            add_row(r, name, &rows[i]);
    }
}
