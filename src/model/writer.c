#include "model/writer.h"

void maker_tag(TupleMaker *maker, uint32_t tag, IrMetadata value) {
  maker_u32(maker, tag);
  maker_add(maker, value);
}

void maker_tag_u32(TupleMaker *maker, uint32_t tag, uint32_t value) {
  maker_tag(maker, tag, md_u32(maker->module, value));
}

void maker_tag_if(TupleMaker *maker, uint32_t tag, bool value) {
  if (value)
    maker_tag(maker, tag, ir_md_integer(maker->module, IR_I1, 1));
}

IrMetadata maker_finish(TupleMaker *maker) {
  IrMetadata tuple = ir_md_tuple(maker->module, maker->operands.items, maker->operands.count);
  VECTOR_FREE(maker->module->context, &maker->operands);
  return tuple;
}

IrMetadata maker_finish_optional(TupleMaker *maker) {
  return maker->operands.count ? maker_finish(maker) : 0;
}

void maker_finish_named(TupleMaker *maker, String name) {
  if (maker->operands.count)
    ir_set_named_metadata(maker->module, name, maker->operands.items, maker->operands.count);
  VECTOR_FREE(maker->module->context, &maker->operands);
}

IrMetadata md_numbers(IrModule *module, const uint32_t *numbers, uint32_t count) {
  TupleMaker maker = {.module = module};
  for (uint32_t index = 0; index < count; index++)
    maker_u32(&maker, numbers[index]);
  return maker_finish(&maker);
}

IrMetadata md_data(IrModule *module, IrType element, const void *data, size_t count) {
  IrValue *values = HEAP_NEW(module->context, IrValue, count);
  if (!values)
    return 0;
  for (size_t index = 0; index < count; index++)
    values[index] = ir_integer(
        module, element, element == IR_I8 ? ((const uint8_t *)data)[index] : ((const uint32_t *)data)[index]);
  IrValue array = ir_aggregate(module, ir_array_type(module, element, count), values, (uint32_t)count);
  memory_free(module->context, values);
  IrMetadata operand = ir_md_value(module, array);
  return ir_md_tuple(module, &operand, 1);
}
