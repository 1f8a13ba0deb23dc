/* A name that a user or a vendor chose, and that a later release gave to a standard pass.
 *
 * Their pass or group keeps the name and its place. Ours is displaced: the shipped pipelines still
 * mean it by that name, but it is put in no stage.
 */
#include "pipeline/pipeline.h"
#include "pipeline/shipped.h"

#include <string.h>
#include <strings.h>

/* Nobody can have had these names first, so a plugin with one of them replaces ours on purpose.
 * The list never grows. */
static const char first_release[] =
    "convert-dtype convert-opset cut-model drop-unused-inputs eliminate-broadcast eliminate-cast "
    "eliminate-concat eliminate-concat-split eliminate-dead-code eliminate-dropout "
    "eliminate-expand eliminate-gather eliminate-identity eliminate-neutral-arithmetic "
    "eliminate-not eliminate-pad eliminate-pool eliminate-reduction eliminate-repeated-unary "
    "eliminate-reshape eliminate-residual-mean eliminate-resize eliminate-scatter "
    "eliminate-sequence eliminate-shape-rebuild eliminate-slice eliminate-split "
    "eliminate-split-concat eliminate-split-to-sequence eliminate-tile eliminate-transpose "
    "eliminate-unused-outputs eliminate-where eliminate-zero-bias explicit-pads explicit-sizes "
    "fold-constants fold-if fold-shapes freeze-initializers fuse-attention-scale "
    "fuse-concat-reshape fuse-conv-add fuse-conv-bn fuse-conv-mul fuse-gelu fuse-gemm-affine "
    "fuse-hard-sigmoid fuse-hard-swish fuse-input-affine fuse-layer-norm fuse-log-softmax "
    "fuse-matmul-add fuse-mish fuse-negation fuse-norm-affine fuse-norm-casts fuse-pad-conv "
    "fuse-pad-pool fuse-qkv fuse-reciprocal fuse-reduce-norm fuse-reduce-unsqueeze fuse-repeat "
    "fuse-reshape-gemm fuse-rms-norm fuse-rotary-sign fuse-softmax fuse-split-reshapes "
    "fuse-split-transposes fuse-swish fuse-transpose-gemm fuse-unbind infer-shapes "
    "inline-functions lift-constants merge-casts merge-clips merge-common-nodes merge-concats "
    "merge-constants merge-distant-reshapes merge-distant-transposes merge-equal-shapes "
    "merge-factors merge-fills merge-gather-unsqueeze merge-pads merge-reductions merge-reshapes "
    "merge-shuffles merge-sibling-slices merge-slice-concat merge-slices merge-squeezes "
    "merge-transpose-reshape merge-transposes merge-unsqueezes model-check ops-standard "
    "ort-bias-gelu ort-fast-gelu ort-fused-conv ort-fused-matmul ort-gelu ort-quick-gelu "
    "ort-skip-layer-norm pin-shapes rename-values rewrite ";

/* Each name in the list is followed by a space. */
static bool is_listed(const char *name, const char *list)
{
    size_t length = strlen(name);
    for (const char *at = strstr(list, name); at && length > 0; at = strstr(at + 1, name)) {
        if ((at == list || at[-1] == ' ') && at[length] == ' ')
            return true;
    }
    return false;
}

/* Vendors put their own plugins and pipelines in the same folders as ours. */
bool is_shipped_plugin(const char *file)
{
    return is_listed(file, SHIPPED_FILES);
}

bool has_standard_rules(const struct plugin *plugin)
{
    return plugin->is_standard && !is_listed(plugin->name, "operator rewrite ");
}

bool plugin_gives_way(const struct plugin *plugin)
{
    return plugin->is_standard && !is_listed(plugin->name, first_release);
}

bool pass_give_way(pare_pipeline *pipeline, const char *name)
{
    pare_pass *pass = pass_find(pipeline, name);
    if (!pass || strcmp(pass->name, pass->plugin->name) != 0 || !plugin_gives_way(pass->plugin))
        return true;
    if (!list_push(&pipeline->displaced, &pipeline->arena, pass))
        return false;

    pass->is_displaced = true;
    list_discard(&pipeline->passes, pass);
    stages_discard(pipeline, pass);
    return true;
}

bool is_shipped_file(const pare_pipeline *pipeline, const char *file)
{
    const struct list *folders = &pipeline->pipeline_folders;
    const char *folder = folders->items[folders->count - 1];
    size_t length = strlen(folder);
    return file && strncmp(file, folder, length) == 0 && file[length] == '/' &&
           is_listed(file + length + 1, SHIPPED_FILES);
}

pare_pass *pass_meant_at(const pare_pipeline *pipeline, const char *name, struct place place)
{
    for (size_t i = 0; i < pipeline->displaced.count; i++) {
        pare_pass *pass = pipeline->displaced.items[i];
        if (strcasecmp(pass->name, name) == 0 && is_shipped_file(pipeline, place.file))
            return pass;
    }
    return pass_find(pipeline, name);
}
