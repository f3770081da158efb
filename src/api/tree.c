#include "dxilkit/tree.h"

#include "api/result.h"
#include "bitcode/bitcode.h"
#include "container/tree.h"
#include "package/package.h"
#include "validate/validate.h"

dxk_result dxk_to_tree(dxk_bytes container, const dxk_to_tree_options *options, const dxk_tree_node **root) {
  Context context;
  bool fine = api_begin(&context, options ? options->allocator : nullptr, container);
  if (root)
    *root = fine ? tree_from_container(&context, container, options && options->llvm) : nullptr;
  else
    context_fail(&context, DXK_MISUSE, "there is nowhere to store the root");
  return api_finish(&context, nullptr);
}

// Gives false for a part that has no strings to lay out.
static bool derive(Model *model, const Part *part, Buffer *output) {
  ModelAnalysis analysis;
  Problem problem;
  if (model->stage == STAGE_LIBRARY)
    return part->name == PART_RDAT && package_read_subobjects(model, part->data, &problem) &&
           model_analyse(model, &analysis) && package_rdat(model, &analysis, output);
  SignatureKind kind = part->name == PART_ISG1   ? SIGNATURE_INPUT
                       : part->name == PART_OSG1 ? SIGNATURE_OUTPUT
                                                 : SIGNATURE_PATCH;
  return (kind != SIGNATURE_PATCH || part->name == PART_PSG1) && package_signature(model, kind, output);
}

// The layout of signatures and RDAT depends on the module, so a part that says the same as the one derived
// from the module is replaced by that. What else is wrong is left for validation to report.
static void adopt_derived_layouts(Context *trial, Bytes bytes, Buffer *output) {
  static const uint32_t names[] = {PART_ISG1, PART_OSG1, PART_PSG1, PART_RDAT};
  Container container;
  Program program;
  Model model;
  const Part *code =
      container_read(trial, bytes, &container, nullptr) ? container_find(&container, PART_DXIL) : nullptr;
  if (!code || !program_decode(trial, code, &program, nullptr))
    return;
  IrModule *module =
      bitcode_read(trial, program.bitcode, nullptr,
                   program.kind == STAGE_LIBRARY ? BITCODE_SKIP_LOCAL_NAMES : BITCODE_SKIP_BODIES);
  if (!module || !model_read(&model, module))
    return;
  for (size_t index = 0; index < COUNT_OF(names); index++) {
    const Part *part = container_find(&container, names[index]);
    Buffer derived = {.context = trial};
    if (part && derive(&model, part, &derived) &&
        tree_same_content(trial, part->name, part->data, buffer_as_bytes(&derived)))
      container_set(trial, &container, part->name, buffer_as_bytes(&derived));
  }
  if (context_ok(trial) && container_write(&container, output))
    buffer_append(output, bytes.data + container.bytes.size, bytes.size - container.bytes.size);
}

static void sign(Context *context, Buffer *container) {
  Buffer laid_out = {.context = context};
  Context trial;
  context_begin(&trial, &context->allocator);
  adopt_derived_layouts(&trial, buffer_as_bytes(container), &laid_out);
  if (trial.status == DXK_OUT_OF_MEMORY)
    context_fail(context, trial.status, "out of memory");
  context_end(&trial);
  if (laid_out.size) {
    buffer_free(container);
    *container = laid_out;
  }
  if (context_ok(context))
    validate_and_sign(context, container->data, container->size, (ValidateOptions){.errors_only = true});
}

dxk_result dxk_from_tree(const dxk_tree_node *root, const dxk_from_tree_options *options) {
  Context context;
  Buffer output = {.context = &context};
  bool signs = options && options->sign;
  api_begin(&context, options ? options->allocator : nullptr, (Bytes){});
  if (!root)
    context_fail(&context, DXK_MISUSE, "the tree has no root");
  else if (tree_to_container(&context, root, signs, &output) && signs)
    sign(&context, &output);
  return api_finish(&context, &output);
}
