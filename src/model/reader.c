#include "model/reader.h"

static String reader_place(const ModelReader *reader) {
  Arena *arena = &reader->context->arena;
  return reader->item ? arena_format(arena, "!%s, %s %u", reader->root, reader->item, reader->position)
                      : arena_format(arena, "!%s", reader->root);
}

static void pass_over(ModelReader *reader, const char *format, va_list arguments) {
  if (reader->model->passed_over.size)
    return;
  Arena *arena = &reader->context->arena;
  String text = arena_format_list(arena, format, arguments);
  reader->model->passed_over = arena_format(arena, "%s: %s", reader_place(reader).data, text.data);
}

void reader_pass_over(ModelReader *reader, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pass_over(reader, format, arguments);
  va_end(arguments);
}

void reader_fault(ModelReader *reader, const char *format, ...) {
  if (reader->failed)
    return;
  reader->failed = true;
  va_list arguments;
  va_start(arguments, format);
  if (reader->lenient)
    pass_over(reader, format, arguments);
  else
    context_fail_list(reader->context, DXK_MALFORMED, (Place){.name = reader_place(reader)}, format,
                      arguments);
  va_end(arguments);
}

static const char *describe(const IrModule *module, IrMetadata node) {
  switch (ir_metadata(module, node)->kind) {
  case IR_METADATA_NULL: return "null";
  case IR_METADATA_STRING: return "a string";
  case IR_METADATA_TUPLE: return "a tuple";
  case IR_METADATA_DEBUG: return "a debug node";
  default: break;
  }
  IrValue value = ir_md_as_value(module, node);
  return arena_format(&module->context->arena, "%s of type %s",
                      ir_is_undef(module, value) ? "undef" : "a constant",
                      ir_type_text(module, ir_constant(module, value)->type))
      .data;
}

static String operand_name(const TupleShape *shape, uint32_t index) {
  const char *name = shape->operands;
  if (strcmp(name, "tag, value") == 0)
    index %= 2;
  for (const char *comma; index && (comma = strchr(name, ',')); index--)
    name = comma + 2;
  return (String){name, strcspn(name, ",")};
}

void tuple_mismatch(const Tuple *tuple, uint32_t index, const char *expected) {
  if (tuple->reader->failed)
    return;
  String name = operand_name(tuple->shape, index);
  reader_fault(tuple->reader, "operand %u (%.*s) of %s must be %s, but is %s", index, SHOW(name),
               tuple->shape->name, expected,
               index < tuple->count ? describe(tuple->reader->module, tuple->items[index]) : "missing");
}

Tuple tuple_named(ModelReader *reader, String name, uint32_t least, uint32_t most, bool required) {
  static const TupleShape shape = {"the named metadata", "node", 0, ANY_COUNT};
  const IrNamedMetadata *named = ir_named_metadata(reader->module, name);
  reader->root = name.data;
  reader->item = nullptr;
  if (!named && required)
    reader_fault(reader, "the module lacks this named metadata, which every DXIL module has");
  if (named && (named->count < least || named->count > most))
    reader_fault(reader, "the named metadata must list %s %u node%s, but lists %u",
                 least == most ? "exactly" : (named->count < least ? "at least" : "at most"),
                 named->count < least ? least : most, most == 2 ? "s" : "", named->count);
  if (!named || reader->failed)
    return (Tuple){reader, &shape, nullptr, 0};
  return (Tuple){reader, &shape, named->operands, named->count};
}

COLD static void refuse_tuple(ModelReader *reader, IrMetadata id, const TupleShape *shape) {
  const IrMetadataNode *node = ir_metadata(reader->module, id);
  if (node->kind != IR_METADATA_TUPLE)
    reader_fault(reader, "%s must be a tuple (%s), but is %s", shape->name, shape->operands,
                 describe(reader->module, id));
  else
    reader_fault(reader, "%s must have %u operand%s (%s), but has %u", shape->name, shape->least,
                 shape->least == 1 ? "" : "s", shape->operands, node->count);
}

// Each way to open a tuple has its own copy, since passing a struct on just after making it stalls the
// processor.
static ALWAYS_INLINE Tuple open_tuple(const Tuple *parent, uint32_t index, const TupleShape *shape,
                                      bool optional, bool tagged) {
  ModelReader *reader = parent->reader;
  const IrMetadataNode *node = ir_metadata(reader->module, tuple_at(parent, index));
  if (optional && node->kind == IR_METADATA_NULL)
    return (Tuple){reader, shape, nullptr, 0};
  if (UNLIKELY(node->kind != IR_METADATA_TUPLE || node->count < shape->least || node->count > shape->most))
    refuse_tuple(reader, tuple_at(parent, index), shape);
  else if (!WITHIN_LIMIT(reader->context, METADATA_OPERANDS, reader->operands += node->count))
    reader->failed = true;
  else if (tagged && node->count % 2)
    reader_fault(reader, "%s must be pairs of a tag and a value, but has %u operands", shape->name,
                 node->count);
  return reader->failed ? (Tuple){reader, shape, nullptr, 0}
                        : (Tuple){reader, shape, node->operands, node->count};
}

Tuple tuple_open(const Tuple *parent, uint32_t index, const TupleShape *shape) {
  return open_tuple(parent, index, shape, false, false);
}

Tuple tuple_open_optional(const Tuple *parent, uint32_t index, const TupleShape *shape) {
  return open_tuple(parent, index, shape, true, false);
}

Tuple tuple_open_tagged(const Tuple *parent, uint32_t index, const TupleShape *shape, bool optional) {
  return open_tuple(parent, index, shape, optional, true);
}

String tuple_string(const Tuple *tuple, uint32_t index) {
  if (ir_metadata(tuple->reader->module, tuple_at(tuple, index))->kind != IR_METADATA_STRING)
    tuple_mismatch(tuple, index, "a string");
  return ir_md_as_string(tuple->reader->module, tuple_at(tuple, index));
}

IrValue tuple_constant(const Tuple *tuple, uint32_t index) {
  IrValue value = ir_md_as_value(tuple->reader->module, tuple_at(tuple, index));
  if (!value)
    tuple_mismatch(tuple, index, "a constant");
  return value;
}

uint32_t tuple_tag(const Tuple *tuple, uint32_t index) {
  uint32_t tag = tuple_u32(tuple, index);
  if (ir_metadata(tuple->reader->module, tuple_at(tuple, index + 1))->kind == IR_METADATA_NULL)
    reader_fault(tuple->reader, "tag %u of %s has no value", tag, tuple->shape->name);
  return tag;
}

void *tuple_array(Tuple *tuple, size_t item_size) {
  void *items =
      tuple->count ? arena_zeroed(&tuple->reader->context->arena, tuple->count, item_size) : nullptr;
  if (tuple->count && !items) {
    tuple->reader->failed = true;
    tuple->count = 0;
  }
  return items;
}

const uint32_t *tuple_numbers(const Tuple *tuple, uint32_t *count) {
  Tuple list = *tuple;
  uint32_t *numbers = tuple_array(&list, sizeof *numbers);
  for (uint32_t index = 0; index < list.count; index++)
    numbers[index] = tuple_u32(&list, index);
  *count = list.count;
  return numbers;
}

const void *tuple_data(const Tuple *tuple, IrType element, uint32_t *count) {
  ModelReader *reader = tuple->reader;
  const IrConstant *array = ir_constant(reader->module, tuple_constant(tuple, 0));
  const IrTypeInfo *type = ir_type(reader->module, array->type);
  bool fits = array->kind == IR_CONSTANT_AGGREGATE && type->kind == IR_TYPE_ARRAY && type->element == element;
  Tuple elements = {reader, tuple->shape, nullptr, fits ? array->operand_count : 0};
  if (!WITHIN_LIMIT(reader->context, METADATA_OPERANDS, reader->operands += elements.count))
    elements.count = 0;
  void *data = tuple_array(&elements, element == IR_I8 ? 1 : 4);
  for (uint32_t index = 0; fits && index < elements.count; index++) {
    uint64_t bits = 0;
    fits = ir_as_integer(reader->module, array->operands[index], &bits);
    if (element == IR_I8)
      ((uint8_t *)data)[index] = (uint8_t)bits;
    else
      ((uint32_t *)data)[index] = (uint32_t)bits;
  }
  if (!fits)
    tuple_mismatch(tuple, 0, element == IR_I8 ? "an array of i8 numbers" : "an array of i32 numbers");
  *count = elements.count;
  return data;
}

Bytes tuple_root_signature(const Tuple *parent, uint32_t index) {
  static const TupleShape shape = {"a root signature", "bytes", 1, 1};
  Tuple wrapper = tuple_open(parent, index, &shape);
  uint32_t size = 0;
  const uint8_t *data = tuple_data(&wrapper, IR_I8, &size);
  return (Bytes){data, size};
}
