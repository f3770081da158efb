// Decides where the handles of resources are made.
#include "model/handles.h"
#include "lower/translator.h"

static IrValue create_handle(Translator *translator, const Resource *resource, IrValue slot,
                             bool non_uniform) {
  HandleSite site = {translator->lowering->model, &translator->lowering->ops, &translator->builder};
  return model_emit_handle(site, &resource->record, slot, non_uniform);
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
