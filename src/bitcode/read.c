// The outer layers of a bitcode file: its wrapper, its top-level blocks and the module block.
#include "bitcode/reader.h"

#include "ir/builder.h"
#include "ir/debug_links.h"
#include "ir/layout.h"

enum { WRAPPER_OFFSET = 8, WRAPPER_SIZE = 12, WRAPPER_HEADER = 20 };

static bool starts_with(Bytes bytes, uint32_t magic) {
  return bytes.size >= 4 && load_u32(bytes.data) == magic;
}

bool bitcode_has_magic(Bytes bytes) {
  return starts_with(bytes, BITCODE_MAGIC) || starts_with(bytes, BITCODE_WRAPPER_MAGIC);
}

bool bitcode_fail_mismatch(Reader *reader, const char *what, IrType expected, IrType found) {
  return stream_fail(&reader->stream, "expected %s of type %s, found %s", what,
                     ir_type_text(reader->module, expected), ir_type_text(reader->module, found));
}

bool bitcode_fail_kind(Reader *reader, const char *expected, IrType found) {
  return stream_fail(&reader->stream, "expected %s, found %s", expected, ir_type_text(reader->module, found));
}

static bool read_version(Reader *reader) {
  Stream *stream = &reader->stream;
  if (!stream_expect_at_least(stream, 1))
    return false;
  uint32_t version = (uint32_t)stream->operands[0];
  reader->relative = version != 0;
  if (reader->modern ? version == 2 : version <= 1)
    return true;
  return stream_fail(stream, "expected module version %s, found %" PRIu32, reader->modern ? "2" : "0 or 1",
                     version);
}

static bool read_data_layout(Reader *reader) {
  String layout = stream_text(&reader->stream, 0), item;
  reader->module->data_layout = layout;
  return !reader->stream.strict || ir_layout_parses(layout, &item) ||
         stream_fail(&reader->stream, "expected a data layout, found \"%.*s\", which goes wrong at \"%.*s\"",
                     SHOW(layout), SHOW(item));
}

static bool read_module_record(Reader *reader) {
  Stream *stream = &reader->stream;
  IrModule *module = reader->module;
  String *text = nullptr;
  if (!reader->modern && stream->code > MODULE_COMDAT)
    return true;
  switch (stream->code) {
  case MODULE_VERSION: return read_version(reader);
  case MODULE_GLOBAL: return bitcode_read_global(reader);
  case MODULE_FUNCTION: return bitcode_read_function(reader);
  case MODULE_COMDAT: return bitcode_read_comdat(reader);
  case MODULE_SECTION_NAME: return VECTOR_PUSH(reader->context, &reader->sections, stream_text(stream, 0));
  case MODULE_COLLECTOR_NAME:
    return VECTOR_PUSH(reader->context, &reader->collectors, stream_text(stream, 0));
  case MODULE_OLD_ALIAS:
  case MODULE_ALIAS:
  case MODULE_IFUNC: return stream_unsupported(stream, "DXIL has no aliases");
  case MODULE_PURGE_VALUES: return stream_unsupported(stream, "no LLVM that wrote DXIL purges values");
  case MODULE_TRIPLE: text = &module->triple; break;
  case MODULE_DATA_LAYOUT: return read_data_layout(reader);
  case MODULE_ASSEMBLY: text = &module->assembly; break;
  case MODULE_SOURCE_NAME: text = &module->source_name; break;
  default: return true;
  }
  *text = stream_text(stream, 0);
  return true;
}

static bool skip_body(Reader *reader, IrFunction *function) {
  IrBuilder builder;
  if (!stream_skip(&reader->stream) || !ir_builder_begin(&builder, reader->module, function))
    return false;
  ir_place_label(&builder, ir_new_label(&builder));
  ir_emit(&builder, (IrInstruction){.opcode = IR_UNREACHABLE, .type = IR_VOID}, nullptr, 0);
  return ir_builder_finish(&builder);
}

static bool read_next_body(Reader *reader) {
  if (reader->bodies_read == reader->definitions.count)
    return stream_fail(&reader->stream, "expected %" PRIu32 " function bodies, found more",
                       reader->definitions.count);
  IrFunction *function = reader->definitions.items[reader->bodies_read++];
  if (!stream_spend(&reader->stream, ir_type(reader->module, function->symbol.type)->count))
    return false;
  if (reader->options & BITCODE_SKIP_BODIES)
    return skip_body(reader, function);
  return stream_enter(&reader->stream) && bitcode_read_body(reader, function);
}

static bool read_module_block(Reader *reader) {
  Stream *stream = &reader->stream;
  if (reader->options & BITCODE_SKIP_LINKAGE &&
      (stream->block == BLOCK_GROUPS || stream->block == BLOCK_ATTRIBUTES || stream->block == BLOCK_NAMES))
    return stream_skip(stream);
  switch (stream->block) {
  case BLOCK_INFO: return stream_read_information(stream);
  case BLOCK_CODE: return read_next_body(reader);
  case BLOCK_GROUPS: return stream_enter(stream) && bitcode_read_attribute_groups(reader);
  case BLOCK_ATTRIBUTES: return stream_enter(stream) && bitcode_read_attribute_lists(reader);
  case BLOCK_TYPES: return stream_enter(stream) && bitcode_read_types(reader);
  case BLOCK_CONSTANTS: return stream_enter(stream) && bitcode_read_constants(reader);
  case BLOCK_METADATA: return stream_enter(stream) && bitcode_read_metadata(reader);
  case BLOCK_NAMES: return stream_enter(stream) && bitcode_read_names(reader);
  case BLOCK_USES: return stream_enter(stream) && bitcode_read_use_lists(reader);
  case BLOCK_KINDS:
    return reader->modern ? stream_enter(stream) && bitcode_read_metadata(reader)
                          : stream_skip_unknown(stream);
  default: return stream_skip_unknown(stream);
  }
}

// LLVM forgets an extra whose value does not exist. DXC's validator objects to another only as a use of an op
// or a resource, or on a declaration, but any other work would lose it.
static bool check_extra(Reader *reader, FunctionExtra extra) {
  if (extra.number >= reader->values.count)
    return true;
  IrValue value = reader->values.items[extra.number].value;
  const IrFunction *function = ir_as_function(reader->module, value);
  const IrGlobal *global = ir_as_global(reader->module, value);
  bool is_external = function ? !ir_has_body(function) : global && !global->initializer;
  if (reader->options & BITCODE_VALIDATING && !extra.is_misplaced && !is_external)
    return true;
  return stream_fail(
      &reader->stream,
      "expected functions as DXIL has them, found one with prologue data, prefix data or a personality");
}

static bool finish_module(Reader *reader) {
  Stream *stream = &reader->stream;
  for (uint32_t index = 0; index < reader->initializers.count; index++) {
    Initializer initializer = reader->initializers.items[index];
    if (initializer.number >= reader->values.count)
      return stream_fail(stream,
                         "expected the initializer of @%.*s among the module's %" PRIu32
                         " values, found number %" PRIu32,
                         SHOW(initializer.global->symbol.name), reader->values.count, initializer.number);
    initializer.global->initializer = reader->values.items[initializer.number].value;
  }
  for (uint32_t index = 0; index < reader->extras.count; index++)
    if (!check_extra(reader, reader->extras.items[index]))
      return false;
  if (reader->bodies_read < reader->definitions.count)
    return stream_fail(stream, "expected the body of @%.*s, found the end of the module",
                       SHOW(reader->definitions.items[reader->bodies_read]->symbol.name));
  if (stream->strict && stream_bits_left(stream))
    return stream_fail(stream, "expected the bitcode to end with the module, found %" PRIu64 " more bytes",
                       stream_bits_left(stream) / 8);
  if (reader->modern)
    ir_link_debug_nodes(reader->module, &reader->node_copies, &reader->unit_members);
  return reader->modern || bitcode_upgrade(reader);
}

static bool read_module(Reader *reader) {
  Stream *stream = &reader->stream;
  reader->module = ir_module_create(reader->context, reader->modern ? IR_DIALECT_MODERN : IR_DIALECT_DXIL);
  if (!reader->module || !stream_enter(stream))
    return false;
  for (Entry entry; (entry = stream_next(stream)) != AT_END;)
    if (!(entry == AT_BLOCK ? read_module_block(reader) : read_module_record(reader)))
      return false;
  return context_ok(reader->context) && finish_module(reader);
}

static bool next_top_block(Stream *stream, const char *wanted) {
  if (!stream_bits_left(stream)) {
    stream->start = stream->position;
    return stream_fail(stream, "expected %s, found the end of the bitcode", wanted);
  }
  return stream_next(stream) == AT_BLOCK || stream_fail(stream, "expected %s, found a record", wanted);
}

// Leaves the block's last record with this code as `*text`.
static bool read_text_block(Stream *stream, uint32_t code, String *text) {
  if (!stream_enter(stream))
    return false;
  while (stream_next_record(stream))
    if (stream->code == code)
      *text = stream_text(stream, 0);
  return context_ok(stream->context);
}

// Modern symbols keep their names in a table that follows the module.
static bool find_string_table(Reader *reader) {
  Stream *stream = &reader->stream;
  uint64_t resume = stream->position;
  while (next_top_block(stream, "a string table") && stream->block != BLOCK_STRINGS)
    stream_skip(stream);
  if (!context_ok(reader->context) || !read_text_block(stream, STRINGS_TABLE, &reader->string_table))
    return false;
  stream->position = resume;
  return true;
}

static bool read_identification(Reader *reader) {
  Stream *stream = &reader->stream;
  String producer = STRING("an unnamed LLVM");
  if (!read_text_block(stream, IDENTIFICATION_PRODUCER, &producer))
    return false;
  if (!(reader->options & BITCODE_ALLOW_MODERN))
    return stream_fail(stream, "expected DXIL, which is the bitcode of LLVM 3.7, found that of %.*s",
                       SHOW(producer));
  if (!string_starts_with(producer, STRING("LLVM21.")) && !string_starts_with(producer, STRING("LLVM22.")))
    return stream_unsupported(stream, "expected the bitcode of LLVM 21 or 22, or DXIL, found that of %.*s",
                              SHOW(producer));
  reader->modern = true;
  stream->strict = false;
  return find_string_table(reader);
}

static bool read_file(Reader *reader) {
  Stream *stream = &reader->stream;
  while (next_top_block(stream, "a module")) {
    if (stream->block == BLOCK_MODULE)
      return read_module(reader);
    if (!(stream->block == BLOCK_IDENTIFICATION && !reader->modern ? read_identification(reader)
                                                                   : stream_skip_unknown(stream)))
      return false;
  }
  return false;
}

static bool read_envelope(Reader *reader) {
  Stream *stream = &reader->stream;
  Bytes bytes = stream->bytes;
  if (!WITHIN_LIMIT(reader->context, INPUT_SIZE, bytes.size))
    return false;
  if (starts_with(bytes, BITCODE_WRAPPER_MAGIC) &&
      reader->options & (BITCODE_TOLERANT | BITCODE_ALLOW_MODERN)) {
    if (bytes.size < WRAPPER_HEADER ||
        !bytes_hold(bytes, load_u32(bytes.data + WRAPPER_OFFSET), load_u32(bytes.data + WRAPPER_SIZE)))
      return stream_fail(stream, "expected the wrapper to point inside its %zu bytes", bytes.size);
    stream_begin(stream, (Bytes){bytes.data + load_u32(bytes.data + WRAPPER_OFFSET),
                                 load_u32(bytes.data + WRAPPER_SIZE)});
  }
  if (!starts_with(stream->bytes, BITCODE_MAGIC)) {
    uint32_t found = (uint32_t)stream_peek(stream->bytes, 0);
    return stream_fail(stream, "expected bitcode, which starts with 42 43 C0 DE, found %02X %02X %02X %02X",
                       (uint8_t)found, (uint8_t)(found >> 8), (uint8_t)(found >> 16), (uint8_t)(found >> 24));
  }
  return stream->bytes.size % 4 == 0 ||
         stream_fail(stream, "expected a multiple of 4 bytes of bitcode, found %zu", stream->bytes.size);
}

static void release(Reader *reader) {
  Context *context = reader->context;
  void *blocks[] = {reader->types.items,           reader->values.items,           reader->metadata.items,
                    reader->attribute_lists.items, reader->sections.items,         reader->collectors.items,
                    reader->groups.items,          reader->initializers.items,     reader->definitions.items,
                    reader->pending.items,         reader->pending_operands.items, reader->scratch.items,
                    reader->forward_uses.items,    reader->extras.items,           reader->node_copies.items,
                    reader->unit_members.items};
  for (size_t index = 0; index < COUNT_OF(blocks); index++)
    memory_free(context, blocks[index]);
  number_map_free(context, &reader->group_numbers);
  number_map_free(context, &reader->high_kinds);
  table_free(context, &reader->locations);
  stream_end(&reader->stream);
}

IrModule *bitcode_read(Context *context, Bytes bytes, const char *part, unsigned options) {
  Reader reader = {.stream = {.context = context, .part = part, .strict = !(options & BITCODE_TOLERANT)},
                   .context = context,
                   .options = options};
  stream_begin(&reader.stream, bytes);
  bool read = read_envelope(&reader) && read_file(&reader);
  release(&reader);
  return read && context_ok(context) ? reader.module : nullptr;
}
