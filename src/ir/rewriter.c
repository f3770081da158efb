#include "ir/rewriter.h"

#include "ir/metadata.h"

bool ir_rewriter_begin(IrRewriter *rewriter, IrBuilder *builder, const IrBody *old) {
  Context *context = builder->module->context;
  *rewriter = (IrRewriter){builder, old, HEAP_NEW(context, IrValue, old->instructions.count),
                           builder->labels.count, 0};
  if (!rewriter->values ||
      !VECTOR_RESIZE(context, &builder->labels, builder->labels.count + UINT64_C(2) * old->blocks.count) ||
      !VECTOR_RESERVE(context, &builder->body.instructions, old->instructions.count) ||
      !VECTOR_RESERVE(context, &builder->body.operands, old->operands.count))
    return false;
  for (IrValue value = 1;
       value < old->instructions.count && old->instructions.items[value].opcode == IR_ARGUMENT; value++)
    rewriter->values[value] = value;
  return true;
}

void ir_rewriter_end(IrRewriter *rewriter) {
  memory_free(rewriter->builder->module->context, rewriter->values);
  rewriter->values = nullptr;
}

void ir_rewrite_blocks(IrRewriter *rewriter, const uint32_t *blocks, uint32_t count, IrVisit *visit,
                       void *pass) {
  IrBuilder *builder = rewriter->builder;
  Context *context = builder->module->context;
  const IrBody *old = rewriter->old;
  for (uint32_t position = 0; position < count && context_ok(context); position++) {
    rewriter->block = blocks ? blocks[position] : position;
    IrValue label = ir_tagged(IR_TAG_BLOCK, rewriter->block);
    ir_place_label(builder, ir_mapped(rewriter, label));
    if (ir_block_name(old, rewriter->block).size && context_ok(context))
      ir_set_block_name(context, &builder->body, builder->body.blocks.count - 1,
                        ir_block_name(old, rewriter->block));
    IrBlock block = old->blocks.items[rewriter->block];
    for (IrValue value = block.first; value < block.end && context_ok(context); value++) {
      builder->location = ir_location(old, value);
      visit(pass, rewriter, value);
    }
    ir_alias_label(builder, ir_mapped_exit(rewriter, label), builder->block);
  }
}

bool ir_rewrite_function(IrModule *module, IrFunction *function, IrVisit *visit, void *pass) {
  IrBuilder builder;
  IrRewriter rewriter;
  const IrBody *old = &function->body;
  if (!ir_builder_begin(&builder, module, function) || !ir_rewriter_begin(&rewriter, &builder, old))
    return false;
  ir_copy_attachments(&rewriter, 0, 0);
  for (IrValue argument = 1; argument < MINIMUM(builder.body.instructions.count, old->names.count);
       argument++)
    ir_set_name(module->context, &builder.body, argument, ir_name(old, argument));
  ir_rewrite_blocks(&rewriter, nullptr, old->blocks.count, visit, pass);
  ir_rewriter_end(&rewriter);
  return ir_builder_finish(&builder);
}

// Only debug intrinsics take a local as metadata, so one that has no plain new form is just forgotten.
static IrValue mapped_metadata(IrRewriter *rewriter, IrValue old_local) {
  IrModule *module = rewriter->builder->module;
  IrValue value = rewriter->values[old_local];
  if (value && ir_is_local(value))
    return ir_tagged(IR_TAG_WRAPPED, value);
  return ir_metadata_operand(module, ir_is_constant(value) ? ir_md_value(module, value)
                                                           : ir_md_tuple(module, nullptr, 0));
}

IrValue ir_mapped_slowly(IrRewriter *rewriter, IrValue old) {
  switch (ir_tag(old)) {
  case IR_TAG_LOCAL:
    if (old && !rewriter->values[old])
      rewriter->values[old] = ir_forward(rewriter->builder, ir_instruction(rewriter->old, old)->type);
    return rewriter->values[old];
  case IR_TAG_BLOCK: return ir_tagged(IR_TAG_BLOCK, rewriter->first_label + 2 * ir_index(old));
  case IR_TAG_WRAPPED: return mapped_metadata(rewriter, ir_index(old));
  default: return old;
  }
}

IrValue ir_copy(IrRewriter *rewriter, IrValue old) {
  IrBuilder *builder = rewriter->builder;
  const IrInstruction *instruction = ir_instruction(rewriter->old, old);
  uint32_t count = instruction->operand_count;
  IrValue value = ir_emit(builder, *instruction, ir_operands(rewriter->old, instruction), count);
  if (!value)
    return 0;
  IrValue *operands = builder->body.operands.items + builder->body.operands.count - count;
  bool is_phi = instruction->opcode == IR_PHI;
  for (uint32_t index = 0; index < count; index++)
    operands[index] = is_phi && index % 2 ? ir_mapped_exit(rewriter, operands[index])
                                          : ir_mapped(rewriter, operands[index]);
  if (ir_name(rewriter->old, old).size)
    ir_set_name(builder->module->context, &builder->body, value, ir_name(rewriter->old, old));
  if (rewriter->old->attachments.count)
    ir_copy_attachments(rewriter, old, value);
  ir_map(rewriter, old, value);
  return value;
}

void ir_copy_attachments(IrRewriter *rewriter, IrValue old, IrValue value) {
  uint32_t count;
  const IrAttachment *attachments = ir_attachments(rewriter->old, old, &count);
  for (uint32_t index = 0; index < count; index++)
    ir_attach(rewriter->builder->module->context, &rewriter->builder->body, value, attachments[index].kind,
              attachments[index].node);
}
