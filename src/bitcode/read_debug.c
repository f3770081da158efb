// Debug nodes and the locations of instructions.
#include "bitcode/reader.h"

bool bitcode_keep_draft(Reader *reader, const IrDebugDraft *draft, IrMetadataNode *node) {
  Arena *arena = &reader->context->arena;
  *node = ir_debug_node(draft);
  node->operands = arena_copy(arena, draft->operands, node->count, sizeof(IrMetadata));
  node->numbers = arena_copy(arena, draft->numbers, draft->layout->number_count + 1U, sizeof(uint64_t));
  return context_ok(reader->context);
}

// LLVM keeps a column in 16 bits, and one that does not fit as 0.
static uint64_t decode_column(uint64_t operand) {
  return (uint32_t)operand > UINT16_MAX ? 0 : (uint32_t)operand;
}

static uint64_t decode_number(IrDebugFieldKind kind, uint64_t operand) {
  switch (kind) {
  case IR_FIELD_BOOL: return operand != 0;
  case IR_FIELD_U16: return decode_column(operand);
  case IR_FIELD_TAG: return (uint16_t)operand;
  case IR_FIELD_U64:
  case IR_FIELD_SIGNED: return operand;
  case IR_FIELD_ROTATED: return operand & 1 ? ~(operand >> 1) : operand >> 1;
  default: return (uint32_t)operand;
  }
}

void bitcode_decode_field(MetadataBlock *block, IrDebugDraft *draft, const IrDebugField *field,
                          uint64_t operand) {
  if (!ir_debug_field_is_operand(field)) {
    draft->numbers[field->slot] = decode_number(field->kind, operand);
    return;
  }
  bool is_plain = draft->layout->kind == IR_DI_LOCATION && field->slot == IR_DI_LOCATION_SCOPE;
  draft->operands[field->slot] = bitcode_reference(block, operand + is_plain);
}

static bool read_expression(Reader *reader, IrMetadataNode *node) {
  Stream *stream = &reader->stream;
  uint64_t *numbers = arena_copy(&reader->context->arena, stream->operands, stream->count, sizeof *numbers);
  if (!numbers || !stream_expect_at_least(stream, 1))
    return false;
  *node = (IrMetadataNode){IR_METADATA_DEBUG, IR_DI_EXPRESSION, numbers[0] != 0, .numbers = numbers};
  numbers[0] = stream->count - 1;
  return true;
}

static bool add_generic_operands(MetadataBlock *block, IrMetadataNode *node) {
  Stream *stream = &block->reader->stream;
  if (stream->operands[1] > UINT16_MAX || stream->operands[2])
    return stream_fail(stream, "expected a 16-bit tag and version 0, found %" PRIu64 " and %" PRIu64,
                       stream->operands[1], stream->operands[2]);
  node->count = stream->count - 3;
  IrMetadata *operands = NEW(block->reader->context, IrMetadata, node->count);
  for (uint32_t index = 0; operands && index < node->count; index++)
    operands[index] = bitcode_reference(block, stream->operands[3 + index]);
  node->operands = operands;
  return operands != nullptr;
}

bool bitcode_read_debug_node(MetadataBlock *block, IrMetadataNode *node) {
  Reader *reader = block->reader;
  Stream *stream = &reader->stream;
  IrDebugKind kind = (IrDebugKind)stream->code;
  if (kind == IR_DI_EXPRESSION)
    return read_expression(reader, node);
  IrDebugDraft draft = {.layout = ir_debug_layout(kind)};
  uint32_t count = draft.layout->field_count + 1U;
  uint32_t most = kind == IR_DI_GENERIC ? UINT32_MAX : count + (kind == IR_DI_LOCAL);
  if (!stream_expect(stream, count - (kind == IR_DI_COMPILE_UNIT), most))
    return false;
  draft.distinct = stream->operands[0] != 0;
  draft.numbers[0] = draft.layout->number_count;
  for (uint32_t index = 1; index < count; index++)
    bitcode_decode_field(block, &draft, &draft.layout->fields[index - 1], stream_optional(stream, index));
  return bitcode_keep_draft(reader, &draft, node) &&
         (kind != IR_DI_GENERIC || add_generic_operands(block, node));
}

static uint64_t hash_location(const IrMetadata *operands, const uint64_t *numbers) {
  uint64_t position = numbers[IR_DI_LOCATION_LINE] << 16 | numbers[IR_DI_LOCATION_COLUMN];
  return hash_mix(hash_mix(0, position), key_of_pair(operands[0], operands[1]));
}

static bool check_references(Reader *reader, IrMetadata id) {
  const IrModule *module = reader->module;
  const IrMetadataNode *node = ir_metadata(module, id);
  const IrDebugLayout *layout = ir_debug_layout(node->debug_kind);
  for (const IrDebugField *field = layout->fields; field < layout->fields + layout->field_count; field++) {
    if (field->kind != IR_FIELD_STRING || !node->operands[field->slot])
      continue;
    if (ir_metadata(module, node->operands[field->slot])->kind != IR_METADATA_STRING)
      return stream_fail(&reader->stream, "expected a string as the %s of a %s, found other metadata",
                         field->name, layout->name);
  }
  return layout->kind != IR_DI_LOCATION ||
         ir_metadata(module, node->operands[IR_DI_LOCATION_SCOPE])->kind >= IR_METADATA_TUPLE ||
         (reader->unresolved && node->operands[IR_DI_LOCATION_SCOPE] == reader->unresolved) ||
         stream_fail(&reader->stream, "expected a node as the scope of a DILocation, found other metadata");
}

bool bitcode_finish_debug_nodes(Reader *reader, IrMetadata first) {
  const IrModule *module = reader->module;
  for (IrMetadata id = first; id < module->metadata.count; id++) {
    const IrMetadataNode *node = ir_metadata(module, id);
    if (node->kind != IR_METADATA_DEBUG || node->debug_kind == IR_DI_EXPRESSION)
      continue;
    if (!check_references(reader, id))
      return false;
    if (node->debug_kind == IR_DI_LOCATION && !node->distinct &&
        !table_add(reader->context, &reader->locations, hash_location(node->operands, node->numbers), id))
      return false;
  }
  return true;
}

typedef struct Location {
  uint64_t numbers[3];
  IrMetadata operands[2];
} Location;

static IrMetadata intern_location(Reader *reader, const Location *location) {
  IrModule *module = reader->module;
  uint64_t hash = hash_location(location->operands, location->numbers);
  TableSearch search = table_search(&reader->locations, hash);
  for (IrMetadata id; (id = table_next(&reader->locations, &search));) {
    const IrMetadataNode *node = ir_metadata(module, id);
    if (!memcmp(node->operands, location->operands, sizeof location->operands) &&
        !memcmp(node->numbers, location->numbers, sizeof location->numbers))
      return id;
  }
  Location *kept = arena_allocate(&reader->context->arena, 1, sizeof *kept);
  IrMetadata id = kept ? ir_md_reserve(module, 1) : 0;
  if (!id)
    return 0;
  *kept = *location;
  ir_md_define(module, id,
               (IrMetadataNode){IR_METADATA_DEBUG, IR_DI_LOCATION, .count = 2, .operands = kept->operands,
                                .numbers = kept->numbers});
  table_add(reader->context, &reader->locations, hash, id);
  return id;
}

bool bitcode_read_location(Reader *reader) {
  Stream *stream = &reader->stream;
  if (!stream_expect_at_least(stream, 4))
    return false;
  const uint64_t *operands = stream->operands;
  uint32_t scope = (uint32_t)operands[2], inlined_at = (uint32_t)operands[3];
  Location location = {{2, [IR_DI_LOCATION_LINE] = (uint32_t)operands[0],
                        [IR_DI_LOCATION_COLUMN] = decode_column(operands[1])},
                       {[IR_DI_LOCATION_SCOPE] = scope ? bitcode_node(reader, scope - 1) : 0,
                        [IR_DI_LOCATION_INLINED_AT] = inlined_at ? bitcode_node(reader, inlined_at - 1) : 0}};
  reader->last_location = scope ? intern_location(reader, &location) : 0;
  reader->has_locations |= scope != 0;
  return context_ok(reader->context);
}
