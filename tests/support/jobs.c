#include "support/jobs.h"

#include "base/table.h"

#include <stdlib.h>

static uint64_t add_text(uint64_t fingerprint, const char *text) {
  return hash_bytes(fingerprint, text, strlen(text));
}

Outcome outcome_of(dxk_result result) {
  Outcome outcome = {result.status, result.output.size > 0,
                     result.output.size ? hash_bytes(1, result.output.data, result.output.size) : 0};
  for (size_t index = 0; index < result.message_count; index++) {
    const dxk_message *message = &result.messages[index];
    outcome.fingerprint = add_text(add_text(outcome.fingerprint, message->place), message->text);
  }
  dxk_result_free(&result);
  return outcome;
}

Subject subject_of(dxk_bytes container) {
  return (Subject){container, dxk_disassemble(container, nullptr),
                   dxk_disassemble(container, &(dxk_disassemble_options){.format = DXK_LISTING_MODERN}),
                   dxk_print_root_signature(container, nullptr)};
}

void subject_free(Subject *subject) {
  dxk_result_free(&subject->listing);
  dxk_result_free(&subject->modern);
  dxk_result_free(&subject->root_signature);
}

static Outcome validate(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(dxk_validate(subject->container, &(dxk_validate_options){allocator, .strict = true}));
}

static Outcome sign(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(dxk_sign(subject->container, &(dxk_validate_options){allocator}));
}

static Outcome disassemble(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(
      dxk_disassemble(subject->container, &(dxk_disassemble_options){allocator, .colour = true}));
}

static Outcome modernise(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(
      dxk_disassemble(subject->container, &(dxk_disassemble_options){allocator, DXK_LISTING_MODERN}));
}

static Outcome draw(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(
      dxk_disassemble(subject->container, &(dxk_disassemble_options){allocator, DXK_LISTING_DOT}));
}

static Outcome assemble(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(
      dxk_assemble(subject->listing.output, &(dxk_assemble_options){allocator, subject->container}));
}

static Outcome compile(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(
      dxk_compile(subject->modern.output, &(dxk_compile_options){allocator, .like = subject->container}));
}

static Outcome reflect(const Subject *subject, const dxk_allocator *allocator) {
  const dxk_reflection *reflection;
  dxk_result result = dxk_reflect(subject->container, &(dxk_reflect_options){allocator, true}, &reflection);
  uint64_t names = 0;
  for (size_t index = 0; !result.status && index < reflection->binding_count; index++)
    names = add_text(names + reflection->bindings[index].first_register, reflection->bindings[index].name);
  Outcome outcome = outcome_of(result);
  outcome.fingerprint ^= names;
  return outcome;
}

static Outcome through_tree(const Subject *subject, const dxk_allocator *allocator, bool llvm) {
  const dxk_tree_node *root;
  dxk_result tree = dxk_to_tree(subject->container, &(dxk_to_tree_options){allocator, llvm}, &root);
  if (tree.status)
    return outcome_of(tree);
  Outcome outcome = outcome_of(dxk_from_tree(root, &(dxk_from_tree_options){allocator, .sign = !llvm}));
  dxk_result_free(&tree);
  return outcome;
}

static Outcome through_whole_tree(const Subject *subject, const dxk_allocator *allocator) {
  return through_tree(subject, allocator, false);
}

static Outcome through_llvm_tree(const Subject *subject, const dxk_allocator *allocator) {
  return through_tree(subject, allocator, true);
}

static Outcome list_parts(const Subject *subject, const dxk_allocator *allocator) {
  const dxk_part *parts;
  size_t count;
  return outcome_of(dxk_list_parts(subject->container, &(dxk_part_options){allocator}, &parts, &count));
}

static Outcome extract(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(dxk_extract_part(subject->container, "DXIL", &(dxk_part_options){allocator, true}));
}

static Outcome edit(const Subject *subject, const dxk_allocator *allocator) {
  const dxk_part_edit addition = {"PRIV", {(const uint8_t *)"note", 4}};
  return outcome_of(
      dxk_edit(subject->container,
               &(dxk_edit_options){allocator, DXK_STRIP_DEBUG | DXK_STRIP_REFLECTION, &addition, 1}));
}

static Outcome rebind(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(
      dxk_rebind(subject->container, &(dxk_rebind_options){allocator, &(dxk_move){"u0", "u9,space3"}, 1}));
}

static Outcome print_root_signature(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(dxk_print_root_signature(subject->container, &(dxk_root_signature_options){allocator}));
}

static Outcome compile_root_signature(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(dxk_compile_root_signature(subject->root_signature.output,
                                               &(dxk_root_signature_options){allocator, subject->container}));
}

static Outcome check_root_signature(const Subject *subject, const dxk_allocator *allocator) {
  return outcome_of(dxk_check_root_signature(subject->container, &(dxk_root_signature_options){allocator}));
}

static Outcome explain(const Subject *subject, const dxk_allocator *allocator) {
  String mask = subject->container.size % 8 ? STRING("0x80011") : STRING("dx.op.unary.f32");
  return outcome_of(
      dxk_explain((dxk_bytes){(const uint8_t *)mask.data, mask.size}, &(dxk_explain_options){allocator}));
}

enum { MOST_VIEWS = 32, VIEW_WORDS = 128, STEPS = 5000 };

static dxk_view view_for(const dxk_binding *binding, uint32_t *counter) {
  const char *kind = binding->kind.name;
  dxk_view view = {.kind = binding->resource_class.value == DXK_BINDING_CBUFFER ? DXK_VIEW_CONSTANTS
                           : strstr(kind, "Structured")                         ? DXK_VIEW_STRUCTURED
                           : strstr(kind, "Raw")                                ? DXK_VIEW_RAW
                           : strstr(kind, "Texture")                            ? DXK_VIEW_TEXTURE
                                                                                : DXK_VIEW_TYPED,
                   .writable = binding->resource_class.value == DXK_BINDING_UAV,
                   .index = binding->first_register,
                   .space = binding->space,
                   .data = malloc(VIEW_WORDS * sizeof(uint32_t)),
                   .size = VIEW_WORDS * sizeof(uint32_t),
                   .counter = binding->has_counter ? counter : nullptr};
  view.width = view.height = view.kind == DXK_VIEW_TEXTURE ? 4 : 0;
  for (uint32_t index = 0; view.data && index < VIEW_WORDS; index++)
    ((uint32_t *)view.data)[index] = index % 3 ? index : index * 0x9E3779B9;
  return view;
}

Outcome job_run_shader(const Subject *subject, const dxk_allocator *allocator) {
  const dxk_reflection *reflection;
  dxk_result reflected = dxk_reflect(subject->container, nullptr, &reflection);
  dxk_view views[MOST_VIEWS];
  uint32_t counter = 0;
  size_t count = 0;
  for (size_t index = 0; !reflected.status && index < reflection->binding_count && count < MOST_VIEWS;
       index++)
    if (reflection->bindings[index].resource_class.value != DXK_BINDING_SAMPLER)
      views[count++] = view_for(&reflection->bindings[index], &counter);
  dxk_result_free(&reflected);
  Outcome outcome =
      outcome_of(dxk_run(subject->container, 2, 1, 1, &(dxk_run_options){allocator, views, count, 0, STEPS}));
  while (count--) {
    outcome.fingerprint = hash_bytes(outcome.fingerprint, views[count].data, views[count].size);
    free(views[count].data);
  }
  return outcome;
}

const Job jobs[] = {{"validate", validate},
                    {"sign", sign},
                    {"dis", disassemble},
                    {"dis --modern", modernise},
                    {"dis --dot", draw},
                    {"asm", assemble},
                    {"compile", compile},
                    {"reflect", reflect},
                    {"tree", through_whole_tree},
                    {"tree --llvm", through_llvm_tree},
                    {"part list", list_parts},
                    {"part extract", extract},
                    {"edit", edit},
                    {"rebind", rebind},
                    {"rootsig print", print_root_signature},
                    {"rootsig compile", compile_root_signature},
                    {"rootsig check", check_root_signature},
                    {"explain", explain},
                    {"run", job_run_shader},
                    {0}};
