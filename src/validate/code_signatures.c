// The ops that read and write an entry point's signatures, and what they must have covered in the end.
#include "validate/code_checker.h"

#include <inttypes.h>

// The operands of the ops that name a component of an element.
enum { ELEMENT = 1, ROW, COLUMN, VERTEX };

// The element that a call names, or NULL.
static const ModelElement *check_element_access(Checker *checker, const CodeCall *call,
                                                const ModelEntry *entry, SignatureKind kind) {
  static const char *const kind_names[] = {"input", "output", "patch constant or primitive"};
  const ModelSignature *signature = &entry->signatures[kind];
  uint64_t id, column;
  if (!check_constant_argument(checker, call, ELEMENT, &id))
    return nullptr;
  if (id >= signature->count) {
    CODE_ERROR(checker, INSTR_OP_CONST_RANGE, call->value,
               "there is no element %" PRIu64 "; the %s signature has %u", id, kind_names[kind],
               (unsigned)signature->count);
    return nullptr;
  }
  const ModelElement *element = &signature->items[id];
  check_argument_below(checker, call, ROW, element->rows);
  if (!check_constant_argument(checker, call, COLUMN, &column))
    return element;
  if (column > element->columns) // DXC lets the column after the last pass
    check_argument_below(checker, call, COLUMN, element->columns);
  else if (kind != SIGNATURE_INPUT)
    code_entry(checker, entry)->written[kind][id] |= UINT32_C(1) << column % 32;
  return element;
}

static uint32_t input_vertex_count(const ModelEntry *entry) {
  static const uint8_t counts[PRIMITIVE_PATCH_1] = {0, 1, 2, 3, 0, 0, 4, 6};
  uint32_t primitive = entry->geometry.input_primitive;
  if (entry->stage != STAGE_GEOMETRY)
    return entry->tessellation.input_points;
  return primitive < PRIMITIVE_PATCH_1 ? counts[primitive] : primitive - PRIMITIVE_PATCH_1 + 1;
}

static void check_input_vertex(Checker *checker, const CodeCall *call, const ModelEntry *entry) {
  uint64_t vertex;
  if (entry->stage == STAGE_VERTEX || entry->stage == STAGE_PIXEL) {
    if (!code_is_undef(checker, call, VERTEX))
      CODE_ERROR(checker, SM_OPERAND, call->value,
                 "a %s shader's inputs are not per vertex, so the vertex must be undef",
                 stage_name(entry->stage));
  } else if (stage_in(entry->stage, STAGE_BIT(GEOMETRY) | STAGE_BIT(HULL) | STAGE_BIT(DOMAIN))) {
    check_argument_below(checker, call, VERTEX, input_vertex_count(entry));
  } else if (code_integer(checker, call, VERTEX, &vertex)) {
    CODE_ERROR(checker, SM_OPCODE_IN_INVALID_FUNCTION, call->value, "a %s shader has no input vertices",
               stage_name(entry->stage));
  }
}

static void check_interpolation(Checker *checker, const CodeCall *call, const ModelEntry *entry) {
  const ModelElement *element = check_element_access(checker, call, entry, SIGNATURE_INPUT);
  if (!element)
    return;
  String name = model_element_name(element);
  const char *mode = interpolation_mode_name(element->interpolation);
  if (call->op == OP_ATTRIBUTE_AT_VERTEX) {
    if (element->interpolation != INTERPOLATION_CONSTANT)
      CODE_ERROR(checker, INSTR_ATTRIBUTE_AT_VERTEX_NO_INTERPOLATION, call->value,
                 "AttributeAtVertex needs constant interpolation, but that of %.*s is %s", SHOW(name), mode);
    return;
  }
  if (element->interpolation < INTERPOLATION_LINEAR || element->interpolation == INTERPOLATION_INVALID)
    CODE_ERROR(checker, INSTR_EVAL_INTERPOLATION_MODE, call->value,
               "%s needs linear interpolation, but that of %.*s is %s", code_op_name(call), SHOW(name), mode);
  if (element->semantic == SEMANTIC_POSITION)
    CODE_ERROR(checker, INSTR_CANNOT_PULL_POSITION, call->value, "%s cannot interpolate SV_Position",
               code_op_name(call));
}

static void check_stream(Checker *checker, const CodeCall *call, const ModelEntry *entry) {
  uint64_t stream;
  if (check_constant_argument(checker, call, 1, &stream) &&
      (stream >= STREAM_COUNT || !(entry->geometry.stream_mask >> stream & 1)))
    CODE_ERROR(checker, INSTR_OPERAND_RANGE, call->value,
               "stream %" PRIu64 " is not in the shader's mask of streams, 0x%x", stream,
               (unsigned)entry->geometry.stream_mask);
}

static void check_domain_location(Checker *checker, const CodeCall *call, const ModelEntry *entry) {
  unsigned count = entry->tessellation.domain == DOMAIN_QUAD ? 2 : 3;
  uint64_t component;
  if (check_constant_argument(checker, call, 1, &component) && component >= count)
    CODE_ERROR(checker, SM_DOMAIN_LOCATION_IDX_OOB, call->value,
               "there is no component %" PRIu64 "; a location in this domain has %u", component, count);
}

static void check_coverage(Checker *checker, const CodeCall *call, CodeEntry *use) {
  *(call->op == OP_COVERAGE ? &use->reads_coverage : &use->reads_inner_coverage) = true;
  if (use->reads_coverage && use->reads_inner_coverage)
    CODE_ERROR(checker, SM_PS_COVERAGE_AND_INNER_COVERAGE, call->value,
               "the shader reads both SV_Coverage and SV_InnerCoverage");
}

void check_signature_call(Checker *checker, const CodeCall *call) {
  CodeFunction *function = checker->scope.facts;
  const ModelEntry *entry = function->entry ? function->entry : function->hull;
  if (!entry) {
    CODE_ERROR(checker, INSTR_SIGNATURE_OPERATION_NOT_IN_ENTRY, call->value,
               "%s is only for an entry point or a patch constant function", code_op_name(call));
    return;
  }
  switch (call->op) {
  case OP_LOAD_INPUT:
    check_element_access(checker, call, entry, SIGNATURE_INPUT);
    check_input_vertex(checker, call, entry);
    break;
  case OP_STORE_OUTPUT:
  case OP_STORE_VERTEX_OUTPUT: check_element_access(checker, call, entry, SIGNATURE_OUTPUT); break;
  case OP_STORE_PRIMITIVE_OUTPUT: check_element_access(checker, call, entry, SIGNATURE_PATCH); break;
  case OP_LOAD_OUTPUT_CONTROL_POINT:
    check_element_access(checker, call, entry, SIGNATURE_OUTPUT);
    if (!function->reads_control_point)
      function->reads_control_point = call->value;
    break;
  case OP_STORE_PATCH_CONSTANT:
    if (function->entry)
      CODE_ERROR(checker, SM_OPCODE_IN_INVALID_FUNCTION, call->value,
                 "StorePatchConstant is only for a patch constant function");
    for (; entry && !function->entry; entry = code_entry(checker, entry)->next_hull)
      check_element_access(checker, call, entry, SIGNATURE_PATCH);
    break;
  case OP_OUTPUT_CONTROL_POINT_ID:
    if (!function->entry)
      CODE_ERROR(checker, SM_OPCODE_IN_INVALID_FUNCTION, call->value,
                 "a patch constant function has no OutputControlPointID");
    break;
  case OP_DOMAIN_LOCATION: check_domain_location(checker, call, entry); break;
  case OP_COVERAGE:
  case OP_INNER_COVERAGE: check_coverage(checker, call, code_entry(checker, entry)); break;
  case OP_VIEW_ID: break;
  case OP_EMIT_STREAM:
  case OP_CUT_STREAM:
  case OP_EMIT_THEN_CUT_STREAM: check_stream(checker, call, entry); break;
  default: check_interpolation(checker, call, entry);
  }
}

// The letters of the components in a mask, with "+" for any beyond the fourth.
static const char *column_letters(Checker *checker, uint32_t mask) {
  return !mask
             ? "nothing"
             : arena_format(&checker->context->arena, "%s%s%s%s%s", mask & 1 ? "x" : "", mask & 2 ? "y" : "",
                            mask & 4 ? "z" : "", mask & 8 ? "w" : "", mask > 0xF ? "+" : "")
                   .data;
}

static void check_positions(Checker *checker, const ModelEntry *entry) {
  const ModelSignature *outputs = &entry->signatures[SIGNATURE_OUTPUT];
  uint32_t written[STREAM_COUNT] = {}, streams = 0;
  for (uint32_t i = 0; i < outputs->count; i++) {
    const ModelElement *element = &outputs->items[i];
    if (element->semantic == SEMANTIC_POSITION && element->stream < STREAM_COUNT) {
      streams |= 1u << element->stream;
      written[element->stream] |= code_entry(checker, entry)->written[SIGNATURE_OUTPUT][i];
    }
  }
  streams &= entry->stage == STAGE_GEOMETRY ? entry->geometry.stream_mask : 1;
  for (unsigned stream = 0; stream < STREAM_COUNT; stream++)
    if ((streams >> stream & 1) && written[stream] != 0xF)
      finding_at(checker->validator, RULE_SM_COMPLETE_POSITION, entry->function, 0,
                 "SV_Position needs xyzw, but the shader writes %s",
                 column_letters(checker, written[stream]));
}

void check_signature_use(Checker *checker, const ModelEntry *entry) {
  SignatureKind kind = entry->stage == STAGE_HULL ? SIGNATURE_PATCH : SIGNATURE_OUTPUT;
  const ModelSignature *signature = &entry->signatures[kind];
  for (uint32_t i = 0; i < signature->count; i++) {
    const ModelElement *element = &signature->items[i];
    uint32_t written = code_entry(checker, entry)->written[kind][i],
             whole = (UINT32_C(1) << element->columns % 32) - 1;
    if (written == whole || element->semantic == SEMANTIC_ARBITRARY || element->semantic == SEMANTIC_TARGET)
      continue;
    String name = model_element_name(element);
    finding_at(checker->validator, RULE_SM_UNDEFINED_OUTPUT, entry->function, 0,
               "%.*s has %s, but the shader writes %s", SHOW(name), column_letters(checker, whole),
               column_letters(checker, written));
  }
  if (kind == SIGNATURE_OUTPUT)
    check_positions(checker, entry);
}
