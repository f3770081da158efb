// Inlines calls. It expands from the functions that stay, so no code is copied that will not be kept.
#include "ir/debug_info.h"
#include "opt/passes.h"

// A function with all its calls expanded.
typedef struct Extent {
  uint32_t size;  // in instructions; 0 until it is known
  uint16_t depth; // of calls
  bool measuring;
} Extent;

typedef struct Inliner {
  IrModule *module;
  IrBuilder *builder;
  Extent *extents;  // by function
  IdVector allocas; // already placed in the entry block, in the order in which the expansion meets them
  uint32_t allocas_taken;
} Inliner;

// One call being expanded; the outermost function has no `after`.
typedef struct Frame {
  Inliner *inliner;
  IrValue after;    // the label at which the caller goes on
  IdVector results; // pairs of a returned value and its block
  IrMetadata call_location;
  NumberMap locations; // from the callee's to their inlined forms
} Frame;

static const IrFunction *inlined_callee(const IrModule *module, const IrBody *body,
                                        const IrInstruction *call) {
  const IrFunction *callee = ir_callee(module, body, call);
  return callee && ir_has_body(callee) ? callee : nullptr;
}

static bool measure(Inliner *inliner, const IrFunction *function, unsigned depth) {
  Context *context = inliner->module->context;
  Extent *extent = &inliner->extents[function->symbol.index];
  if (extent->measuring)
    return context_fail(context, DXK_UNSUPPORTED, "function '%.*s' is recursive, which DXIL does not allow",
                        SHOW(function->symbol.name));
  if (depth + extent->depth > DXK_MOST_NESTING)
    return context_fail(context, DXK_LIMIT, "the calls that lead to '%.*s' are nested more than %d deep",
                        SHOW(function->symbol.name), DXK_MOST_NESTING);
  if (extent->size)
    return true;
  const IrBody *body = &function->body;
  uint32_t size = body->instructions.count;
  extent->measuring = true;
  for (IrValue value = 1; value < body->instructions.count; value++) {
    const IrFunction *callee = inlined_callee(inliner->module, body, &body->instructions.items[value]);
    if (!callee)
      continue;
    const Extent *inner = &inliner->extents[callee->symbol.index];
    if (!measure(inliner, callee, depth + 1) ||
        !WITHIN_LIMIT(context, EXPANDED_INSTRUCTIONS, size += inner->size))
      return false;
    extent->depth = (uint16_t)MAXIMUM(extent->depth, inner->depth + 1);
  }
  extent->measuring = false;
  extent->size = size;
  return true;
}

// The type that the call copies for this argument, or 0.
static IrType copied_type(const IrModule *module, const IrFunction *callee, const IrInstruction *call,
                          uint32_t position) {
  uint32_t slot = IR_SLOT_FIRST_PARAMETER + position;
  const IrAttribute *attribute =
      ir_find_attribute(ir_attributes(module, callee->attributes, slot), IR_ATTRIBUTE_BY_VALUE);
  if (!attribute)
    attribute = ir_find_attribute(ir_attributes(module, call->detail, slot), IR_ATTRIBUTE_BY_VALUE);
  IrType pointee = ir_type(module, ir_type(module, callee->symbol.type)->members[position])->element;
  return !attribute ? 0 : pointee ? pointee : (IrType)attribute->value;
}

static bool is_static_alloca(const IrBody *body, IrValue value) {
  const IrInstruction *instruction = &body->instructions.items[value];
  return instruction->opcode == IR_ALLOCA && value < body->blocks.items[0].end &&
         ir_is_constant(ir_operands(body, instruction)[0]);
}

static void place_allocas(Inliner *inliner, const IrBody *body) {
  IrModule *module = inliner->module;
  for (IrValue value = 1; value < body->instructions.count && context_ok(module->context); value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    const IrFunction *callee = inlined_callee(module, body, instruction);
    if (is_static_alloca(body, value))
      VECTOR_PUSH(module->context, &inliner->allocas,
                  ir_emit(inliner->builder, *instruction, ir_operands(body, instruction), 1));
    if (!callee)
      continue;
    const IrTypeInfo *type = ir_type(module, callee->symbol.type);
    for (uint32_t position = 0; position < type->count; position++) {
      IrInstruction shape = {IR_ALLOCA, .type = type->members[position],
                             .detail = copied_type(module, callee, instruction, position)};
      if (shape.detail)
        VECTOR_PUSH(module->context, &inliner->allocas,
                    ir_emit(inliner->builder, shape, (IrValue[]){ir_i32(module, 1)}, 1));
    }
    place_allocas(inliner, &callee->body);
  }
}

static IrMetadata inlined_location(Frame *frame, IrMetadata location, unsigned depth) {
  IrModule *module = frame->inliner->module;
  // clang's entry point has no lines of its own, so what is inlined into it keeps those that it had.
  if (!frame->call_location)
    return location;
  if (ir_debug_kind(module, location) != IR_DI_LOCATION || depth > DXK_MOST_NESTING)
    return frame->call_location;
  IrMetadata inlined = number_map_get(&frame->locations, location);
  if (inlined)
    return inlined;
  inlined = ir_debug_location(
      module, (uint32_t)ir_debug_number(module, location, IR_DI_LOCATION_LINE),
      (uint32_t)ir_debug_number(module, location, IR_DI_LOCATION_COLUMN),
      ir_md_operand(module, location, IR_DI_LOCATION_SCOPE),
      inlined_location(frame, ir_md_operand(module, location, IR_DI_LOCATION_INLINED_AT), depth + 1));
  number_map_set(module->context, &frame->locations, location, inlined);
  return inlined;
}

static IrVisit visit;

static void expand_call(Inliner *inliner, IrRewriter *caller, IrValue call, const IrFunction *callee) {
  IrModule *module = inliner->module;
  IrBuilder *builder = inliner->builder;
  const IrInstruction *instruction = ir_instruction(caller->old, call);
  // The callee's names would clash with those of its other copies.
  IrBody body = callee->body;
  body.names.count = body.block_names.count = 0;
  Frame frame = {inliner, ir_new_label(builder), .call_location = builder->location};
  IrRewriter rewriter;
  if (!ir_rewriter_begin(&rewriter, builder, &body))
    return;
  for (uint32_t position = 0; position < ir_type(module, callee->symbol.type)->count; position++) {
    IrValue argument = ir_mapped(caller, ir_operands(caller->old, instruction)[position]);
    IrType copied = copied_type(module, callee, instruction, position);
    IrValue parameter = copied ? inliner->allocas.items[inliner->allocas_taken++] : argument;
    if (copied)
      ir_store(builder, parameter, ir_load(builder, copied, argument, 0), 0);
    rewriter.values[ir_argument(position)] = parameter;
  }
  ir_jump(builder, ir_mapped(&rewriter, ir_tagged(IR_TAG_BLOCK, 0)));
  ir_rewrite_blocks(&rewriter, nullptr, body.blocks.count, visit, &frame);
  ir_rewriter_end(&rewriter);
  ir_place_label(builder, frame.after);
  builder->location = frame.call_location;
  if (frame.results.count > 2)
    ir_map(caller, call,
           ir_emit(builder, (IrInstruction){IR_PHI, .type = instruction->type}, frame.results.items,
                   frame.results.count));
  else if (instruction->type != IR_VOID)
    ir_map(caller, call, frame.results.count ? frame.results.items[0] : ir_undef(module, instruction->type));
  VECTOR_FREE(module->context, &frame.results);
  number_map_free(module->context, &frame.locations);
}

static void visit(void *pass, IrRewriter *rewriter, IrValue old) {
  Frame *frame = pass;
  Inliner *inliner = frame->inliner;
  IrBuilder *builder = inliner->builder;
  Context *context = inliner->module->context;
  const IrInstruction *instruction = ir_instruction(rewriter->old, old);
  const IrFunction *callee = ir_callee(inliner->module, rewriter->old, instruction);
  if (frame->after)
    builder->location = inlined_location(frame, builder->location, 0);
  if (callee && ir_has_body(callee)) {
    expand_call(inliner, rewriter, old, callee);
  } else if (is_static_alloca(rewriter->old, old)) {
    ir_map(rewriter, old, inliner->allocas.items[inliner->allocas_taken++]);
  } else if (frame->after && instruction->opcode == IR_RET) {
    if (instruction->operand_count) {
      VECTOR_PUSH(context, &frame->results, ir_mapped(rewriter, ir_operands(rewriter->old, instruction)[0]));
      VECTOR_PUSH(context, &frame->results, builder->block);
    }
    ir_jump(builder, frame->after);
  } else if (builder->location || !opt_calls_intrinsic(callee, STRING("llvm.dbg."))) {
    IrValue value = ir_copy(rewriter, old);
    if (value && frame->after && instruction->opcode == IR_CALL)
      builder->body.instructions.items[value].flags &= (uint16_t)~(IR_TAIL | IR_MUST_TAIL);
  }
}

static bool expand_function(Inliner *inliner, IrFunction *function) {
  OptCopy copy;
  if (!opt_copy_begin(&copy, inliner->module, function))
    return false;
  inliner->builder = &copy.builder;
  inliner->allocas.count = inliner->allocas_taken = 0;
  ir_place_label(&copy.builder, ir_new_label(&copy.builder));
  place_allocas(inliner, &function->body);
  ir_jump(&copy.builder, ir_mapped(&copy.rewriter, ir_tagged(IR_TAG_BLOCK, 0)));
  ir_rewrite_blocks(&copy.rewriter, nullptr, function->body.blocks.count, visit, &(Frame){inliner});
  inliner->builder = nullptr;
  return opt_copy_finish(&copy);
}

bool opt_inline_noting(IrModule *module, NumberMap *changed) {
  Context *context = module->context;
  Arena arena = {context};
  Inliner inliner = {module, .extents = ARENA_NEW(&arena, Extent, module->functions.count)};
  OptUsers users;
  if (!inliner.extents || !opt_find_users(module, &users, &arena))
    return false;
  uint64_t total = 0;
  for (uint32_t index = 0; index < module->functions.count; index++) {
    if (users.escapes[index] && !measure(&inliner, module->functions.items[index], 0))
      return false;
    total += users.escapes[index] && inliner.extents[index].depth ? inliner.extents[index].size : 0;
  }
  if (!WITHIN_LIMIT(context, EXPANDED_INSTRUCTIONS, total))
    return false;
  for (uint32_t index = 0; index < module->functions.count; index++) {
    IrFunction *function = module->functions.items[index];
    if (users.escapes[index] && inliner.extents[index].depth &&
        !(expand_function(&inliner, function) &&
          number_map_set(context, changed, function->symbol.value, true)))
      return false;
  }
  VECTOR_FREE(context, &inliner.allocas);
  arena_release(&arena);
  return !total || opt_remove_dead_symbols(module);
}

bool opt_inline(IrModule *module) {
  NumberMap changed = {};
  opt_inline_noting(module, &changed);
  number_map_free(module->context, &changed);
  return context_ok(module->context);
}
