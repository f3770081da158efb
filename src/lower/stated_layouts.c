// Finds the members of a cbuffer in LLVM 21's IR, which addresses them as if they were packed and states
// their real offsets in target("dx.Layout", struct, size, offsets...). LLVM 22 pads the types instead.
#include "lower/translator.h"

bool lower_is_stated_layout(const IrModule *module, IrType type) {
  const IrTypeInfo *info = ir_type(module, type);
  return info->kind == IR_TYPE_TARGET && info->count == 1 && string_is(info->name, "dx.Layout") &&
         ir_type_kind(module, info->members[0]) == IR_TYPE_STRUCT &&
         info->number_count == ir_type(module, info->members[0])->count + 1;
}

// Each element of an array starts a row.
static uint32_t stride_in_cbuffer(Lowering *lowering, IrType type) {
  uint64_t count = 1;
  for (; ir_type_kind(lowering->module, type) == IR_TYPE_ARRAY;
       type = ir_type(lowering->module, type)->element)
    count *= ir_type(lowering->module, type)->count;
  uint64_t size = lower_is_stated_layout(lowering->module, type) ? ir_type(lowering->module, type)->members[1]
                                                                 : ir_layout_of(&lowering->layout, type).size;
  return (uint32_t)(count * align_up(size, 16));
}

static Offset real_offset(Translator *translator, IrType type, Offset packed) {
  Lowering *lowering = translator->lowering;
  Offset real = {};
  for (unsigned depth = 0; depth < DXK_MOST_NESTING; depth++) {
    const IrTypeInfo *info = ir_type(translator->module, type);
    uint64_t stride = info->kind == IR_TYPE_ARRAY ? ir_layout_of(&lowering->layout, info->element).size : 0;
    if (stride && stride <= INT32_MAX) {
      type = info->element;
      real = offset_add(translator, real, offset_take_index(translator, &packed, (uint32_t)stride),
                        stride_in_cbuffer(lowering, type));
    } else if (lower_is_stated_layout(translator->module, type) && info->number_count > 1) {
      uint32_t member = offset_take_member(translator, &packed, info->members[0]);
      real = offset_plus(real, info->members[2 + member]);
      type = ir_member_type(translator->module, info->members[0], member);
    } else {
      break;
    }
  }
  return offset_plus(packed.index ? offset_add(translator, real, packed.index, packed.scale) : real,
                     (uint32_t)packed.constant);
}

void stated_layout_load(Translator *translator, const Address *address, const Access *access,
                        IrValue *results) {
  IrType layout = lower_object(translator->lowering, address->objects)->declared;
  for (uint32_t index = 0; index < access->leaves.count; index++) {
    Leaf leaf = access->leaves.items[index];
    Address moved = *address;
    moved.offset = real_offset(translator, layout, offset_plus(address->offset, leaf.offset));
    buffer_load(translator, &moved, &(Access){{&(Leaf){leaf.type, 0}, 1}, .result_count = 1},
                results + index);
  }
}
