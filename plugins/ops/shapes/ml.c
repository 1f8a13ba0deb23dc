/* The operators of ai.onnx.ml. Most take one row of features, or a matrix of such rows. */
#include "ops/shapes/rules.h"

#include <string.h>

static int64_t length_of(const pare_node *node, const char *name)
{
    const pare_attribute *attribute = pare_node_attribute(node, name);
    return attribute ? (int64_t)pare_attribute_length(attribute) : 0;
}

static pare_dim row_count(const pare_node *node)
{
    int rank = pare_value_rank(pare_node_input(node, 0));
    if (rank == 1)
        return pare_dim_of(1);
    return rank == 2 ? dim_of_input(node, 0, 0) : pare_dim_unknown();
}

static pare_status infer_rows(pare_inference *c, const pare_node *node, pare_dtype dtype,
                              pare_dim columns)
{
    return infer_shape(c, 0, dtype, &(struct shape){2, {row_count(node), columns}});
}

static pare_status infer_converted(pare_inference *c, const pare_node *node, pare_dtype dtype)
{
    struct shape shape = shape_of_input(node, 0);
    return infer_shape(c, 0, dtype, &shape);
}

static pare_status infer_floats(pare_inference *c, const pare_node *node)
{
    return infer_converted(c, node, PARE_FLOAT);
}

static pare_status infer_category_mapper(pare_inference *c, const pare_node *node)
{
    if (dtype_of_input(node, 0) == PARE_STRING)
        return infer_converted(c, node, PARE_INT64);
    return infer_converted(c, node,
                           dtype_of_input(node, 0) == PARE_INT64 ? PARE_STRING : PARE_UNDEFINED);
}

static pare_status infer_label_encoder(pare_inference *c, const pare_node *node)
{
    static const char *const names[] = {"values_tensor", "values_strings", "values_int64s",
                                        "values_floats"};
    if (pare_node_opset(node) < 2)
        return infer_category_mapper(c, node);

    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const pare_tensor *values = pare_node_tensor(node, names[i]);
        if (values && pare_tensor_count(values) > 0)
            return infer_converted(c, node, pare_tensor_dtype(values));
    }
    return infer_converted(c, node, PARE_UNDEFINED);
}

static pare_status infer_one_hot_encoder(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    shape_push(&shape,
               pare_dim_of(length_of(node, "cats_int64s") + length_of(node, "cats_strings")));
    return infer_shape(c, 0, PARE_FLOAT, &shape);
}

/* From a single row, ONNX Runtime gives a matrix and the specification a row. */
static pare_status infer_feature_extractor(pare_inference *c, const pare_node *node)
{
    struct shape shape = shape_of_input(node, 0);
    struct shape indices = shape_of_input(node, 1);
    if (shape.rank < 2)
        shape.rank = PARE_UNKNOWN;
    shape_set(&shape, -1, shape_product(&indices, 0, indices.rank));
    return infer_result(c, node, &shape);
}

static pare_status infer_feature_vectorizer(pare_inference *c, const pare_node *node)
{
    size_t count;
    const int64_t *sizes = pare_node_ints(node, "inputdimensions", &count);
    pare_dim columns = pare_dim_of(0);
    for (size_t i = 0; i < count; i++)
        columns = pare_dim_add(columns, pare_dim_of(sizes[i]));
    return infer_rows(c, node, PARE_FLOAT, columns);
}

static pare_status infer_dict_vectorizer(pare_inference *c, const pare_node *node)
{
    const pare_type *values = pare_type_element(pare_value_type(pare_node_input(node, 0)));
    int64_t words = length_of(node, "int64_vocabulary") + length_of(node, "string_vocabulary");
    struct shape shape = {2, {pare_dim_of(1), pare_dim_of(words)}};
    return infer_shape(c, 0, pare_type_dtype(values), &shape);
}

static pare_status infer_cast_map(pare_inference *c, const pare_node *node)
{
    const char *target = pare_node_string(node, "cast_to", "TO_FLOAT");
    pare_dtype dtype = PARE_FLOAT;
    if (strcmp(target, "TO_INT64") == 0)
        dtype = PARE_INT64;
    if (strcmp(target, "TO_STRING") == 0)
        dtype = PARE_STRING;
    return pare_infer_tensor(c, 0, dtype, PARE_UNKNOWN, NULL);
}

static pare_dtype label_dtype(const pare_node *node)
{
    return length_of(node, "classlabels_strings") > 0 ? PARE_STRING : PARE_INT64;
}

/* How many scores there are for two classes, or from an SVM, depends on more than the labels. */
static pare_status infer_classifier(pare_inference *c, const pare_node *node)
{
    int64_t classes = length_of(node, "classlabels_strings") + length_of(node, "classlabels_ints") +
                      length_of(node, "classlabels_int64s");
    bool has_one_each = pare_node_is(node, "ai.onnx.ml::TreeEnsembleClassifier") ||
                        (pare_node_is(node, "ai.onnx.ml::LinearClassifier") &&
                         length_of(node, "intercepts") == classes);
    pare_dim dims[] = {row_count(node), has_one_each ? pare_dim_of(classes) : pare_dim_unknown()};
    pare_infer_tensor(c, 1, PARE_FLOAT, 2, dims);
    return pare_infer_tensor(c, 0, label_dtype(node), 1, dims);
}

static pare_status infer_linear_regressor(pare_inference *c, const pare_node *node)
{
    return infer_rows(c, node, PARE_FLOAT, dim_of_attribute(node, "targets"));
}

static pare_status infer_svm_regressor(pare_inference *c, const pare_node *node)
{
    return infer_rows(c, node, PARE_FLOAT, pare_dim_of(1));
}

static pare_status infer_tree_regressor(pare_inference *c, const pare_node *node)
{
    return infer_rows(c, node, PARE_FLOAT, dim_of_attribute(node, "n_targets"));
}

static pare_status infer_tree_ensemble(pare_inference *c, const pare_node *node)
{
    return infer_rows(c, node, dtype_of_input(node, 0), dim_of_attribute(node, "n_targets"));
}

static pare_status infer_zip_map(pare_inference *c, const pare_node *node)
{
    pare_model *model = pare_inference_model(c);
    const pare_type *score = pare_tensor_type(model, PARE_FLOAT, PARE_UNKNOWN, NULL);
    const pare_type *scores = pare_map_type(model, label_dtype(node), score);
    return pare_infer_type(c, 0, pare_sequence_type(model, scores));
}

const struct shape_rule ml_shape_rules[] = {
    {"ai.onnx.ml", "ArrayFeatureExtractor", infer_feature_extractor},
    {"ai.onnx.ml", "Binarizer Imputer", infer_same_type},
    {"ai.onnx.ml", "CastMap", infer_cast_map},
    {"ai.onnx.ml", "CategoryMapper", infer_category_mapper},
    {"ai.onnx.ml", "DictVectorizer", infer_dict_vectorizer},
    {"ai.onnx.ml", "FeatureVectorizer", infer_feature_vectorizer},
    {"ai.onnx.ml", "LabelEncoder", infer_label_encoder},
    {"ai.onnx.ml", "LinearClassifier SVMClassifier TreeEnsembleClassifier", infer_classifier},
    {"ai.onnx.ml", "LinearRegressor", infer_linear_regressor},
    {"ai.onnx.ml", "Normalizer Scaler", infer_floats},
    {"ai.onnx.ml", "OneHotEncoder", infer_one_hot_encoder},
    {"ai.onnx.ml", "SVMRegressor", infer_svm_regressor},
    {"ai.onnx.ml", "TreeEnsemble", infer_tree_ensemble},
    {"ai.onnx.ml", "TreeEnsembleRegressor", infer_tree_regressor},
    {"ai.onnx.ml", "ZipMap", infer_zip_map},
    {0},
};
