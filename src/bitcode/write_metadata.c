// The module's metadata: its nodes, its named metadata and its attachment kinds.
#include "bitcode/writer.h"

static void add_references(Writer *writer, const IrMetadataNode *node, uint32_t first) {
  for (uint32_t index = first; index < node->count; index++)
    sink_add(&writer->sink, writer->metadata.numbers[node->operands[index]]);
}

static uint64_t encode_field(const Writer *writer, IrMetadata id, const IrDebugField *field) {
  const IrModule *module = writer->module;
  if (ir_debug_field_is_operand(field)) {
    bool is_plain = bitcode_is_location(module, id) && field->slot == IR_DI_LOCATION_SCOPE;
    return writer->metadata.numbers[ir_md_operand(module, id, field->slot)] - is_plain;
  }
  uint64_t number = ir_debug_number(module, id, field->slot);
  return field->kind != IR_FIELD_ROTATED ? number : number >> 63 ? ~(number << 1) : number << 1;
}

static void add_debug_node(Writer *writer, IrMetadata id) {
  const IrMetadataNode *node = ir_metadata(writer->module, id);
  const IrDebugLayout *layout = ir_debug_layout(node->debug_kind);
  sink_add(&writer->sink, node->distinct);
  for (uint32_t index = 0; index < layout->field_count; index++)
    sink_add(&writer->sink, encode_field(writer, id, &layout->fields[index]));
  if (node->debug_kind == IR_DI_GENERIC)
    add_references(writer, node, layout->operand_count);
  for (uint64_t slot = 1; node->debug_kind == IR_DI_EXPRESSION && node->numbers && slot <= node->numbers[0];
       slot++)
    sink_add(&writer->sink, node->numbers[slot]);
}

// Adds the node's operands and gives its record's code.
static uint32_t describe_node(Writer *writer, IrMetadata id) {
  const IrMetadataNode *node = ir_metadata(writer->module, id);
  switch (node->kind) {
  case IR_METADATA_STRING:
    sink_add_text(&writer->sink, ir_md_as_string(writer->module, id));
    return METADATA_STRING;
  case IR_METADATA_VALUE:
    bitcode_add_type(writer, ir_constant(writer->module, node->value)->type);
    sink_add(&writer->sink, bitcode_constant_number(writer, node->value));
    return METADATA_VALUE;
  case IR_METADATA_TUPLE:
    add_references(writer, node, 0);
    return node->distinct ? METADATA_DISTINCT_TUPLE : METADATA_TUPLE;
  default: add_debug_node(writer, id); return node->debug_kind;
  }
}

static void write_nodes(Writer *writer) {
  Sink *sink = &writer->sink;
  const IrModule *module = writer->module;
  bitcode_enter(writer, STYLE_METADATA);
  for (uint32_t index = 0; index < writer->metadata.ids.count; index++)
    sink_record(sink, describe_node(writer, writer->metadata.ids.items[index]));
  for (uint32_t index = 0; index < module->named_metadata.count; index++) {
    const IrNamedMetadata *named = &module->named_metadata.items[index];
    sink_add_text(sink, named->name);
    sink_record(sink, METADATA_NAME);
    for (uint32_t operand = 0; operand < named->count; operand++)
      sink_add(sink, writer->metadata.numbers[named->operands[operand]] - 1);
    sink_record(sink, METADATA_NAMED_TUPLE);
  }
  sink_leave(sink);
}

void bitcode_write_metadata(Writer *writer) {
  Sink *sink = &writer->sink;
  const IrModule *module = writer->module;
  if (writer->metadata.ids.count || module->named_metadata.count)
    write_nodes(writer);
  bitcode_enter(writer, STYLE_PLAIN_METADATA);
  for (uint32_t kind = 0, number = 0; kind < module->metadata_kinds.count; kind++) {
    if (kind >= IR_FIXED_KIND_COUNT && !writer->kinds[kind])
      continue;
    writer->kinds[kind] = number++;
    sink_add(sink, writer->kinds[kind]);
    sink_add_text(sink, module->metadata_kinds.items[kind]);
    sink_record(sink, METADATA_KIND);
  }
  sink_leave(sink);
}
