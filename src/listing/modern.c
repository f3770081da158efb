// Prepares a DXIL module for today's LLVM.
#include "ir/attributes.h"
#include "ir/pointees.h"
#include "listing/listing.h"
#include "model/op_calls.h"

static void add_convergent(IrModule *module, IrFunction *function) {
  if (ir_has_attribute(module, function->attributes, IR_ATTRIBUTE_CONVERGENT))
    return;
  const IrAttributeListInfo *list = &module->attribute_lists.items[function->attributes];
  const IrAttributeSetInfo *set = ir_attributes(module, function->attributes, IR_SLOT_FUNCTION);
  IrAttribute *items = NEW(module->context, IrAttribute, set->count + 1);
  IrAttributeSet *slots = NEW(module->context, IrAttributeSet, list->count + 1);
  if (!items || !slots)
    return;
  for (uint32_t i = 0; i < set->count; i++)
    items[i] = set->items[i];
  for (uint32_t i = 0; i < list->count; i++)
    slots[i] = list->slots[i];
  items[set->count].kind = IR_ATTRIBUTE_CONVERGENT;
  slots[IR_SLOT_FUNCTION] = ir_attribute_set(module, items, set->count + 1);
  function->attributes = ir_attribute_list(module, slots, MAXIMUM(list->count, 1));
}

// DXC's own passes know which ops must stay under the same control flow. LLVM's need to be told, of those ops
// and of the functions that might call them. The derivative ops share a function with plain arithmetic.
static void mark_convergent(IrModule *module) {
  for (uint32_t i = 0; i < module->functions.count; i++) {
    IrFunction *function = module->functions.items[i];
    const IrBody *body = &function->body;
    for (IrValue value = 1; value < body->instructions.count; value++) {
      const IrInstruction *instruction = &body->instructions.items[value];
      IrFunction *callee = ir_callee(module, body, instruction);
      if (!callee || string_starts_with(callee->symbol.name, STRING("llvm.")))
        continue;
      if (!op_is_function(callee) ||
          op_is(op_of(module, body, instruction), OP_IS_WAVE | OP_IS_QUAD | OP_IS_GRADIENT | OP_IS_BARRIER))
        add_convergent(module, callee);
    }
  }
}

bool listing_modern(IrModule *module, Buffer *out) {
  mark_convergent(module);
  ir_record_pointees(module);
  return listing_code(module, true, out);
}
