// The type table.
#include "bitcode/runs.h"

enum { WIDEST_INTEGER = (1 << 23) - 1, ADDRESS_SPACE_BITS = 24 };

typedef struct TypeTable {
  Reader *reader;
  uint32_t defined;
  String name;      // for the next identified struct or target type
  Buffer joined;    // holds the name if it came in pieces
  IdVector heights; // by number: how deep a type nests, up to identified structs
  uint32_t height;  // of the tallest part of the record being read
} TypeTable;

IrType bitcode_fail_type(Reader *reader, uint64_t number) {
  stream_fail(&reader->stream, "expected one of the module's %" PRIu32 " types, found number %" PRIu64,
              reader->types.count, number);
  return 0;
}

// A type that is used before its record can only be an identified struct.
static IrType part(TypeTable *table, uint64_t operand) {
  Reader *reader = table->reader;
  uint32_t number = (uint32_t)operand;
  if (number >= table->heights.count)
    return bitcode_fail_type(reader, operand);
  if (!reader->types.items[number])
    reader->types.items[number] = ir_identified_struct(reader->module, (String){});
  table->height = MAXIMUM(table->height, table->heights.items[number]);
  return reader->types.items[number];
}

// Leaves the types of the operands from `first` on in the reader's scratch list.
static bool read_parts(TypeTable *table, uint32_t first) {
  Reader *reader = table->reader;
  const Stream *stream = &reader->stream;
  reader->scratch.count = 0;
  if (!VECTOR_RESERVE(reader->context, &reader->scratch, stream->count))
    return false;
  IrType *parts = reader->scratch.items;
  const uint32_t *types = reader->types.items, *heights = table->heights.items;
  uint32_t count = stream->count - first, defined = table->defined, height = 0;
  for (uint32_t index = 0; index < count; index++) {
    uint64_t number = stream->operands[first + index];
    if (LIKELY(number < defined))
      height = MAXIMUM(height, heights[number]);
    parts[index] = LIKELY(number < defined) ? types[number] : part(table, number);
  }
  reader->scratch.count = count;
  table->height = MAXIMUM(table->height, height);
  return context_ok(reader->context);
}

static IrType read_pointer(TypeTable *table) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  if (!stream_expect_at_least(stream, 1))
    return 0;
  IrType pointee = part(table, stream->operands[0]);
  if (pointee <= IR_METADATA)
    return bitcode_fail_kind(reader, "a type that can be pointed to", pointee);
  uint64_t space = stream->count == 2 ? low_bits(stream->operands[1], ADDRESS_SPACE_BITS) : 0;
  return ir_pointer_to(reader->module, pointee, (uint32_t)space);
}

static IrType read_sequence(TypeTable *table) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  if (!stream_expect_at_least(stream, 2))
    return 0;
  IrType element = part(table, stream->operands[1]);
  uint64_t count = stream->operands[0];
  if (element <= IR_METADATA || ir_type_kind(reader->module, element) == IR_TYPE_FUNCTION)
    return bitcode_fail_kind(reader, "a type that elements can have", element);
  if (stream->code == TYPES_ARRAY)
    return ir_array_type(reader->module, element, count);
  if (!(uint32_t)count)
    return stream_fail(stream, "expected a vector with elements, found none");
  if (reader->modern && stream_optional(stream, 2))
    return stream_unsupported(stream, "DXIL has no scalable vectors");
  return ir_vector_type(reader->module, element, (uint32_t)count);
}

static IrType read_function_type(TypeTable *table, uint32_t result_operand) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  if (!stream_expect_at_least(stream, result_operand + 1) || !read_parts(table, result_operand))
    return 0;
  const IrType *types = reader->scratch.items;
  for (uint32_t index = 1; index < reader->scratch.count; index++)
    if (types[index] == IR_VOID || ir_type_kind(reader->module, types[index]) == IR_TYPE_FUNCTION)
      return bitcode_fail_kind(reader, "a type that a parameter can have", types[index]);
  return ir_function_type(reader->module, types[0], types + 1, reader->scratch.count - 1,
                          stream->operands[0] != 0);
}

static bool has_body(const IrTypeInfo *info, const IdVector *members, bool packed) {
  return info->packed == packed && info->count == members->count &&
         (!members->count || !memcmp(info->members, members->items, members->count * sizeof(IrType)));
}

static IrType read_identified_struct(TypeTable *table) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  bool opaque = stream->code == TYPES_OPAQUE;
  IrType type = reader->types.items[table->defined];
  reader->types.items[table->defined] = 0;
  if (!stream_expect(stream, 1, opaque ? 1 : UINT32_MAX) || !read_parts(table, 1))
    return 0;
  if (reader->types.items[table->defined])
    return stream_fail(stream,
                       "expected a struct whose members are other types, found one that holds itself");
  String name = table->name;
  if (type)
    ir_name_struct(module, type, name);
  else
    type = ir_identified_struct(module, name);
  table->name = (String){};
  table->height = 0;
  if (opaque)
    return type;
  bool packed = stream->operands[0] != 0;
  ir_define_struct(module, type, reader->scratch.items, reader->scratch.count, packed);
  if (ir_type(module, type)->name.size == name.size)
    return type;
  // DXC takes a struct that repeats the name and body of another for that one.
  IrType namesake = ir_find_struct(module, name);
  return namesake && has_body(ir_type(module, namesake), &reader->scratch, packed) ? namesake : type;
}

static IrType read_target_type(TypeTable *table) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  if (!stream_expect(stream, 1, UINT16_MAX))
    return 0;
  uint64_t type_count = stream->operands[0];
  if (type_count >= stream->count)
    return stream_fail(stream, "expected %" PRIu64 " type parameters, found fewer", type_count);
  reader->scratch.count = 0;
  for (uint32_t index = 1; index < stream->count; index++) {
    uint64_t operand = stream->operands[index];
    uint32_t parameter = index <= type_count ? part(table, operand) : (uint32_t)operand;
    if (!VECTOR_PUSH(reader->context, &reader->scratch, parameter))
      return 0;
  }
  String name = table->name;
  table->name = (String){};
  return ir_target_type(reader->module, name, reader->scratch.items, (uint32_t)type_count,
                        (uint16_t)(stream->count - 1 - type_count));
}

static IrType read_type(TypeTable *table) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  uint64_t first = stream_optional(stream, 0);
  switch (reader->modern || stream->code < TYPES_TOKEN ? stream->code : 0) {
  case TYPES_VOID: return IR_VOID;
  case TYPES_LABEL: return IR_LABEL;
  case TYPES_METADATA: return IR_METADATA;
  case TYPES_HALF: return IR_HALF;
  case TYPES_FLOAT: return IR_FLOAT;
  case TYPES_DOUBLE: return IR_DOUBLE;
  case TYPES_INTEGER:
    if (first < 1 || first > WIDEST_INTEGER)
      return stream_fail(stream, "expected an integer of 1 to %d bits, found %" PRIu64, WIDEST_INTEGER,
                         first);
    return ir_integer_type(module, (uint32_t)first);
  case TYPES_POINTER: return read_pointer(table);
  case TYPES_OPAQUE_POINTER: return ir_pointer_type(module, 0, (uint32_t)low_bits(first, ADDRESS_SPACE_BITS));
  case TYPES_ARRAY:
  case TYPES_VECTOR: return read_sequence(table);
  case TYPES_FUNCTION: return read_function_type(table, 1);
  case TYPES_OLD_FUNCTION: return read_function_type(table, 2);
  case TYPES_STRUCT:
    if (!stream_expect_at_least(stream, 1) || !read_parts(table, 1))
      return 0;
    return ir_struct_type(module, reader->scratch.items, reader->scratch.count, first != 0);
  case TYPES_NAMED_STRUCT:
  case TYPES_OPAQUE: return read_identified_struct(table);
  case TYPES_TARGET: return read_target_type(table);
  case 0: break;
  default:
    if (bitcode_foreign_type_name(stream->code))
      return ir_foreign_type(module, string_from(bitcode_foreign_type_name(stream->code)));
  }
  return stream_fail(stream, "expected a type, found an unknown record");
}

static bool read_count(TypeTable *table) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  if (!stream_expect_at_least(stream, 1))
    return false;
  uint64_t count = stream->operands[0];
  if (count < reader->types.count || count > reader->types.count + stream_bits_left(stream) / 2)
    return stream_fail(stream, "expected a number of types that the block can hold, found %" PRIu64, count);
  return VECTOR_RESIZE(reader->context, &reader->types, count) &&
         VECTOR_RESIZE(reader->context, &table->heights, count) &&
         IR_TABLE_RESERVE(reader->module, types, count) &&
         table_reserve(reader->context, &reader->module->type_table, (uint32_t)count);
}

// As in LLVM, names that follow each other add up.
static void read_name(TypeTable *table) {
  Context *context = table->reader->context;
  String name = stream_text(&table->reader->stream, 0);
  if (!table->name.size) {
    table->name = name;
    return;
  }
  if (table->joined.data != (const uint8_t *)table->name.data) {
    table->joined = (Buffer){.context = context};
    buffer_string(&table->joined, table->name);
  }
  buffer_string(&table->joined, name);
  table->name = buffer_as_string(&table->joined);
}

static bool define_type(TypeTable *table) {
  Reader *reader = table->reader;
  Stream *stream = &reader->stream;
  if (table->defined >= table->heights.count)
    return stream_fail(stream, "expected %" PRIu32 " types, found more", reader->types.count);
  table->height = 0;
  IrType type = read_type(table);
  if (!type || !WITHIN_LIMIT(reader->context, NESTING, table->height))
    return false;
  if (reader->types.items[table->defined])
    return bitcode_fail_kind(reader, "a named struct, as the type was used before its record", type);
  table->heights.items[table->defined] = table->height + 1;
  reader->types.items[table->defined++] = type;
  return true;
}

bool bitcode_read_types(Reader *reader) {
  Stream *stream = &reader->stream;
  if (reader->types.count)
    return stream_fail(stream, "expected one type table, found a second");
  TypeTable table = {.reader = reader};
  unsigned type_width = 0;
  while ((type_width && context_ok(reader->context) && bitcode_take_type_list(stream, type_width)) ||
         stream_next_record(stream)) {
    if (stream->code == TYPES_COUNT)
      type_width = read_count(&table) ? bitcode_match_style(reader, STYLE_TYPES) : 0;
    else if (stream->code == TYPES_STRUCT_NAME)
      read_name(&table);
    else if (define_type(&table) && type_width)
      table.defined = bitcode_run_pointers(reader, type_width, table.defined, table.heights.items);
  }
  VECTOR_FREE(reader->context, &table.heights);
  if (table.defined != reader->types.count)
    return stream_fail(stream, "expected %" PRIu32 " types in the type block, found %" PRIu32,
                       reader->types.count, table.defined);
  return context_ok(reader->context);
}
