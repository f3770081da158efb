// The comments beside instructions: source positions, variables, op names and resource properties.
#include "ir/debug_info.h"
#include "listing/comments.h"
#include "model/op_calls.h"
#include "text/print.h"

constexpr uint32_t PREVIEW_OPS = 0x80000000;

typedef struct Annotator {
  const IrModule *module;
  struct {
    uint32_t offset, size;
  } comments[OP_COUNT]; // where the output first has each op's comment
} Annotator;

static void annotate_variable(const IrModule *module, const IrBody *body, const IrInstruction *call,
                              Buffer *out) {
  if (call->operand_count < 4)
    return;
  const IrValue *last = ir_operands(body, call) + call->operand_count - 3;
  const IrConstant *variable = ir_constant(module, last[0]), *expression = ir_constant(module, last[1]);
  if (variable->kind != IR_CONSTANT_METADATA || ir_debug_kind(module, variable->detail) != IR_DI_LOCAL ||
      expression->kind != IR_CONSTANT_METADATA ||
      ir_debug_kind(module, expression->detail) != IR_DI_EXPRESSION)
    return;
  String name = ir_md_as_string(module, ir_md_operand(module, variable->detail, IR_DI_LOCAL_NAME));
  listing_format(out, " ; var:\"%.*s\" ", WHOLE(name));
  text_write_expression(module, expression->detail, out);
  IrMetadata scope = ir_md_operand(module, variable->detail, IR_DI_LOCAL_SCOPE);
  for (unsigned depth = 0;
       scope && depth < DXK_MOST_NESTING && ir_debug_kind(module, scope) != IR_DI_SUBPROGRAM; depth++)
    scope = ir_debug_operand_named(module, scope, STRING("scope"));
  if (ir_debug_kind(module, scope) == IR_DI_SUBPROGRAM) {
    name = ir_md_as_string(module, ir_md_operand(module, scope, IR_DI_SUBPROGRAM_NAME));
    listing_format(out, " func:\"%.*s\"", WHOLE(name));
  }
}

static void annotate_buffer_or_texture(ResourceProperties properties, Buffer *out) {
  uint32_t kind = properties_kind(properties), flags = properties.basic & PROPERTY_UAV ? properties.basic : 0;
  listing_format(out, "%s%s%s%s", flags & PROPERTY_GLOBALLY_COHERENT ? "globallycoherent " : "",
                 flags & PROPERTY_REORDER_COHERENT ? "reordercoherent " : "",
                 flags & PROPERTY_RASTERIZER_ORDERED ? "ROV"
                 : flags                             ? "RW"
                                                     : "",
                 kind == RESOURCE_RAW_BUFFER ? "ByteAddressBuffer" : resource_kind_name(kind));
  if (kind == RESOURCE_STRUCTURED_BUFFER)
    listing_format(out, "<stride=%u%s>", properties.detail, flags & PROPERTY_COUNTER ? ", counter" : "");
  if (!resource_is_typed(kind))
    return;
  uint32_t component = properties_component_type(properties);
  buffer_char(out, '<');
  if (properties_component_count(properties) > 1)
    listing_format(out, "%ux", properties_component_count(properties));
  listing_format(out, "%s>",
                 component && component <= COMPONENT_UNORM_F64 ? component_type_name(component)
                                                               : "<invalid CompType>");
}

static void annotate_resource(ResourceProperties properties, Buffer *out) {
  uint32_t kind = properties_kind(properties);
  const char *feedback = feedback_type_name(properties.detail & 0xFF);
  buffer_text(out, "  resource: ");
  if (kind == RESOURCE_CBUFFER || kind == RESOURCE_ACCELERATION_STRUCTURE ||
      (kind == RESOURCE_TBUFFER && properties_class(properties) == CLASS_SRV))
    buffer_text(out, resource_kind_name(kind));
  else if (kind == RESOURCE_SAMPLER)
    buffer_text(out, properties.basic & PROPERTY_COMPARISON ? "SamplerComparisonState" : "SamplerState");
  else if (resource_is_feedback(kind))
    listing_format(out, "%s<%s>", resource_kind_name(kind),
                   feedback ? feedback : "<invalid sampler feedback type>");
  else if (resource_is_typed(kind) || resource_is_raw_or_structured(kind))
    annotate_buffer_or_texture(properties, out);
  else
    buffer_text(out, "<invalid resource properties>");
}

static void annotate_op(Annotator *annotator, uint32_t opcode, Buffer *out) {
  static const char *const previews[] = {
#define PREVIEW(index, comment) [index] = (comment),
#include "listing/preview_ops.def"
#undef PREVIEW
  };
  if (opcode >= OP_COUNT) {
    const char *preview = WORD_OR(previews, opcode - PREVIEW_OPS, nullptr);
    if (preview)
      listing_format(out, "  ; %s", preview);
    else
      listing_format(out, "  ; invalid DXIL opcode #%u", opcode);
  } else if (annotator->comments[opcode].size) {
    uint8_t *room = buffer_extend(out, annotator->comments[opcode].size);
    if (room)
      memcpy(room, out->data + annotator->comments[opcode].offset, annotator->comments[opcode].size);
  } else {
    size_t start = out->size;
    listing_format(out, "  ; %s(%s)", op_info(opcode)->name, op_info(opcode)->operand_names);
    annotator->comments[opcode].offset = (uint32_t)start;
    annotator->comments[opcode].size = (uint32_t)(out->size - start);
  }
}

static void annotate(void *user, const IrFunction *function, IrValue value, Buffer *out) {
  Annotator *annotator = user;
  const IrModule *module = annotator->module;
  const IrBody *body = &function->body;
  const IrInstruction *instruction = &body->instructions.items[value];
  const IrFunction *callee = ir_callee(module, body, instruction);
  bool is_op = op_is_function(callee);
  if (!is_op && callee &&
      (string_is(callee->symbol.name, "llvm.dbg.value") ||
       string_is(callee->symbol.name, "llvm.dbg.declare"))) {
    annotate_variable(module, body, instruction, out);
    return;
  }
  IrMetadata location = ir_location(body, value);
  uint32_t line = location ? (uint32_t)ir_debug_number(module, location, IR_DI_LOCATION_LINE) : 0;
  if (line) {
    buffer_text(out, " ; line:");
    buffer_unsigned(out, line);
    buffer_text(out, " col:");
    buffer_unsigned(out, ir_debug_number(module, location, IR_DI_LOCATION_COLUMN));
  }
  uint64_t opcode;
  if (!is_op || !ir_as_integer(module, op_argument(body, instruction, 0), &opcode))
    return;
  annotate_op(annotator, (uint32_t)opcode, out);
  if (opcode == OP_ANNOTATE_HANDLE && ir_is_constant(op_argument(body, instruction, 2))) {
    ResourceProperties properties;
    model_properties_from_constant(module, op_argument(body, instruction, 2), &properties);
    annotate_resource(properties, out);
  }
}

bool listing_code(const IrModule *module, bool modern, Buffer *out) {
  Annotator annotator = {.module = module};
  return text_print(module, &(TextOptions){.annotate = annotate, .user = &annotator, .modern = modern}, out);
}
