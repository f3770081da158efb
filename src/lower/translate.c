// Walks a function and hands each instruction to the code that translates its kind.
#include "ir/flow.h"
#include "lower/translator.h"

// DXIL has one flag for all of fast math; arithmetic without it is precise.
static uint16_t legacy_math_flags(uint16_t flags) {
  return flags & (IR_FAST | IR_REASSOCIATE) ? IR_LEGACY_MATH_FLAGS : flags & IR_LEGACY_MATH_FLAGS;
}

static void translate_value(Translator *translator, IrValue *results, uint32_t count) {
  switch (translator->instruction->opcode) {
  case IR_ARGUMENT: split_lanes(translator, translator->lowering->instruction, results, count); break;
  case IR_PHI: translate_phi(translator, results, count); break;
  case IR_CALL: translate_call(translator, results); break;
  case IR_LOAD:
  case IR_STORE:
  case IR_ATOMICRMW:
  case IR_CMPXCHG: translate_memory(translator, results); break;
  case IR_BITCAST:
  case IR_EXTRACTELEMENT:
  case IR_INSERTELEMENT:
  case IR_SHUFFLEVECTOR:
  case IR_EXTRACTVALUE:
  case IR_INSERTVALUE: translate_vector(translator, results); break;
  case IR_FENCE: lower_fail(translator->lowering, "DXIL has no fence instruction; use a barrier"); break;
  default: translate_arithmetic(translator, results); break;
  }
}

static void define_address(Translator *translator, IrValue old) {
  Address address;
  if (translator->instruction->opcode == IR_PHI) {
    IrValue lanes[ADDRESS_LANES];
    translate_phi(translator, lanes, ADDRESS_LANES);
    address = address_from_lanes(translator->origins[old], lanes);
  } else {
    address = translate_address(translator);
  }
  translator->results[old].address = arena_copy(&translator->arena, &address, 1, sizeof address);
}

static void define_lanes(Translator *translator, IrValue old) {
  uint32_t count = lower_leaves(translator->lowering, translator->instruction->type).count;
  IrValue *results = ARENA_NEW(&translator->arena, IrValue, count);
  if (!context_ok(translator->module->context))
    return;
  translator->results[old].lanes = results;
  translate_value(translator, results, count);
}

// A node that starts with itself, as hints about control flow do.
static IrMetadata self_naming_node(IrModule *module, const IrMetadata *rest, uint32_t count) {
  IrMetadata node = ir_md_reserve(module, 1), *operands = NEW(module->context, IrMetadata, count + 1);
  if (!operands)
    return 0;
  operands[0] = node;
  memcpy(operands + 1, rest, count * sizeof *rest);
  ir_md_define(
      module, node,
      (IrMetadataNode){IR_METADATA_TUPLE, .distinct = true, .count = count + 1, .operands = operands});
  return node;
}

// Of all that LLVM says about a loop, DXIL knows only not to unroll it.
static IrMetadata loop_hint(IrModule *module, IrMetadata old) {
  for (uint32_t index = 1; index < ir_md_count(module, old); index++) {
    IrMetadata hint = ir_md_operand(module, old, index);
    if (string_is(ir_md_as_string(module, ir_md_operand(module, hint, 0)), "llvm.loop.unroll.disable"))
      return self_naming_node(module, &hint, 1);
  }
  return 0;
}

// `first` is the first instruction that was emitted for `old`.
static void carry_attachments(Translator *translator, IrValue old, IrValue first) {
  IrModule *module = translator->module;
  IrBody *body = &translator->builder.body;
  uint32_t count;
  const IrAttachment *attachments = ir_attachments(translator->old, old, &count);
  for (uint32_t index = 0; index < count && first < body->instructions.count; index++) {
    uint32_t kind = attachments[index].kind;
    IrMetadata node = attachments[index].node;
    if (kind == translator->loop_kind) {
      node = loop_hint(module, node);
    } else if (kind == translator->clang_hint_kind) {
      node = self_naming_node(module,
                              (IrMetadata[]){ir_md_string(module, STRING("dx.controlflow.hints")),
                                             ir_md_operand(module, node, 1)},
                              2);
      kind = ir_metadata_kind(module, STRING("dx.controlflow.hints"));
    } else if (kind != translator->precise_kind && kind != translator->non_uniform_kind &&
               kind != translator->hint_kind) {
      continue;
    }
    bool steers = kind != translator->precise_kind && kind != translator->non_uniform_kind;
    if (steers && translator->instruction->opcode != IR_BR && translator->instruction->opcode != IR_SWITCH)
      continue;
    for (IrValue value = kind == translator->precise_kind ? first : body->instructions.count - 1;
         node && value < body->instructions.count; value++)
      ir_attach(module->context, body, value, kind, node);
  }
}

static void translate_instruction(Translator *translator, IrValue old) {
  const IrInstruction *instruction = translator->instruction = ir_instruction(translator->old, old);
  IrValue first = translator->builder.body.instructions.count;
  translator->lowering->instruction = old;
  translator->builder.math_flags = legacy_math_flags(instruction->flags);
  if (ir_is_terminator(instruction->opcode))
    translate_terminator(translator);
  else if (lower_is_reference(translator->module, instruction->type))
    define_address(translator, old);
  else
    define_lanes(translator, old);
  if (translator->old->attachments.count)
    carry_attachments(translator, old, first);
  WITHIN_LIMIT(translator->module->context, EXPANDED_INSTRUCTIONS,
               translator->builder.body.instructions.count);
}

// Allocas all go to the start, wherever they stood.
static void begin_function(Translator *translator) {
  Lowering *lowering = translator->lowering;
  const IrBody *old = translator->old;
  for (IrValue value = 1; value < old->instructions.count; value++) {
    const IrInstruction *instruction = &old->instructions.items[value];
    if (instruction->opcode != IR_ALLOCA && instruction->opcode != IR_ARGUMENT)
      continue;
    Object *object = lower_object(lowering, translator->origins[value].objects);
    if (instruction->opcode == IR_ARGUMENT)
      object->base = value;
    else if (object->kind == OBJECT_TYPED)
      object->base = ir_alloca(&translator->builder, object->declared, instruction->alignment);
    else if (object->used)
      object->base = ir_alloca(&translator->builder, flat_type(lowering, object),
                               (uint8_t)bit_length(MAXIMUM(object->unit, 4)));
  }
  prepare_handles(translator);
  for (IrValue argument = 1; argument < old->blocks.items[0].first; argument++)
    translate_instruction(translator, argument);
}

static void visit(void *pass, IrRewriter *rewriter, IrValue old) {
  Translator *translator = pass;
  if (!translator->lowering->options->debug)
    rewriter->builder->location = 0;
  if (old == translator->old->blocks.items[0].first)
    begin_function(translator);
  translate_instruction(translator, old);
}

bool lower_translate(Lowering *lowering, IrFunction *function) {
  IrModule *module = lowering->module;
  Context *context = lowering->context;
  const IrBody *old = &function->body;
  Translator translator = {lowering,
                           module,
                           old,
                           lowering->origins[function->symbol.index],
                           .arena = {.context = context},
                           .precise_kind = ir_find_metadata_kind(module, STRING("dx.precise")),
                           .non_uniform_kind = ir_find_metadata_kind(module, STRING("dx.nonuniform")),
                           .loop_kind = ir_find_metadata_kind(module, STRING("llvm.loop")),
                           .hint_kind = ir_find_metadata_kind(module, STRING("dx.controlflow.hints")),
                           .clang_hint_kind = ir_find_metadata_kind(module, STRING("hlsl.controlflow.hint"))};
  IrFlow flow;
  lowering->function = function;
  translator.results = arena_zeroed(&translator.arena, old->instructions.count, sizeof *translator.results);
  if (!translator.results || !ir_flow_build(&flow, &translator.arena, old) || !prepare_phis(&translator) ||
      !ir_builder_begin(&translator.builder, module, function) ||
      !ir_rewriter_begin(&translator.rewriter, &translator.builder, old))
    return false;
  if (lowering->from_dxil)
    ir_copy_attachments(&translator.rewriter, 0, 0);
  ir_rewrite_blocks(&translator.rewriter, flow.order, flow.reachable_count, visit, &translator);
  complete_phis(&translator, flow.position);
  ir_rewriter_end(&translator.rewriter);
  arena_release(&translator.arena);
  VECTOR_FREE(context, &translator.edges);
  memory_free(context, lowering->origins[function->symbol.index]);
  lowering->function = nullptr;
  return ir_builder_finish(&translator.builder);
}
