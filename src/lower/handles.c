// Makes the %dx.types.Handle of a resource, in the way that the shader model has for it.
#include "lower/translator.h"

static IrValue load_from_global(Translator *translator, const ModelResource *record, IrValue slot,
                                bool non_uniform) {
  IrModule *module = translator->module;
  IrValue pointer = record->symbol;
  if (record->range_size != 1)
    pointer = emit_gep(translator, (IrValue[]){pointer, ir_i32(module, 0), slot}, 3, 0);
  if (non_uniform && ir_is_local(pointer))
    ir_attach(module->context, &translator->builder.body, pointer,
              ir_metadata_kind(module, STRING("dx.nonuniform")),
              ir_md_tuple(module, (IrMetadata[]){ir_md_integer(module, IR_I32, 1)}, 1));
  IrType held = ir_type(module, new_type(translator, pointer))->element;
  return EMIT_OP(translator, OP_CREATE_HANDLE_FOR_LIB, held, ir_load(&translator->builder, held, pointer, 3));
}

static IrValue create_handle(Translator *translator, const Resource *resource, IrValue slot,
                             bool non_uniform) {
  IrModule *module = translator->module;
  const ModelResource *record = &resource->record;
  IrValue class = ir_integer(module, IR_I8, record->resource_class), handle;
  non_uniform &= !ir_is_constant(slot);
  if (model_is_library(translator->lowering->model)) {
    handle = load_from_global(translator, record, slot, non_uniform);
  } else {
    IrValue index = emit_binary_with(translator, IR_ADD, slot, record->lower_bound),
            mark = ir_bool(module, non_uniform);
    IrValue range[] = {ir_i32(module, record->lower_bound), ir_i32(module, model_upper_bound(record)),
                       ir_i32(module, record->space), class};
    handle =
        resource->properties
            ? EMIT_OP(
                  translator, OP_CREATE_HANDLE_FROM_BINDING, IR_VOID,
                  ir_aggregate(module, op_letter_type(&translator->lowering->ops, 'B', IR_VOID), range, 4),
                  index, mark)
            : EMIT_OP(translator, OP_CREATE_HANDLE, IR_VOID, class, ir_i32(module, record->id), index, mark);
  }
  return resource->properties ? EMIT_OP(translator, OP_ANNOTATE_HANDLE, IR_VOID, handle, resource->properties)
                              : handle;
}

// Those that the function does not use are dead code, which goes later. A library makes each where it is
// used, so that its time does not grow with functions times resources.
void prepare_handles(Translator *translator) {
  Lowering *lowering = translator->lowering;
  for (uint32_t number = 1; !model_is_library(lowering->model) && number < lowering->objects.count;
       number++) {
    Object *object = lower_object(lowering, number);
    if (object->resource && object->used && object->resource->record.range_size == 1)
      object->base = create_handle(translator, object->resource, ir_i32(translator->module, 0), false);
  }
}

IrValue handle_of(Translator *translator, const Address *address) {
  const Object *object = lower_object(translator->lowering, address->objects);
  bool indexed = object->resource->record.range_size != 1 && address->slot;
  return object->base
             ? object->base
             : create_handle(translator, object->resource,
                             indexed ? address->slot : ir_i32(translator->module, 0), address->non_uniform);
}
