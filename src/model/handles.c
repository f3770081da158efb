#include "model/handles.h"

void model_mark(IrBuilder *code, IrValue value, String kind) {
  IrModule *module = code->module;
  if (value && ir_is_local(value))
    ir_attach(module->context, &code->body, value, ir_metadata_kind(module, kind),
              ir_md_tuple(module, (IrMetadata[]){ir_md_integer(module, IR_I32, 1)}, 1));
}

// The first of the arguments is left for the opcode.
static IrValue call_op(HandleSite site, Op op, IrType overload, IrValue *arguments) {
  const IrFunction *function = op_declare(site.ops, op, overload);
  arguments[0] = ir_i32(site.code->module, op);
  return function ? ir_call(site.code, function, arguments, op_operand_count(op) + 1) : 0;
}

IrValue model_annotate_handle(HandleSite site, const ModelResource *resource, IrValue handle) {
  IrModule *module = site.code->module;
  if (site.model->shader_model < VERSION(6, 6))
    return handle;
  IrValue properties = model_properties_constant(module, model_resource_properties(module, resource));
  return call_op(site, OP_ANNOTATE_HANDLE, IR_VOID, (IrValue[]){0, handle, properties});
}

static IrValue library_handle(HandleSite site, const ModelResource *resource, IrValue slot,
                              bool non_uniform) {
  enum { FOUR_BYTES = 3 };
  IrModule *module = site.code->module;
  IrValue pointer = resource->symbol;
  IrType held = ir_type(module, ir_built_type(site.code, pointer))->element;
  if (resource->range_size != 1) {
    pointer = ir_gep(site.code, held, (IrValue[]){pointer, ir_i32(module, 0), slot}, 3, 0);
    held = ir_type(module, held)->element;
    if (non_uniform)
      model_mark(site.code, pointer, STRING("dx.nonuniform"));
  }
  IrValue loaded = ir_load(site.code, held, pointer, FOUR_BYTES);
  return call_op(site, OP_CREATE_HANDLE_FOR_LIB, held, (IrValue[]){0, loaded});
}

static IrValue register_of(IrBuilder *code, const ModelResource *resource, IrValue slot) {
  uint64_t position = 0;
  if (ir_as_integer(code->module, slot, &position))
    return ir_i32(code->module, resource->lower_bound + (uint32_t)position);
  return resource->lower_bound ? ir_binary(code, IR_ADD, slot, ir_i32(code->module, resource->lower_bound))
                               : slot;
}

static IrValue bound_handle(HandleSite site, const ModelResource *resource, IrValue slot, bool non_uniform) {
  IrModule *module = site.code->module;
  IrValue resource_class = ir_integer(module, IR_I8, resource->resource_class);
  IrValue index = register_of(site.code, resource, slot), mark = ir_bool(module, non_uniform);
  if (site.model->shader_model < VERSION(6, 6))
    return call_op(site, OP_CREATE_HANDLE, IR_VOID,
                   (IrValue[]){0, resource_class, ir_i32(module, resource->id), index, mark});
  // One at a time, since the order in which constants are made shows in the bitcode.
  IrValue range[] = {ir_i32(module, resource->lower_bound), 0, 0, resource_class};
  range[1] = ir_i32(module, model_upper_bound(resource));
  range[2] = ir_i32(module, resource->space);
  IrValue binding = ir_aggregate(module, op_letter_type(site.ops, 'B', IR_VOID), range, COUNT_OF(range));
  return call_op(site, OP_CREATE_HANDLE_FROM_BINDING, IR_VOID, (IrValue[]){0, binding, index, mark});
}

IrValue model_emit_handle(HandleSite site, const ModelResource *resource, IrValue slot, bool non_uniform) {
  IrValue handle = (model_is_library(site.model) ? library_handle : bound_handle)(
      site, resource, slot, non_uniform && !ir_is_constant(slot));
  return model_annotate_handle(site, resource, handle);
}
