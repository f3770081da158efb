// Writes dx.typeAnnotations and dx.dxrPayloadAnnotations.
#include "model/writer.h"

static IrMetadata type_node(IrModule *module, IrType type) {
  return ir_md_value(module, ir_undef(module, type));
}

static IrMetadata field_node(const Model *model, const ModelField *field) {
  IrModule *module = model->module;
  TupleMaker tags = {.module = module};
  if (field->name.size)
    maker_tag(&tags, TAG_FIELD_NAME, ir_md_string(module, field->name));
  maker_tag_if(&tags, TAG_FIELD_PRECISE, field->precise);
  if (model_field_has(field, TAG_FIELD_MATRIX))
    maker_tag(&tags, TAG_FIELD_MATRIX, MD_NUMBERS(module, field->rows, field->columns, field->orientation));
  if (model_field_has(field, TAG_FIELD_OFFSET))
    maker_tag_u32(&tags, TAG_FIELD_OFFSET, field->offset);
  if (field->semantic.size)
    maker_tag(&tags, TAG_FIELD_SEMANTIC, ir_md_string(module, field->semantic));
  if (field->interpolation != INTERPOLATION_UNDEFINED)
    maker_tag_u32(&tags, TAG_FIELD_INTERPOLATION, field->interpolation);
  if (field->component_type != COMPONENT_INVALID)
    maker_tag_u32(&tags, TAG_FIELD_COMPONENT_TYPE, field->component_type);
  maker_tag_if(&tags, TAG_FIELD_USED, field->used && model_annotations_from(model, 5));
  if (properties_kind(field->resource) != RESOURCE_INVALID && model_annotations_from(model, 8))
    maker_tag(&tags, TAG_FIELD_RESOURCE,
              ir_md_value(module, model_properties_constant(module, field->resource)));
  if (field->bit_field_count && model_annotations_from(model, 7)) {
    TupleMaker list = {.module = module};
    for (uint32_t index = 0; index < field->bit_field_count; index++)
      maker_add(&list, field_node(model, &field->bit_fields[index]));
    maker_tag(&tags, TAG_FIELD_BIT_FIELDS, maker_finish(&list));
  }
  if (field->bit_width && model_annotations_from(model, 7))
    maker_tag_u32(&tags, TAG_FIELD_BIT_WIDTH, field->bit_width);
  if (field->vector_size && model_annotations_from(model, 8))
    maker_tag_u32(&tags, TAG_FIELD_VECTOR_SIZE, field->vector_size);
  return maker_finish(&tags);
}

static IrMetadata template_arguments_node(IrModule *module, const ModelStruct *annotation) {
  TupleMaker list = {.module = module};
  TupleMaker pair = {.module = module};
  for (uint32_t index = 0; index < annotation->argument_count; index++) {
    const ModelTemplateArgument *argument = &annotation->arguments[index];
    if (argument->type)
      maker_tag(&pair, TAG_TEMPLATE_TYPE, type_node(module, argument->type));
    else
      maker_tag(&pair, TAG_TEMPLATE_INTEGER, ir_md_integer(module, IR_I64, (uint64_t)argument->integer));
    maker_add(&list, maker_finish(&pair));
  }
  maker_tag(&pair, 0, maker_finish(&list));
  return maker_finish(&pair);
}

static IrMetadata struct_node(const Model *model, const ModelStruct *annotation) {
  TupleMaker node = {.module = model->module};
  maker_u32(&node, annotation->size);
  for (uint32_t index = 0; index < annotation->field_count; index++)
    maker_add(&node, field_node(model, &annotation->fields[index]));
  if (annotation->field_count && annotation->argument_count && model_annotations_from(model, 5))
    maker_add(&node, template_arguments_node(model->module, annotation));
  return maker_finish(&node);
}

static IrMetadata prototype_node(const Model *model, const ModelPrototype *prototype) {
  TupleMaker list = {.module = model->module};
  for (uint32_t index = 0; index < prototype->count; index++) {
    const ModelParameter *parameter = &prototype->parameters[index];
    TupleMaker node = {.module = model->module};
    maker_u32(&node, parameter->qualifier);
    maker_add(&node, field_node(model, &parameter->field));
    maker_add(&node, md_numbers(model->module, parameter->semantic_indices, parameter->semantic_index_count));
    maker_add(&list, maker_finish(&node));
  }
  return maker_finish(&list);
}

void model_write_types(const Model *model) {
  const ModelAnnotations *annotations = &model->annotations;
  TupleMaker named = {.module = model->module};
  TupleMaker list = {.module = model->module};
  if (annotations->structs.count) {
    maker_u32(&list, TAG_STRUCT_ANNOTATIONS);
    for (uint32_t index = 0; index < annotations->structs.count; index++) {
      maker_add(&list, type_node(model->module, annotations->structs.items[index].type));
      maker_add(&list, struct_node(model, &annotations->structs.items[index]));
    }
    maker_add(&named, maker_finish(&list));
  }
  if (annotations->prototypes.count) {
    maker_u32(&list, TAG_FUNCTION_ANNOTATIONS);
    for (uint32_t index = 0; index < annotations->prototypes.count; index++) {
      maker_add(&list,
                ir_md_value(model->module, annotations->prototypes.items[index].function->symbol.value));
      maker_add(&list, prototype_node(model, &annotations->prototypes.items[index]));
    }
    maker_add(&named, maker_finish(&list));
  }
  maker_finish_named(&named, STRING("dx.typeAnnotations"));
}

void model_write_payloads(const Model *model) {
  if (!model->annotations.payloads.count || model->dxil_version < VERSION(1, 6))
    return;
  TupleMaker list = {.module = model->module};
  maker_u32(&list, TAG_STRUCT_ANNOTATIONS);
  for (uint32_t index = 0; index < model->annotations.payloads.count; index++) {
    const ModelPayload *payload = &model->annotations.payloads.items[index];
    TupleMaker fields = {.module = model->module};
    for (uint32_t field = 0; field < payload->field_count; field++)
      maker_add(&fields, MD_NUMBERS(model->module, 0, payload->access[field]));
    maker_add(&list, type_node(model->module, payload->type));
    maker_add(&list, maker_finish(&fields));
  }
  IrMetadata node = maker_finish(&list);
  ir_set_named_metadata(model->module, STRING("dx.dxrPayloadAnnotations"), &node, 1);
}
