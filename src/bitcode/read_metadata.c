// Metadata blocks and attachments.
//
// A block's nodes take consecutive ids, so a reference to a later node needs no fixing afterwards. Bitcode
// holds each node once, which saves interning them.
#include "bitcode/runs.h"

#include "ir/body.h"

// For reserving room ahead. A large block is mostly the text of sources.
enum { BITS_PER_NODE = 48, MOST_EXPECTED_NODES = 1024 };

static COLD IrMetadata fail_number(Reader *reader, uint64_t number) {
  return stream_fail(&reader->stream, "expected one of %" PRIu32 " metadata entries, found number %" PRIu64,
                     reader->metadata.count, number);
}

// Not to be called inside a metadata block, whose ids must stay consecutive.
static COLD IrMetadata unresolved(Reader *reader, uint32_t number) {
  if (!(reader->options & BITCODE_VALIDATING) || reader->stream.scope.block == BLOCK_METADATA)
    return fail_number(reader, number);
  // LLVM makes room for all numbers up to it, so whether it could load the module depends on the machine.
  if (!WITHIN_LIMIT(reader->context, TABLE_SIZE, number))
    return 0;
  if (!reader->unresolved)
    reader->unresolved = ir_md_reserve(reader->module, 1);
  return reader->unresolved;
}

IrMetadata bitcode_earlier_metadata(Reader *reader, uint32_t number) {
  if (number >= reader->metadata.count)
    return unresolved(reader, number);
  MetadataEntry entry = reader->metadata.items[number];
  if (entry.local_type)
    return stream_fail(&reader->stream, "expected metadata of the module, found a value of the function");
  return entry.id;
}

static bool check_node(Reader *reader, IrMetadata node) {
  IrMetadataKind kind = ir_metadata(reader->module, node)->kind;
  return kind >= IR_METADATA_TUPLE || node == reader->unresolved ||
         stream_fail(&reader->stream, "expected a metadata node, found a %s",
                     kind == IR_METADATA_STRING ? "string" : "value");
}

IrMetadata bitcode_node(Reader *reader, uint32_t number) {
  IrMetadata node = bitcode_earlier_metadata(reader, number);
  return node && check_node(reader, node) ? node : 0;
}

// Gives the new node for its content to be filled in, or NULL.
static ALWAYS_INLINE IrMetadataNode *add_node(Reader *reader, IrMetadataKind kind, uint32_t count) {
  IrModule *module = reader->module;
  if (!IR_TABLE_RESERVE(module, metadata, 1) ||
      !VECTOR_PUSH(reader->context, &reader->metadata, (MetadataEntry){module->metadata.count, 0}))
    return nullptr;
  IrMetadataNode *node = &module->metadata.items[module->metadata.count++];
  memset(node, 0, sizeof *node);
  node->kind = (uint8_t)kind;
  node->count = count;
  return node;
}

static bool add_string(Reader *reader, String text) {
  IrMetadataNode *node = add_node(reader, IR_METADATA_STRING, (uint32_t)text.size);
  if (node)
    node->text = text.data;
  return node != nullptr;
}

// Modern bitcode has one blob: the lengths as a bitstream, and from `offset` on the characters.
static bool read_strings(Reader *reader) {
  Stream *stream = &reader->stream;
  if (!stream_expect(stream, 2, 2))
    return false;
  uint64_t count = stream->operands[0], offset = stream->operands[1], position = 0;
  if (!stream->text.data || offset > stream->text.size || count > offset * 8 / 6)
    return stream_fail(stream, "expected the lengths of %" PRIu64 " strings, found too short a blob", count);
  Bytes lengths = {(const uint8_t *)stream->text.data, (size_t)offset};
  String rest = string_skip(stream->text, (size_t)offset);
  for (; count; count--) {
    uint64_t size = stream_vbr(lengths, &position, 6, 64);
    if (size > rest.size)
      return stream_fail(stream, "expected a string of %" PRIu64 " bytes, found %zu", size, rest.size);
    if (!add_string(reader, (String){size ? rest.data : "", (size_t)size}))
      return false;
    rest = string_skip(rest, (size_t)size);
  }
  return true;
}

static bool read_value(Reader *reader) {
  Stream *stream = &reader->stream;
  if (!stream_expect(stream, 2, 2))
    return false;
  IrType type = bitcode_type(reader, stream->operands[0]);
  uint32_t number = (uint32_t)stream->operands[1];
  if (type <= IR_VOID || type == IR_METADATA)
    return bitcode_fail_kind(reader, "the type of a value", type);
  TypedValue value = number < reader->values.count ? reader->values.items[number] : (TypedValue){0, type};
  if (value.type != type)
    return bitcode_fail_mismatch(reader, "a value", type, value.type);
  bool is_constant = ir_is_constant(value.value);
  if (!is_constant && !reader->body)
    return stream_fail(stream, "expected one of the module's %" PRIu32 " values, found number %" PRIu32,
                       reader->values.count, number);
  // A local takes an id too, which keeps them consecutive.
  IrMetadataNode *node = add_node(reader, is_constant ? IR_METADATA_VALUE : IR_METADATA_NULL, 0);
  if (node && is_constant)
    node->value = value.value;
  else if (node)
    reader->metadata.items[reader->metadata.count - 1] = (MetadataEntry){number, type};
  return node != nullptr;
}

static bool read_tuple(MetadataBlock *block) {
  Reader *reader = block->reader;
  const Stream *stream = &reader->stream;
  uint32_t count = stream->count;
  IrMetadata *operands = arena_allocate(&reader->context->arena, count, sizeof *operands);
  IrMetadataNode *node = operands ? add_node(reader, IR_METADATA_TUPLE, count) : nullptr;
  if (!node)
    return false;
  node->distinct = stream->code == METADATA_DISTINCT_TUPLE;
  node->operands = operands;
  for (uint32_t index = 0; index < count; index++)
    operands[index] = bitcode_reference(block, stream->operands[index]);
  return true;
}

static bool read_debug_node(MetadataBlock *block) {
  Reader *reader = block->reader;
  IrMetadataNode read;
  if (!(reader->modern ? bitcode_read_modern_debug_node(block, &read)
                       : bitcode_read_debug_node(block, &read)))
    return false;
  IrMetadataNode *node = add_node(reader, IR_METADATA_DEBUG, 0);
  if (node)
    *node = read;
  block->has_debug_nodes = true;
  return node != nullptr;
}

// A name that comes twice gathers the operands of both records.
static bool read_named(MetadataBlock *block) {
  Reader *reader = block->reader;
  Stream *stream = &reader->stream;
  String name = stream_text(stream, 0);
  if (stream_next(stream) != AT_RECORD || stream->code != METADATA_NAMED_TUPLE)
    return stream_fail(stream, "expected the operands of !%.*s after its name", SHOW(name));
  const IrNamedMetadata *earlier = ir_named_metadata(reader->module, name);
  uint32_t kept = earlier ? earlier->count : 0;
  IdVector *operands = &reader->scratch;
  if (!stream_spend(stream, kept) ||
      !VECTOR_RESIZE(reader->context, operands, (uint64_t)kept + stream->count))
    return false;
  for (uint32_t index = 0; index < kept; index++)
    operands->items[index] = earlier->operands[index];
  for (uint32_t index = 0; index < stream->count; index++) {
    uint32_t number = (uint32_t)stream->operands[index];
    bool is_defined = number < reader->metadata.count || number == UINT32_MAX;
    block->names_ahead |= !is_defined;
    operands->items[kept + index] =
        is_defined ? bitcode_node(reader, number) : bitcode_reference(block, number + 1);
  }
  ir_set_named_metadata(reader->module, name, operands->items, operands->count);
  return true;
}

static bool read_kind(Reader *reader) {
  Stream *stream = &reader->stream;
  if (!stream_expect_at_least(stream, stream->text.data && stream->text.size ? 1 : 2))
    return false;
  uint32_t number = (uint32_t)stream->operands[0];
  if (number == UINT32_MAX) // with which LLVM marks its table's free entries
    return stream_fail(stream, "expected an attachment kind, found the reserved number %" PRIu32, number);
  uint32_t *slot = number < COUNT_OF(reader->low_kinds)
                       ? &reader->low_kinds[number]
                       : number_map_slot(reader->context, &reader->high_kinds, number);
  if (!slot || *slot)
    return stream_fail(stream, "expected a new attachment kind, found number %" PRIu32 " again", number);
  *slot = ir_metadata_kind(reader->module, stream_text(stream, 1)) + 1;
  return true;
}

static bool read_record(MetadataBlock *block) {
  Reader *reader = block->reader;
  Stream *stream = &reader->stream;
  switch (stream->code) {
  case METADATA_STRING: return add_string(reader, stream_text(stream, 0));
  case METADATA_VALUE: return read_value(reader);
  case METADATA_TUPLE:
  case METADATA_DISTINCT_TUPLE: return read_tuple(block);
  case METADATA_NAME: return read_named(block);
  case METADATA_KIND: return read_kind(reader);
  case METADATA_OLD_TUPLE:
  case METADATA_OLD_LOCAL:
    // LLVM 3.7 makes an empty tuple of an old function-local node unless it holds just one value.
    if (!stream->count ||
        (stream->code == METADATA_OLD_LOCAL && stream->count % 2 == 0 && stream->count != 2))
      return add_node(reader, IR_METADATA_TUPLE, 0) != nullptr;
    return stream_fail(stream, "expected metadata of LLVM 3.7, found that of LLVM 3.5");
  case METADATA_STRINGS: return !reader->modern || read_strings(reader);
  case METADATA_GLOBAL_ATTACHMENT:
  case METADATA_INDEX_OFFSET:
  case METADATA_INDEX: return true;
  default: return (!reader->modern && !ir_debug_layout(stream->code)) || read_debug_node(block);
  }
}

// Deals with the references that lead past the block's last node.
static COLD void redirect_unresolved(const MetadataBlock *block) {
  Reader *reader = block->reader;
  const IrModule *module = reader->module;
  IrMetadata end = module->metadata.count;
  if (!(reader->options & BITCODE_VALIDATING) || block->highest > UINT32_MAX - block->first_id ||
      block->names_ahead)
    bitcode_blame(reader, BLOCK_METADATA, block->highest_code, block->highest_start);
  if (!unresolved(reader, (uint32_t)block->highest - 1))
    return;
  for (IrMetadata id = block->first_id; id < end; id++)
    for (uint32_t index = 0; index < ir_md_count(module, id); index++)
      if (ir_md_operand(module, id, index) >= end)
        ((IrMetadata *)ir_metadata(module, id)->operands)[index] = reader->unresolved;
}

bool bitcode_read_metadata(Reader *reader) {
  Stream *stream = &reader->stream;
  MetadataBlock block = {reader, reader->metadata.count, reader->module->metadata.count};
  uint64_t expected = MINIMUM(stream_bits_in_block(stream) / BITS_PER_NODE, MOST_EXPECTED_NODES);
  if (!IR_TABLE_RESERVE(reader->module, metadata, expected) ||
      !VECTOR_RESERVE(reader->context, &reader->metadata, expected))
    return false;
  bool has_runs = stream->scope.width == 3 && !block.first_number && block.first_id == 1 && !reader->body;
  if (stream->scope.width == 3 && !(reader->options & BITCODE_SKIP_LINKAGE))
    bitcode_run_fixed_kinds(reader);
  for (;;) {
    if (has_runs)
      bitcode_run_metadata(reader);
    if (!stream_next_record(stream))
      break;
    // The kinds have a block to themselves, after that of the nodes.
    if (UNLIKELY(stream->code == METADATA_KIND) && reader->options & BITCODE_SKIP_LINKAGE &&
        reader->module->named_metadata.count && block.first_id == reader->module->metadata.count)
      return stream_leave(stream);
    read_record(&block);
  }
  if (block.highest > reader->metadata.count && context_ok(reader->context))
    redirect_unresolved(&block);
  return context_ok(reader->context) &&
         (!block.has_debug_nodes || bitcode_finish_debug_nodes(reader, block.first_id));
}

static bool attach(Reader *reader, IrValue instruction, const uint64_t *pair) {
  uint32_t number = (uint32_t)pair[0];
  uint32_t kind = number < COUNT_OF(reader->low_kinds) ? reader->low_kinds[number]
                                                       : number_map_get(&reader->high_kinds, number);
  if (!kind--)
    return stream_fail(&reader->stream, "expected a declared attachment kind, found number %" PRIu32, number);
  IrMetadata node = bitcode_node(reader, (uint32_t)pair[1]);
  if (!node)
    return false;
  if (instruction && kind == IR_KIND_DBG) {
    reader->has_locations = true;
    ir_set_location(reader->context, reader->body, instruction, node);
    return true;
  }
  if (instruction && kind == IR_KIND_TBAA && !reader->modern) {
    if (!ir_md_operand(reader->module, node, 0))
      return stream_fail(&reader->stream, "expected a !tbaa tag with a first operand, found none");
    node = bitcode_upgrade_alias_tag(reader->module, node);
  }
  // Attachments that come out of order push others aside.
  const IrAttachment *known = reader->body->attachments.items;
  uint32_t place = reader->body->attachments.count;
  while (place &&
         key_of_pair(known[place - 1].instruction, known[place - 1].kind) > key_of_pair(instruction, kind))
    place--;
  if (!stream_spend(&reader->stream, reader->body->attachments.count - place))
    return false;
  ir_attach(reader->context, reader->body, instruction, kind, node);
  return true;
}

// A record is pairs of kind and node, after the instruction's number unless they are the function's own.
bool bitcode_read_attachments(Reader *reader) {
  Stream *stream = &reader->stream;
  uint32_t count = reader->body->instructions.count - reader->first_instruction;
  while (stream_next_record(stream)) {
    if (stream->code != ATTACHMENTS_LIST || !stream_expect_at_least(stream, 1))
      continue;
    uint32_t first = stream->count % 2;
    if (first && stream->operands[0] >= count)
      return stream_fail(stream, "expected one of %" PRIu32 " instructions, found number %" PRIu64, count,
                         stream->operands[0]);
    IrValue instruction = first ? reader->first_instruction + (uint32_t)stream->operands[0] : 0;
    for (uint32_t index = first; index < stream->count; index += 2)
      if (!attach(reader, instruction, stream->operands + index))
        return false;
  }
  return context_ok(reader->context);
}
