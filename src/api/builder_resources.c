// The builder's resources and their handles.
#include "api/builder.h"
#include "model/handles.h"

static IrType scalar_of_component(uint32_t component_type) {
  uint32_t bits = component_bits(component_type);
  if (component_is_float(component_type))
    return bits == 16 ? IR_HALF : bits == 64 ? IR_DOUBLE : IR_FLOAT;
  return bits == 16 ? IR_I16 : bits == 64 ? IR_I64 : IR_I32;
}

// Fills in what depends on the kind, and gives the type of one element.
static IrType describe_content(dxk_builder *builder, const dxk_resource_info *info, ModelResource *resource) {
  IrModule *module = builder->module;
  if (resource_is_typed(resource->kind)) {
    resource->component_type = builder_choose(builder, info->component_type, component_type_name,
                                              COMPONENT_I16, COMPONENT_PACKED_S8X32, "the component type");
    resource->sample_count = resource->resource_class == CLASS_SRV ? info->sample_count : 0;
    if (info->component_count < 1 || info->component_count > 4)
      builder_misuse(builder, "a typed resource has 1 to 4 components, not %u", info->component_count);
    IrType scalar = scalar_of_component(resource->component_type);
    return info->component_count > 1 && builder_ok(builder)
               ? ir_vector_type(module, scalar, info->component_count)
               : scalar;
  }
  if (resource_is_feedback(resource->kind))
    resource->feedback_type = builder_choose(builder, info->feedback_type, feedback_type_name, 0,
                                             FEEDBACK_TYPE_COUNT, "the feedback type");
  if (resource->kind == RESOURCE_ACCELERATION_STRUCTURE)
    resource->component_type = COMPONENT_I32;
  if (resource->kind != RESOURCE_CBUFFER && resource->kind != RESOURCE_STRUCTURED_BUFFER)
    return IR_I32;
  if (!info->size || info->size % 2)
    builder_misuse(builder, "the size must be a positive, even number of bytes, not %u", info->size);
  resource->size = resource->stride = info->size;
  return info->size % 4 ? ir_array_type(module, IR_I16, info->size / 2)
                        : ir_array_type(module, IR_I32, info->size / 4);
}

static const char *declarable_kind_name(uint32_t kind) {
  return kind == RESOURCE_TBUFFER ? nullptr : resource_kind_name(kind);
}

// The struct that stands for the resource's HLSL type. Resources with the same content share one.
static IrType class_type(dxk_builder *builder, const ModelResource *resource, IrType element) {
  IrModule *module = builder->module;
  String name = arena_format(&builder->context.arena, "class.%s%s<%s>",
                             resource->resource_class == CLASS_UAV ? "RW" : "",
                             resource_kind_name(resource->kind), ir_type_text(module, element));
  IrType type = ir_find_struct(module, name);
  if (!type && (type = ir_identified_struct(module, name)) != 0)
    ir_define_struct(module, type, &element, 1, false);
  return type;
}

static IrType range_type(IrModule *module, const ModelResource *resource, IrType element) {
  if (resource->range_size == 1)
    return element;
  return ir_array_type(module, element, resource->range_size == RANGE_UNBOUNDED ? 0 : resource->range_size);
}

static bool describe(dxk_builder *builder, const dxk_resource_info *info, ModelResource *resource) {
  if (!info)
    return builder_misuse(builder, "the resource's info is NULL");
  uint32_t kind = builder_choose(builder, info->kind, declarable_kind_name, RESOURCE_TEXTURE_1D,
                                 RESOURCE_KIND_COUNT, "the kind");
  *resource = (ModelResource){
      .resource_class = properties_class((ResourceProperties){kind | (info->writable ? PROPERTY_UAV : 0), 0}),
      .kind = kind,
      .space = info->space,
      .lower_bound = info->first_register,
      .range_size = MAXIMUM(info->count, 1),
      .sampler_kind = info->comparison ? SAMPLER_COMPARISON : SAMPLER_DEFAULT,
      .globally_coherent = info->globally_coherent,
      .has_counter = info->has_counter,
      .rasterizer_ordered = info->rasterizer_ordered};
  if (resource->resource_class != CLASS_UAV &&
      (info->writable || info->globally_coherent || info->has_counter || info->rasterizer_ordered))
    return builder_misuse(builder, "only a writable texture or buffer has a UAV's properties");
  IrType element = describe_content(builder, info, resource);
  resource->type = ir_pointer_type(
      builder->module, range_type(builder->module, resource, class_type(builder, resource, element)), 0);
  return builder_ok(builder);
}

// A library reaches its resources through globals, which from shader model 6.6 hold handles.
static IrValue add_symbol(dxk_builder *builder, const ModelResource *resource) {
  IrModule *module = builder->module;
  if (!model_is_library(&builder->model))
    return ir_undef(module, resource->type);
  IrType held = builder->model.shader_model >= VERSION(6, 6)
                    ? range_type(module, resource, op_letter_type(&builder->ops, 'H', IR_VOID))
                    : ir_type(module, resource->type)->element;
  IrGlobal *global = ir_add_global(module, resource->name, held, ADDRESS_SPACE_DEFAULT);
  if (!global)
    return 0;
  global->is_constant = true;
  return global->symbol.value;
}

dxk_resource dxk_add_resource(dxk_builder *builder, const dxk_resource_info *info) {
  ModelResource resource = {};
  if (!builder_enter(builder, __func__) || !describe(builder, info, &resource))
    return (dxk_resource){};
  ModelResources *resources = &builder->model.resources[resource.resource_class];
  resource.name = builder_name(builder, info->name);
  resource.id = resources->count;
  resource.symbol = add_symbol(builder, &resource);
  if (model_upper_bound(&resource) < resource.lower_bound)
    builder_misuse(builder, "%.*s runs past the last register", SHOW(resource.name));
  VECTOR_PUSH(&builder->context, resources, resource);
  VECTOR_PUSH(&builder->context, &builder->resources, (BuiltResource){resource.resource_class, resource.id});
  return (dxk_resource){builder_ok(builder) ? builder->resources.count : 0};
}

static HandleSite site_of(dxk_builder *builder) {
  return (HandleSite){&builder->model, &builder->ops, &builder->code};
}

dxk_value dxk_handle(dxk_builder *builder, dxk_resource resource, dxk_value index, bool non_uniform) {
  if (!builder_enter_block(builder, __func__) ||
      !(resource.id - 1 < builder->resources.count ||
        builder_misuse(builder, "the resource is not one of this builder's")))
    return (dxk_value){};
  BuiltResource built = builder->resources.items[resource.id - 1];
  const ModelResource *known = &builder->model.resources[built.resource_class].items[built.position];
  IrValue slot = builder_typed(builder, index, IR_I32, "the index");
  uint64_t position = 0;
  if (ir_as_integer(builder->module, slot, &position) ? position >= known->range_size
                                                      : known->range_size == 1)
    builder_misuse(builder, "the index lies outside %.*s, which has %u register%s", SHOW(known->name),
                   known->range_size, known->range_size == 1 ? " and takes only the constant 0" : "s");
  if (!builder_ok(builder))
    return (dxk_value){};
  return builder_publish(builder, model_emit_handle(site_of(builder), known, slot, non_uniform));
}

dxk_value dxk_heap_handle(dxk_builder *builder, const dxk_resource_info *info, dxk_value index,
                          bool non_uniform) {
  ModelResource resource = {};
  if (!builder_enter_block(builder, __func__) || !describe(builder, info, &resource))
    return (dxk_value){};
  IrValue arguments[] = {0, builder_typed(builder, index, IR_I32, "the index"), 0, 0};
  arguments[2] = ir_bool(builder->module, resource.resource_class == CLASS_SAMPLER);
  arguments[3] = ir_bool(builder->module, non_uniform);
  IrValue handle = builder_call_op(builder, OP_CREATE_HANDLE_FROM_HEAP, IR_VOID, arguments);
  return builder_publish(builder, model_annotate_handle(site_of(builder), &resource, handle));
}
