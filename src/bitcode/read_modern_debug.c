// Modern debug nodes, read as the nodes of LLVM 3.7 that come closest.
#include "bitcode/reader.h"

enum { IN_NODE = 0x80 }; // the operand refers to a constant that holds the number

// For each field of LLVM 3.7's record: the operand of the modern one that holds it, or 0 if none does.
static const uint8_t sources[IR_DI_KIND_LIMIT][IR_DEBUG_MOST_FIELDS] = {
    [IR_DI_LOCATION] = {1, 2, 3, 4},
    [IR_DI_SUBRANGE] = {1 | IN_NODE, 2 | IN_NODE},
    [IR_DI_ENUMERATOR] = {0, 2},
    [IR_DI_BASIC_TYPE] = {1, 2, 3 | IN_NODE, 4, 5},
    [IR_DI_FILE] = {1, 2},
    [IR_DI_DERIVED_TYPE] = {1, 2, 3, 4, 5, 6, 7 | IN_NODE, 8, 9 | IN_NODE, 10, 11},
    [IR_DI_COMPOSITE_TYPE] = {1, 2, 3, 4, 5, 6, 7 | IN_NODE, 8, 9 | IN_NODE, 10, 11, 12, 13, 14, 15},
    [IR_DI_SUBROUTINE_TYPE] = {1, 2},
    [IR_DI_COMPILE_UNIT] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0, 12, 13, 14},
    [IR_DI_SUBPROGRAM] = {1, 2, 3, 4, 5, 6, 0, 0, 7, 8, 0, 10, 11, 0, 0, 13, 14},
    [IR_DI_BLOCK] = {1, 2, 3, 4},
    [IR_DI_FILE_BLOCK] = {1, 2, 3},
    [IR_DI_NAMESPACE] = {1, 0, 2},
    [IR_DI_TEMPLATE_TYPE] = {1, 2},
    [IR_DI_TEMPLATE_VALUE] = {1, 2, 3, 5},
    [IR_DI_GLOBAL] = {1, 2, 3, 4, 5, 6, 7, 8, 0, 9},
    [IR_DI_LOCAL] = {0, 1, 2, 3, 4, 5, 6, 7},
    [IR_DI_IMPORT] = {1, 2, 3, 4, 5},
};

enum { ENUMERATOR_VALUE = 3, SUBPROGRAM_FLAGS = 9, SUBPROGRAM_UNIT = 12 };
enum { FLAG_LOCAL = 4, FLAG_DEFINITION = 8, FLAG_OPTIMIZED = 16 };
enum { C_PLUS_PLUS = 4, UNSPECIFIED_TYPE = 0x3B, FULL_DEBUG = 1, LINE_TABLES_ONLY = 2 };

// LLVM writes constants before the nodes that refer to them.
static uint64_t number_in_node(const Reader *reader, const IrDebugField *field, uint64_t reference) {
  const IrModule *module = reader->module;
  if (reference && reference <= reader->metadata.count && !reader->metadata.items[reference - 1].local_type) {
    const IrConstant *constant =
        ir_constant(module, ir_md_as_value(module, reader->metadata.items[reference - 1].id));
    if (constant->kind == IR_CONSTANT_INTEGER)
      return (uint64_t)ir_signed_value(module, constant);
  }
  return field->kind == IR_FIELD_SIGNED ? UINT64_MAX : 0;
}

// What LLVM 3.7 has no word for gives way to something that it has.
static uint64_t known_number(IrDebugFieldKind kind, uint64_t number) {
  if (kind == IR_FIELD_FLAGS) {
    for (uint64_t flag = 1; flag <= UINT32_MAX && flag <= number; flag <<= 1)
      if (number & flag && !ir_debug_word(kind, flag))
        number &= ~flag;
    return number;
  }
  if (kind < IR_FIELD_TAG || !number || ir_debug_word(kind, number))
    return number;
  return kind == IR_FIELD_LANGUAGE ? C_PLUS_PLUS : kind == IR_FIELD_TAG ? UNSPECIFIED_TYPE : 0;
}

static void add_pair(MetadataBlock *block, IdVector *pairs, uint64_t reference) {
  Reader *reader = block->reader;
  IrMetadata other = bitcode_reference(block, reference);
  if (other && VECTOR_PUSH(reader->context, pairs, reader->module->metadata.count))
    VECTOR_PUSH(reader->context, pairs, other);
}

static void translate_other_fields(MetadataBlock *block, IrDebugDraft *draft) {
  const Stream *stream = &block->reader->stream;
  uint64_t *numbers = draft->numbers, flags = stream_optional(stream, SUBPROGRAM_FLAGS);
  switch (stream->code) {
  case IR_DI_ENUMERATOR:
    numbers[IR_DI_ENUMERATOR_VALUE] = signed_from_record(stream_optional(stream, ENUMERATOR_VALUE));
    break;
  case IR_DI_COMPILE_UNIT:
    if (numbers[IR_DI_COMPILE_UNIT_EMISSION_KIND] != FULL_DEBUG)
      numbers[IR_DI_COMPILE_UNIT_EMISSION_KIND] = LINE_TABLES_ONLY;
    break;
  case IR_DI_LOCAL:
    numbers[IR_DI_LOCAL_TAG] = numbers[IR_DI_LOCAL_ARG] ? IR_DWARF_ARGUMENT_VARIABLE : IR_DWARF_AUTO_VARIABLE;
    break;
  case IR_DI_SUBPROGRAM:
    numbers[IR_DI_SUBPROGRAM_IS_LOCAL] = (flags & FLAG_LOCAL) != 0;
    numbers[IR_DI_SUBPROGRAM_IS_DEFINITION] = (flags & FLAG_DEFINITION) != 0;
    numbers[IR_DI_SUBPROGRAM_IS_OPTIMIZED] = (flags & FLAG_OPTIMIZED) != 0;
    add_pair(block, &block->reader->unit_members, stream_optional(stream, SUBPROGRAM_UNIT));
    break;
  default: break;
  }
}

// Expressions say where variables are, which is not kept. A node that LLVM 3.7 lacks is an empty tuple.
bool bitcode_read_modern_debug_node(MetadataBlock *block, IrMetadataNode *node) {
  Reader *reader = block->reader;
  const Stream *stream = &reader->stream;
  static const uint64_t no_numbers[1] = {};
  *node = stream->code == IR_DI_EXPRESSION
              ? (IrMetadataNode){IR_METADATA_DEBUG, IR_DI_EXPRESSION, .numbers = no_numbers}
              : (IrMetadataNode){IR_METADATA_TUPLE};
  if (stream->code == METADATA_GLOBAL_EXPRESSION)
    add_pair(block, &reader->node_copies, stream_optional(stream, 1));
  if (stream->code >= IR_DI_KIND_LIMIT || !(sources[stream->code][0] | sources[stream->code][1]))
    return true;
  IrDebugDraft draft = ir_debug_draft((IrDebugKind)stream->code);
  draft.distinct = stream_optional(stream, 0) & 1;
  for (uint32_t index = 0; index < draft.layout->field_count; index++) {
    const IrDebugField *field = &draft.layout->fields[index];
    unsigned source = sources[stream->code][index];
    uint64_t operand = stream_optional(stream, source & ~IN_NODE);
    if (source & IN_NODE)
      draft.numbers[field->slot] = number_in_node(reader, field, operand);
    else if (source)
      bitcode_decode_field(block, &draft, field, known_number(field->kind, operand));
  }
  translate_other_fields(block, &draft);
  return bitcode_keep_draft(reader, &draft, node);
}
