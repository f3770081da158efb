// Reads dx.typeAnnotations and dx.dxrPayloadAnnotations, which a module can be used without.
#include "model/reader.h"

static void read_field(const Tuple *parent, uint32_t index, ModelField *field, bool is_bit_field);

static void read_bit_fields(const Tuple *tags, uint32_t at, ModelField *field) {
  static const TupleShape shape = {"a field's bit fields", "field", 0, ANY_COUNT};
  Tuple list = tuple_open(tags, at, &shape);
  ModelField *bit_fields = tuple_array(&list, sizeof *bit_fields);
  for (uint32_t index = 0; index < list.count; index++)
    read_field(&list, index, &bit_fields[index], true);
  field->bit_fields = bit_fields;
  field->bit_field_count = list.count;
}

static void read_matrix(const Tuple *tags, uint32_t at, ModelField *field) {
  static const TupleShape shape = {"a matrix annotation", "rows, columns, orientation", 3, 3};
  Tuple matrix = tuple_open(tags, at, &shape);
  field->rows = tuple_u32(&matrix, 0);
  field->columns = tuple_u32(&matrix, 1);
  field->orientation = tuple_u32(&matrix, 2);
}

static void read_field(const Tuple *parent, uint32_t index, ModelField *field, bool is_bit_field) {
  static const TupleShape shape = {"a field annotation", "tag, value", 0, ANY_COUNT};
  Tuple tags = tuple_open_tagged(parent, index, &shape, false);
  for (uint32_t at = 1; at < tags.count; at += 2) {
    uint32_t tag = tuple_tag(&tags, at - 1);
    switch (tag) {
    case TAG_FIELD_MATRIX: read_matrix(&tags, at, field); break;
    case TAG_FIELD_OFFSET: field->offset = tuple_u32(&tags, at); break;
    case TAG_FIELD_SEMANTIC: field->semantic = tuple_string(&tags, at); break;
    case TAG_FIELD_INTERPOLATION: field->interpolation = tuple_u32(&tags, at); break;
    case TAG_FIELD_NAME: field->name = tuple_string(&tags, at); break;
    case TAG_FIELD_COMPONENT_TYPE: field->component_type = tuple_u32(&tags, at); break;
    case TAG_FIELD_PRECISE: field->precise = tuple_bool(&tags, at); break;
    case TAG_FIELD_USED: field->used = tuple_bool(&tags, at); break;
    case TAG_FIELD_BIT_WIDTH: field->bit_width = tuple_u32(&tags, at); break;
    case TAG_FIELD_VECTOR_SIZE: field->vector_size = tuple_u32(&tags, at); break;
    case TAG_FIELD_RESOURCE:
      if (!model_properties_from_constant(tags.reader->module, tuple_constant(&tags, at), &field->resource))
        tuple_mismatch(&tags, at, "resource properties");
      break;
    case TAG_FIELD_BIT_FIELDS:
      if (!is_bit_field)
        read_bit_fields(&tags, at, field);
      break;
    default: reader_pass_over(tags.reader, "%s has no tag %u", shape.name, tag); continue;
    }
    field->tags |= 1U << tag;
  }
}

static void read_template_arguments(const Tuple *tags, uint32_t at, ModelStruct *annotation) {
  static const TupleShape list_shape = {"a struct's template arguments", "argument", 0, ANY_COUNT};
  static const TupleShape shape = {"a template argument", "tag, value", 2, 2};
  Tuple list = tuple_open(tags, at, &list_shape);
  ModelTemplateArgument *arguments = tuple_array(&list, sizeof *arguments);
  for (uint32_t index = 0; index < list.count; index++) {
    Tuple argument = tuple_open(&list, index, &shape);
    uint32_t tag = tuple_u32(&argument, 0);
    if (tag == TAG_TEMPLATE_TYPE)
      arguments[index].type = ir_constant(list.reader->module, tuple_constant(&argument, 1))->type;
    else if (tag == TAG_TEMPLATE_INTEGER)
      arguments[index].integer = (int64_t)tuple_u64(&argument, 1);
    else
      reader_pass_over(list.reader, "%s has no tag %u", shape.name, tag);
  }
  annotation->arguments = arguments;
  annotation->argument_count = list.count;
}

static IrType read_struct_type(const Tuple *list, uint32_t index) {
  const IrModule *module = list->reader->module;
  IrType type = ir_constant(module, tuple_constant(list, index))->type;
  if (ir_type_kind(module, type) == IR_TYPE_STRUCT)
    return type;
  tuple_mismatch(list, index, "undef of a struct type");
  return 0;
}

static void read_struct(const Tuple *list, uint32_t index) {
  static const TupleShape shape = {"a struct annotation", "size, field", 1, ANY_COUNT};
  static const TupleShape tags_shape = {"a struct annotation's tags", "tag, value", 0, ANY_COUNT};
  ModelReader *reader = list->reader;
  ModelAnnotations *annotations = &reader->model->annotations;
  ModelStruct annotation = {.type = read_struct_type(list, index)};
  Tuple node = tuple_open(list, index + 1, &shape);
  uint64_t members = node.count > 1 ? ir_type(reader->module, annotation.type)->count : 0;
  if (node.count != members + 1 && node.count != members + 2) {
    reader_fault(reader, "the annotation of %s must have a size and %u fields, but has %u operands",
                 ir_type_text(reader->module, annotation.type), (uint32_t)members, node.count);
    return;
  }
  if (ir_metadata(reader->module, tuple_at(&node, (uint32_t)members + 1))->kind == IR_METADATA_TUPLE) {
    Tuple tags = tuple_open_tagged(&node, node.count - 1, &tags_shape, false);
    for (uint32_t at = 1; at < tags.count; at += 2)
      if (tuple_tag(&tags, at - 1) == 0)
        read_template_arguments(&tags, at, &annotation);
      else
        reader_pass_over(reader, "%s has no tag %u", shape.name, tuple_u32(&tags, at - 1));
  }
  annotation.size = tuple_u32(&node, 0);
  annotation.fields = NEW(reader->context, ModelField, (size_t)members);
  annotation.field_count = annotation.fields ? (uint32_t)members : 0;
  for (uint32_t field = 0; field < annotation.field_count; field++)
    read_field(&node, field + 1, &annotation.fields[field], false);
  if (VECTOR_PUSH(reader->context, &annotations->structs, annotation))
    number_map_set(reader->context, &annotations->struct_positions, annotation.type,
                   annotations->structs.count);
}

static void read_prototype(const Tuple *list, uint32_t index) {
  static const TupleShape shape = {"a function annotation", "result, parameter", 1, ANY_COUNT};
  static const TupleShape parameter_shape = {"a parameter annotation", "qualifier, field, indices", 3, 3};
  static const TupleShape indices_shape = {"a parameter's semantic indices", "index", 0, ANY_COUNT};
  ModelReader *reader = list->reader;
  IrFunction *function = ir_as_function(reader->module, tuple_constant(list, index));
  if (!function) {
    tuple_mismatch(list, index, "a function");
    return;
  }
  Tuple node = tuple_open(list, index + 1, &shape);
  uint64_t count = ir_type(reader->module, function->symbol.type)->count;
  if (node.count != count + 1)
    reader_fault(reader, "the annotation of @%.*s must have a result and %u parameters, but has %u operands",
                 SHOW(function->symbol.name), (uint32_t)count, node.count);
  ModelParameter *parameters = tuple_array(&node, sizeof *parameters);
  for (uint32_t position = 0; position < node.count; position++) {
    ModelParameter *parameter = &parameters[position];
    Tuple fields = tuple_open(&node, position, &parameter_shape);
    parameter->qualifier = tuple_u32(&fields, 0);
    read_field(&fields, 1, &parameter->field, false);
    Tuple indices = tuple_open(&fields, 2, &indices_shape);
    parameter->semantic_indices = tuple_numbers(&indices, &parameter->semantic_index_count);
  }
  VECTOR_PUSH(reader->context, &reader->model->annotations.prototypes,
              (ModelPrototype){function, parameters, node.count});
}

static Tuple open_annotation_list(const Tuple *named, uint32_t index) {
  static const TupleShape shape = {"a list of annotations", "tag, subject or its annotation", 1, ANY_COUNT};
  Tuple list = tuple_open(named, index, &shape);
  if (list.count % 2 == 0)
    reader_fault(named->reader, "%s must be a tag and then pairs, but has %u operands", shape.name,
                 list.count);
  return list;
}

static void read_types(ModelReader *reader) {
  Tuple named = tuple_named(reader, STRING("dx.typeAnnotations"), 0, 2, false);
  for (uint32_t index = 0; index < named.count; index++) {
    Tuple list = open_annotation_list(&named, index);
    bool structs = tuple_u32(&list, 0) == TAG_STRUCT_ANNOTATIONS;
    reader->item = structs ? "struct" : "function";
    for (uint32_t at = 1; at < list.count && !reader->failed; at += 2) {
      reader->position = at / 2;
      (structs ? read_struct : read_prototype)(&list, at);
    }
    reader->item = nullptr;
  }
}

static void read_payload(const Tuple *list, uint32_t index) {
  static const TupleShape shape = {"a payload annotation", "field", 0, ANY_COUNT};
  static const TupleShape field_shape = {"a payload field's annotation", "tag, value", 0, ANY_COUNT};
  ModelReader *reader = list->reader;
  IrType type = read_struct_type(list, index);
  Tuple node = tuple_open(list, index + 1, &shape);
  if (node.count != ir_type(reader->module, type)->count)
    reader_fault(reader, "the payload annotation of %s must have one operand for each field, but has %u",
                 ir_type_text(reader->module, type), node.count);
  uint32_t *access = tuple_array(&node, sizeof *access);
  for (uint32_t field = 0; field < node.count; field++) {
    Tuple tags = tuple_open_tagged(&node, field, &field_shape, false);
    for (uint32_t at = 1; at < tags.count; at += 2) {
      if (tuple_tag(&tags, at - 1) != 0 || tuple_u32(&tags, at) & ~(uint32_t)PAYLOAD_ACCESS_MASK)
        reader_pass_over(reader, "%s must be tag 0 and a mask within 0x%x", field_shape.name,
                         PAYLOAD_ACCESS_MASK);
      else
        access[field] = tuple_u32(&tags, at);
    }
  }
  if (!reader->failed)
    VECTOR_PUSH(reader->context, &reader->model->annotations.payloads,
                (ModelPayload){type, access, node.count});
}

static void read_payloads(ModelReader *reader) {
  Model *model = reader->model;
  Tuple named = tuple_named(reader, STRING("dx.dxrPayloadAnnotations"), 0, ANY_COUNT, false);
  if (named.count && model->shader_model < VERSION(6, 6) && model->validator_version != VERSION(0, 0))
    reader_pass_over(reader, "payload annotations need shader model 6.6");
  for (uint32_t index = 0; index < named.count && !reader->failed; index++) {
    Tuple list = open_annotation_list(&named, index);
    if (tuple_u32(&list, 0) != TAG_STRUCT_ANNOTATIONS)
      tuple_mismatch(&list, 0, "0");
    read_payload(&list, 1);
    if (reader->failed)
      break;
    // DXC reads only the first struct of a list, so a fault in the others is no fault of the module.
    String passed_over = model->passed_over;
    for (uint32_t at = 3; at < list.count && !reader->failed; at += 2)
      read_payload(&list, at);
    model->passed_over = passed_over;
    reader->failed = !context_ok(reader->context);
  }
}

void model_read_annotations(ModelReader *reader) {
  ModelAnnotations *annotations = &reader->model->annotations;
  reader->lenient = true;
  read_types(reader);
  if (reader->failed)
    *annotations = (ModelAnnotations){};
  reader->failed = !context_ok(reader->context);
  read_payloads(reader);
  if (reader->failed)
    annotations->payloads.count = 0;
}
