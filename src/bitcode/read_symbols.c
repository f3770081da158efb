// The records that declare globals, functions and comdats, and the blocks that name and order values.
#include "bitcode/reader.h"

#include "ir/body.h"

enum { ADDRESS_SPACE_BITS = 24, CONVENTION_BITS = 10 };

// Modern records start with the name's place in the string table; this takes it off them.
static bool take_name(Reader *reader, String *name) {
  Stream *stream = &reader->stream;
  if (!reader->modern)
    return true;
  if (!stream_expect_at_least(stream, 2))
    return false;
  uint64_t offset = stream->operands[0], size = stream->operands[1];
  if (!bytes_hold(string_as_bytes(reader->string_table), offset, size))
    return stream_fail(
        stream, "expected a name inside the string table's %zu bytes, found %" PRIu64 " bytes at %" PRIu64,
        reader->string_table.size, size, offset);
  *name = (String){size ? reader->string_table.data + offset : nullptr, (size_t)size};
  stream->count -= 2;
  memmove(stream->operands, stream->operands + 2, stream->count * sizeof *stream->operands);
  return true;
}

static IrLinkage decode_linkage(uint32_t code) {
  switch (code) { // numbers that earlier LLVMs wrote
  case 1: return IR_WEAK_ANY;
  case 4: return IR_LINKONCE;
  case 10: return IR_WEAK_ODR;
  case 11: return IR_LINKONCE_ODR;
  case 13:
  case 14: return IR_PRIVATE;
  default: break;
  }
  for (unsigned linkage = 0; linkage < IR_LINKAGE_COUNT; linkage++)
    if (bitcode_linkage_codes[linkage] == code)
      return (IrLinkage)linkage;
  return IR_EXTERNAL;
}

// LLVM takes a number that it does not know for `fallback`.
static uint8_t known_or(uint64_t number, uint32_t last, uint8_t fallback) {
  return (uint32_t)number <= last ? (uint8_t)number : fallback;
}

// Whether `number` is 0 or counts one of a list's items from 1; fails if not.
static bool check_listed(Reader *reader, uint64_t number, uint32_t count, const char *what) {
  return number <= count ||
         stream_fail(&reader->stream, "expected one of the module's %" PRIu32 " %s, found number %" PRIu64,
                     count, what, number);
}

// Where a global's or a function's record has the fields that both have.
typedef struct SymbolFields {
  uint8_t linkage, alignment, section, visibility, unnamed_address, dll_storage, comdat;
} SymbolFields;

static bool read_symbol(Reader *reader, IrSymbol *symbol, SymbolFields fields) {
  const Stream *stream = &reader->stream;
  uint32_t linkage = (uint32_t)stream->operands[fields.linkage];
  uint64_t alignment = stream->operands[fields.alignment], section = stream->operands[fields.section];
  symbol->comdat = (uint32_t)stream_optional(stream, fields.comdat);
  if (!bitcode_check_alignment(reader, alignment) ||
      !check_listed(reader, section, reader->sections.count, "sections") ||
      !check_listed(reader, symbol->comdat, reader->module->comdats.count, "comdats"))
    return false;
  symbol->linkage = (uint8_t)decode_linkage(linkage);
  symbol->alignment = (uint8_t)alignment;
  if (section)
    symbol->section = reader->sections.items[section - 1];
  if (symbol->linkage != IR_INTERNAL && symbol->linkage != IR_PRIVATE)
    symbol->visibility = known_or(stream_optional(stream, fields.visibility), 2, 0);
  uint64_t unnamed = stream_optional(stream, fields.unnamed_address);
  symbol->unnamed_address = reader->modern ? unnamed == 1 : unnamed != 0; // 2 is local_unnamed_addr
  if (fields.dll_storage < stream->count)
    symbol->dll_storage = known_or(stream->operands[fields.dll_storage], 2, 0);
  else if (linkage == 5 || linkage == 6) // import and export were linkages once
    symbol->dll_storage = (uint8_t)(linkage - 4);
  return bitcode_add_value(reader, symbol->value, ir_constant(reader->module, symbol->value)->type);
}

bool bitcode_read_global(Reader *reader) {
  Stream *stream = &reader->stream;
  String name = {};
  if (!take_name(reader, &name) || !stream_expect_at_least(stream, 6))
    return false;
  IrType type = bitcode_type(reader, stream->operands[0]);
  uint64_t flags = stream->operands[1];
  uint32_t space = (uint32_t)(flags >> 2);
  if (!(flags & GLOBAL_STATES_TYPE)) {
    const IrTypeInfo *pointer = ir_type(reader->module, type);
    if (pointer->kind != IR_TYPE_POINTER || !pointer->element)
      return bitcode_fail_kind(reader, "a pointer as the type of a global's address", type);
    type = pointer->element;
    space = (uint32_t)pointer->count;
  }
  if (space >> ADDRESS_SPACE_BITS)
    return stream_fail(stream, "expected an address space of at most %d bits, found %" PRIu32,
                       ADDRESS_SPACE_BITS, space);
  IrGlobal *global = type ? ir_add_global(reader->module, name, type, space) : nullptr;
  if (!global)
    return false;
  global->is_constant = flags & GLOBAL_IS_CONSTANT;
  global->thread_local_mode = known_or(stream_optional(stream, 7), 4, 1);
  global->externally_initialized = stream_optional(stream, 9) != 0;
  uint32_t initializer = (uint32_t)stream->operands[2];
  if (initializer)
    VECTOR_PUSH(reader->context, &reader->initializers, (Initializer){global, initializer - 1});
  return read_symbol(reader, &global->symbol, (SymbolFields){3, 4, 5, 6, 8, 10, 11});
}

bool bitcode_read_function(Reader *reader) {
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  String name = {};
  if (!take_name(reader, &name) || !stream_expect_at_least(stream, 8))
    return false;
  IrType stated = bitcode_type(reader, stream->operands[0]);
  IrType type = ir_type_kind(module, stated) == IR_TYPE_POINTER ? ir_type(module, stated)->element : stated;
  if (ir_type_kind(module, type) != IR_TYPE_FUNCTION)
    return bitcode_fail_kind(reader, "a function type", stated);
  enum { PROLOGUE = 10, PREFIX = 13, PERSONALITY = 14 };
  for (uint32_t field = PROLOGUE; field <= PERSONALITY; field = field == PROLOGUE ? PREFIX : field + 1)
    if (stream_optional(stream, field))
      VECTOR_PUSH(reader->context, &reader->extras,
                  (FunctionExtra){(uint32_t)stream->operands[field] - 1,
                                  field == PERSONALITY && stream->operands[2]});
  uint64_t collector = stream_optional(stream, 8);
  if (!check_listed(reader, collector, reader->collectors.count, "garbage collectors"))
    return false;
  IrFunction *function = ir_add_function(module, name, type);
  if (!function)
    return false;
  function->convention = (uint32_t)low_bits(stream->operands[1], CONVENTION_BITS);
  function->attributes = bitcode_attribute_list(reader, stream->operands[4]);
  if (collector)
    function->collector = reader->collectors.items[collector - 1];
  if (!stream->operands[2])
    VECTOR_PUSH(reader->context, &reader->definitions, function);
  return read_symbol(reader, &function->symbol, (SymbolFields){3, 5, 6, 7, 9, 11, 12});
}

bool bitcode_read_comdat(Reader *reader) {
  Stream *stream = &reader->stream;
  IrComdat comdat = {};
  if (!take_name(reader, &comdat.name) || !stream_expect_at_least(stream, reader->modern ? 1 : 2))
    return false;
  if (!reader->modern) {
    comdat.name = stream_text(stream, 2);
    if (stream->operands[1] > comdat.name.size)
      return stream_fail(stream, "expected a name of %" PRIu64 " characters, found %zu", stream->operands[1],
                         comdat.name.size);
    comdat.name.size = (size_t)stream->operands[1];
  }
  comdat.selection = MAXIMUM(known_or(stream->operands[0], 5, 1), 1);
  return VECTOR_PUSH(reader->context, &reader->module->comdats, comdat);
}

static bool check_value(Reader *reader, uint32_t number) {
  return number < reader->values.count ||
         stream_fail(&reader->stream, "expected one of %" PRIu32 " values, found number %" PRIu32,
                     reader->values.count, number);
}

static bool check_block(Reader *reader, uint32_t number) {
  uint32_t count = reader->body ? reader->body->blocks.count : 0;
  return number < count ||
         stream_fail(&reader->stream, "expected one of %" PRIu32 " basic blocks, found number %" PRIu32,
                     count, number);
}

static void name_value(Reader *reader, IrValue value) {
  IrModule *module = reader->module;
  IrGlobal *global = ir_as_global(module, value);
  IrFunction *function = ir_as_function(module, value);
  if (global || function)
    ir_rename_symbol(module, global ? &global->symbol : &function->symbol, stream_text(&reader->stream, 1));
  else if (ir_is_local(value) && reader->body && !(reader->options & BITCODE_SKIP_LOCAL_NAMES))
    ir_set_name(reader->context, reader->body, value, stream_text(&reader->stream, 1));
}

bool bitcode_read_names(Reader *reader) {
  Stream *stream = &reader->stream;
  while (stream_next_record(stream)) {
    if ((stream->code != NAMES_VALUE && stream->code != NAMES_BLOCK) || !stream_expect_at_least(stream, 1))
      continue;
    uint32_t number = (uint32_t)stream->operands[0];
    if (stream->code == NAMES_VALUE) {
      if (check_value(reader, number))
        name_value(reader, reader->values.items[number].value);
    } else if (check_block(reader, number) && !(reader->options & BITCODE_SKIP_LOCAL_NAMES)) {
      ir_set_block_name(reader->context, reader->body, number, stream_text(stream, 1));
    }
  }
  return context_ok(reader->context);
}

// Only the order of a block's uses shows anywhere: in a listing's "preds" comment.
bool bitcode_read_use_lists(Reader *reader) {
  Stream *stream = &reader->stream;
  while (stream_next_record(stream)) {
    if ((stream->code != USES_VALUE && stream->code != USES_BLOCK) || !stream_expect_at_least(stream, 3))
      continue;
    uint32_t count = stream->count - 1, number = (uint32_t)stream->operands[count];
    if (stream->code == USES_VALUE) {
      check_value(reader, number);
      continue;
    }
    uint32_t *positions = arena_allocate(&reader->context->arena, count, sizeof *positions);
    if (!positions || !check_block(reader, number))
      return false;
    for (uint32_t index = 0; index < count; index++)
      positions[index] = (uint32_t)stream->operands[index];
    if (!reader->modern)
      VECTOR_PUSH(reader->context, &reader->body->use_orders, (IrUseOrder){number, count, positions});
  }
  return context_ok(reader->context);
}
