#include "ir/debug_links.h"

#include "ir/body.h"
#include "ir/debug_info.h"

static void set_operand(IrModule *module, IrMetadata id, uint32_t slot, IrMetadata operand) {
  IrMetadataNode node = *ir_metadata(module, id);
  IrMetadata *operands = arena_copy(&module->context->arena, node.operands, node.count, sizeof *operands);
  if (!operands)
    return;
  operands[slot] = operand;
  node.operands = operands;
  ir_md_define(module, id, node);
}

// Chains the members of each unit, so that many units take no longer than one.
static void list_subprograms(IrModule *module, const IdVector *members) {
  Context *context = module->context;
  NumberMap heads = {};
  IdVector list = {};
  uint32_t *next = HEAP_NEW(context, uint32_t, members->count + 1);
  for (uint32_t end = members->count & ~1U; next && end; end -= 2) {
    next[end] = number_map_get(&heads, members->items[end - 1]);
    number_map_set(context, &heads, members->items[end - 1], end);
  }
  for (uint32_t index = 0; next && index < heads.entries.count; index++) {
    IrMetadata unit = (IrMetadata)heads.entries.items[index].key;
    list.count = 0;
    for (uint32_t end = heads.entries.items[index].value; end; end = next[end])
      VECTOR_PUSH(context, &list, members->items[end - 2]);
    if (ir_debug_kind(module, unit) == IR_DI_COMPILE_UNIT)
      set_operand(module, unit, IR_DI_COMPILE_UNIT_SUBPROGRAMS, ir_md_tuple(module, list.items, list.count));
  }
  number_map_free(context, &heads);
  VECTOR_FREE(context, &list);
  memory_free(context, next);
}

void ir_link_debug_nodes(IrModule *module, const IdVector *copies, const IdVector *members) {
  for (uint32_t index = 0; index + 1 < copies->count; index += 2)
    if (ir_debug_kind(module, copies->items[index + 1]) == IR_DI_GLOBAL)
      ir_md_define(module, copies->items[index], *ir_metadata(module, copies->items[index + 1]));
  for (uint32_t index = 0; index < module->functions.count; index++) {
    const IrFunction *function = module->functions.items[index];
    IrMetadata subprogram = ir_attachment(&function->body, 0, IR_KIND_DBG);
    if (ir_debug_kind(module, subprogram) == IR_DI_SUBPROGRAM)
      set_operand(module, subprogram, IR_DI_SUBPROGRAM_FUNCTION, ir_md_value(module, function->symbol.value));
  }
  list_subprograms(module, members);
}
