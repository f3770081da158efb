// Checks LLVM 3.7's debug information: what each field refers to, and how the nodes hang together.
#include "ir/debug_info.h"
#include "ir/verifier.h"

// What a field may hold: a bit for each debug kind, and these.
#define KIND(name) (UINT64_C(1) << IR_DI_##name)
constexpr uint64_t NOTHING = UINT64_C(1) << 0;
constexpr uint64_t TYPE_NAME = UINT64_C(1) << 1; // the identifier of a composite type
constexpr uint64_t TUPLE = UINT64_C(1) << 2;
constexpr uint64_t CONSTANT = UINT64_C(1) << 3;
constexpr uint64_t TYPES =
    KIND(BASIC_TYPE) | KIND(DERIVED_TYPE) | KIND(COMPOSITE_TYPE) | KIND(SUBROUTINE_TYPE);
constexpr uint64_t LOCAL_SCOPES = KIND(SUBPROGRAM) | KIND(BLOCK) | KIND(FILE_BLOCK);
constexpr uint64_t SCOPES =
    TYPES | LOCAL_SCOPES | KIND(FILE) | KIND(COMPILE_UNIT) | KIND(NAMESPACE) | KIND(MODULE);
constexpr uint64_t TEMPLATES = KIND(TEMPLATE_TYPE) | KIND(TEMPLATE_VALUE);
#define ENTITIES                                                                                             \
  (SCOPES | TEMPLATES | KIND(GENERIC) | KIND(SUBRANGE) | KIND(ENUMERATOR) | KIND(GLOBAL) | KIND(LOCAL) |     \
   KIND(PROPERTY) | KIND(IMPORT))
constexpr uint64_t TYPE_REFERENCE = NOTHING | TYPE_NAME | TYPES;
constexpr uint64_t SCOPE_REFERENCE = NOTHING | TYPE_NAME | SCOPES;

typedef struct FieldRule {
  uint8_t node, slot;
  uint64_t allowed, elements; // `elements`: what a tuple there may hold; 0 for anything
} FieldRule;

#define FIELD(node, field, allowed) {IR_DI_##node, IR_DI_##node##_##field, allowed, 0}
#define LIST(node, field, elements) {IR_DI_##node, IR_DI_##node##_##field, NOTHING | TUPLE, elements}

// Sorted by node.
static const FieldRule field_rules[] = {FIELD(LOCATION, SCOPE, LOCAL_SCOPES),
                                        FIELD(LOCATION, INLINED_AT, NOTHING | KIND(LOCATION)),
                                        FIELD(DERIVED_TYPE, FILE, NOTHING | KIND(FILE)),
                                        FIELD(DERIVED_TYPE, SCOPE, SCOPE_REFERENCE),
                                        FIELD(DERIVED_TYPE, BASE_TYPE, TYPE_REFERENCE),
                                        FIELD(COMPOSITE_TYPE, FILE, NOTHING | KIND(FILE)),
                                        FIELD(COMPOSITE_TYPE, SCOPE, SCOPE_REFERENCE),
                                        FIELD(COMPOSITE_TYPE, BASE_TYPE, TYPE_REFERENCE),
                                        FIELD(COMPOSITE_TYPE, VTABLE_HOLDER, TYPE_REFERENCE),
                                        LIST(COMPOSITE_TYPE, ELEMENTS, 0),
                                        LIST(COMPOSITE_TYPE, TEMPLATE_PARAMS, TEMPLATES),
                                        LIST(SUBROUTINE_TYPE, TYPES, TYPE_REFERENCE),
                                        FIELD(COMPILE_UNIT, FILE, KIND(FILE)),
                                        LIST(COMPILE_UNIT, ENUMS, KIND(COMPOSITE_TYPE)),
                                        LIST(COMPILE_UNIT, RETAINED_TYPES, TYPES),
                                        LIST(COMPILE_UNIT, SUBPROGRAMS, KIND(SUBPROGRAM)),
                                        LIST(COMPILE_UNIT, GLOBALS, KIND(GLOBAL)),
                                        LIST(COMPILE_UNIT, IMPORTS, KIND(IMPORT)),
                                        FIELD(SUBPROGRAM, SCOPE, SCOPE_REFERENCE),
                                        FIELD(SUBPROGRAM, TYPE, NOTHING | KIND(SUBROUTINE_TYPE)),
                                        FIELD(SUBPROGRAM, CONTAINING_TYPE, TYPE_REFERENCE),
                                        FIELD(SUBPROGRAM, FUNCTION, NOTHING | CONSTANT),
                                        FIELD(SUBPROGRAM, DECLARATION, NOTHING | KIND(SUBPROGRAM)),
                                        LIST(SUBPROGRAM, TEMPLATE_PARAMS, TEMPLATES),
                                        LIST(SUBPROGRAM, VARIABLES, KIND(LOCAL)),
                                        FIELD(BLOCK, SCOPE, LOCAL_SCOPES),
                                        FIELD(FILE_BLOCK, SCOPE, LOCAL_SCOPES),
                                        FIELD(NAMESPACE, SCOPE, NOTHING | SCOPES),
                                        FIELD(TEMPLATE_TYPE, TYPE, TYPE_REFERENCE),
                                        FIELD(TEMPLATE_VALUE, TYPE, TYPE_REFERENCE),
                                        FIELD(GLOBAL, SCOPE, NOTHING | SCOPES),
                                        FIELD(GLOBAL, TYPE, TYPE_REFERENCE),
                                        FIELD(GLOBAL, FILE, NOTHING | KIND(FILE)),
                                        FIELD(GLOBAL, VARIABLE, NOTHING | CONSTANT),
                                        FIELD(GLOBAL, DECLARATION, NOTHING | KIND(DERIVED_TYPE)),
                                        FIELD(LOCAL, SCOPE, LOCAL_SCOPES),
                                        FIELD(LOCAL, TYPE, TYPE_REFERENCE),
                                        FIELD(LOCAL, FILE, NOTHING | KIND(FILE)),
                                        FIELD(PROPERTY, TYPE, TYPE_REFERENCE),
                                        FIELD(PROPERTY, FILE, NOTHING | KIND(FILE)),
                                        FIELD(IMPORT, SCOPE, NOTHING | SCOPES),
                                        FIELD(IMPORT, ENTITY, NOTHING | TYPE_NAME | ENTITIES)};

enum { TAG_CLASS = 0x02, TAG_ENUMERATION = 0x04, TAG_UNION = 0x17, TAG_MEMBER_POINTER = 0x1F };
enum { FLAG_ARTIFICIAL = 1 << 6, REFERENCE_FLAGS = 3 << 13 };

// The DWARF tags that each node with a tag field may have, which is its first number.
static const uint16_t allowed_tags[IR_DI_KIND_LIMIT][12] = {
    [IR_DI_BASIC_TYPE] = {0x24, 0x3B},
    [IR_DI_DERIVED_TYPE] = {0x0D, 0x0F, 0x10, 0x16, 0x1C, TAG_MEMBER_POINTER, 0x26, 0x2A, 0x35, 0x37, 0x42},
    [IR_DI_COMPOSITE_TYPE] = {0x01, TAG_CLASS, TAG_ENUMERATION, 0x13, 0x15, TAG_UNION},
    [IR_DI_TEMPLATE_VALUE] = {0x30, 0x4106, 0x4107},
    [IR_DI_LOCAL] = {IR_DWARF_AUTO_VARIABLE, IR_DWARF_ARGUMENT_VARIABLE},
    [IR_DI_IMPORT] = {0x08, 0x3A}};

static uint16_t tag_of(const IrModule *module, IrMetadata node) {
  return (uint16_t)ir_debug_number(module, node, 1);
}

static bool holds(Verifier *verifier, IrMetadata node, uint64_t allowed) {
  const IrMetadataNode *entry = ir_metadata(verifier->module, node);
  switch (entry->kind) {
  case IR_METADATA_NULL: return allowed & NOTHING;
  case IR_METADATA_STRING:
    return allowed & TYPE_NAME && entry->count && VECTOR_PUSH(verifier->context, &verifier->type_names, node);
  case IR_METADATA_VALUE: return allowed & CONSTANT;
  case IR_METADATA_TUPLE: return allowed & TUPLE;
  default: return allowed >> entry->debug_kind & 1;
  }
}

static bool verify_field(Verifier *verifier, IrMetadata node, const FieldRule *rule) {
  const IrModule *module = verifier->module;
  IrMetadata operand = ir_md_operand(module, node, rule->slot);
  bool valid = holds(verifier, operand, rule->allowed);
  for (uint32_t index = 0; valid && rule->elements && index < ir_md_count(module, operand); index++)
    valid = holds(verifier, ir_md_operand(module, operand, index), rule->elements);
  if (valid)
    return true;
  const IrDebugLayout *layout = ir_debug_layout(rule->node);
  const IrDebugField *field = layout->fields;
  while (!ir_debug_field_is_operand(field) || field->slot != rule->slot)
    field++;
  return verify_fault(verifier, "the '%s' of a %s holds the wrong kind of metadata", field->name,
                      layout->name);
}

// Where the expression's bit piece starts, 0 if it has none, or UINT32_MAX if it is not well-formed.
static uint32_t find_piece(const IrModule *module, IrMetadata expression) {
  uint64_t count = ir_debug_number(module, expression, 0);
  uint32_t at = 1;
  while (at <= count) {
    uint64_t operation = ir_debug_number(module, expression, at);
    if (operation == IR_DWARF_BIT_PIECE && at + 2 == count)
      return at;
    if (operation != IR_DWARF_PLUS && operation != IR_DWARF_DEREF)
      return UINT32_MAX;
    at += operation == IR_DWARF_PLUS ? 2 : 1;
  }
  return at == count + 1 ? 0 : UINT32_MAX;
}

static bool has_text(const IrModule *module, IrMetadata node, uint32_t slot) {
  return ir_md_as_string(module, ir_md_operand(module, node, slot)).size != 0;
}

static bool has_file_name(const IrModule *module, IrMetadata node, uint32_t slot) {
  return has_text(module, ir_md_operand(module, node, slot), IR_DI_FILE_FILENAME);
}

static const char *flags_problem(const IrModule *module, IrMetadata node, uint32_t slot) {
  return (ir_debug_number(module, node, slot) & REFERENCE_FLAGS) == REFERENCE_FLAGS
             ? "is flagged as both kinds of reference"
             : nullptr;
}

static const char *unit_problem(const IrModule *module, IrMetadata unit) {
  IrMetadata enums = ir_md_operand(module, unit, IR_DI_COMPILE_UNIT_ENUMS);
  for (uint32_t index = 0; index < ir_md_count(module, enums); index++)
    if (tag_of(module, ir_md_operand(module, enums, index)) != TAG_ENUMERATION)
      return "lists another type among its enums";
  return has_file_name(module, unit, IR_DI_COMPILE_UNIT_FILE) ? nullptr : "has no file name";
}

static const char *subprogram_problem(Verifier *verifier, IrMetadata node) {
  const IrModule *module = verifier->module;
  IrValue function = ir_md_as_value(module, ir_md_operand(module, node, IR_DI_SUBPROGRAM_FUNCTION));
  const IrTypeInfo *pointer = ir_type(module, ir_constant(module, function)->type);
  if (function &&
      (pointer->kind != IR_TYPE_POINTER || ir_type_kind(module, pointer->element) != IR_TYPE_FUNCTION))
    return "names something other than a function";
  if (ir_debug_number(module, ir_md_operand(module, node, IR_DI_SUBPROGRAM_DECLARATION),
                      IR_DI_SUBPROGRAM_IS_DEFINITION))
    return "has a definition as its declaration";
  if (ir_as_function(module, function))
    VECTOR_PUSH(verifier->context, &verifier->subprograms, node);
  return flags_problem(module, node, IR_DI_SUBPROGRAM_FLAGS);
}

// What is wrong with a node whose fields hold the right kinds, or NULL.
static const char *problem_of(Verifier *verifier, IrMetadata node) {
  const IrModule *module = verifier->module;
  uint16_t tag = tag_of(module, node);
  switch (ir_debug_kind(module, node)) {
  case IR_DI_GENERIC: return tag ? nullptr : "has no tag";
  case IR_DI_SUBRANGE:
    return (int64_t)ir_debug_number(module, node, IR_DI_SUBRANGE_COUNT) < -1 ? "has a negative count"
                                                                             : nullptr;
  case IR_DI_DERIVED_TYPE:
    return tag != TAG_MEMBER_POINTER ||
                   holds(verifier, ir_md_operand(module, node, IR_DI_DERIVED_TYPE_EXTRA_DATA), TYPE_REFERENCE)
               ? nullptr
               : "points to a member of what is not a type";
  case IR_DI_COMPOSITE_TYPE:
    if ((tag == TAG_CLASS || tag == TAG_UNION) && !has_file_name(module, node, IR_DI_COMPOSITE_TYPE_FILE))
      return "is a class or a union, and has no file name";
    return flags_problem(module, node, IR_DI_COMPOSITE_TYPE_FLAGS);
  case IR_DI_SUBROUTINE_TYPE: return flags_problem(module, node, IR_DI_SUBROUTINE_TYPE_FLAGS);
  case IR_DI_COMPILE_UNIT: return unit_problem(module, node);
  case IR_DI_SUBPROGRAM: return subprogram_problem(verifier, node);
  case IR_DI_BLOCK:
    return !ir_debug_number(module, node, IR_DI_BLOCK_LINE) &&
                   ir_debug_number(module, node, IR_DI_BLOCK_COLUMN)
               ? "has a column but no line"
               : nullptr;
  case IR_DI_MODULE: return has_text(module, node, IR_DI_MODULE_NAME) ? nullptr : "has no name";
  case IR_DI_GLOBAL:
    if (ir_as_function(module, ir_md_as_value(module, ir_md_operand(module, node, IR_DI_GLOBAL_VARIABLE))))
      return "names a function";
    return has_text(module, node, IR_DI_GLOBAL_NAME) ? nullptr : "has no name";
  case IR_DI_EXPRESSION: return find_piece(module, node) == UINT32_MAX ? "is not well-formed" : nullptr;
  default: return nullptr;
  }
}

bool verify_debug_node(Verifier *verifier, IrMetadata node) {
  unsigned kind = ir_debug_kind(verifier->module, node);
  for (const FieldRule *rule = field_rules; rule < field_rules + COUNT_OF(field_rules) && rule->node <= kind;
       rule++)
    if (rule->node == kind && !verify_field(verifier, node, rule))
      return false;
  const uint16_t *tag = allowed_tags[kind];
  while (*tag && *tag != tag_of(verifier->module, node))
    tag++;
  const char *problem = *tag || tag == allowed_tags[kind] ? problem_of(verifier, node) : "has the wrong tag";
  return !problem || verify_fault(verifier, "a %s %s", ir_debug_layout(kind)->name, problem);
}

// One step towards the location that was inlined into, the subprogram, or the type that has a size; 0 there.
static IrMetadata step_from(const IrModule *module, IrMetadata node) {
  switch (ir_debug_kind(module, node)) {
  case IR_DI_LOCATION: return ir_md_operand(module, node, IR_DI_LOCATION_INLINED_AT);
  case IR_DI_BLOCK: return ir_md_operand(module, node, IR_DI_BLOCK_SCOPE);
  case IR_DI_FILE_BLOCK: return ir_md_operand(module, node, IR_DI_FILE_BLOCK_SCOPE);
  case IR_DI_DERIVED_TYPE:
    return ir_debug_number(module, node, IR_DI_DERIVED_TYPE_SIZE)
               ? 0
               : ir_md_operand(module, node, IR_DI_DERIVED_TYPE_BASE_TYPE);
  default: return 0;
  }
}

// Takes every step, and remembers the end for each node on the way. A cycle ends where it closes.
static IrMetadata end_of_chain(Verifier *verifier, IrMetadata start) {
  const IrModule *module = verifier->module;
  if (!verifier->chain_ends &&
      !(verifier->chain_ends = HEAP_NEW(verifier->context, IrMetadata, module->metadata.count)))
    return 0;
  IrMetadata *ends = verifier->chain_ends, node = start;
  for (; !ends[node] && step_from(module, node); node = step_from(module, node))
    ends[node] = node;
  IrMetadata end = ends[node] ? ends[node] : node;
  for (node = start; node != end && ends[node] == node; node = step_from(module, node))
    ends[node] = end;
  return end;
}

static IrMetadata subprogram_of(Verifier *verifier, IrMetadata scope) {
  IrMetadata end = end_of_chain(verifier, scope);
  return ir_debug_kind(verifier->module, end) == IR_DI_SUBPROGRAM ? end : 0;
}

static IrMetadata node_in(const IrModule *module, IrValue argument) {
  const IrConstant *constant = ir_constant(module, argument);
  return constant->kind == IR_CONSTANT_METADATA ? constant->detail : 0;
}

bool verify_debug_call(Verifier *verifier, IrValue call) {
  const IrModule *module = verifier->module;
  const IrInstruction *instruction = ir_instruction(verifier->body, call);
  const IrValue *arguments = ir_operands(verifier->body, instruction),
                *callee = arguments + instruction->operand_count - 1;
  IrMetadata subject = node_in(module, arguments[0]), variable = node_in(module, callee[-2]),
             expression = node_in(module, callee[-1]), location = ir_location(verifier->body, call);
  const IrMetadataNode *entry = ir_metadata(module, subject);
  if (entry->kind == IR_METADATA_STRING || ir_md_count(module, subject))
    return verify_fault(verifier, "expected a value or an empty node as the subject of the debug intrinsic");
  if (ir_debug_kind(module, variable) != IR_DI_LOCAL || ir_debug_kind(module, expression) != IR_DI_EXPRESSION)
    return verify_fault(verifier, "expected a DILocalVariable and a DIExpression in the debug intrinsic");
  if (!location)
    return verify_fault(verifier, "a debug intrinsic needs a !dbg location");
  if (!verify_node(verifier, subject) || !verify_node(verifier, variable) ||
      !verify_node(verifier, expression))
    return false;
  IrMetadata declared_in = subprogram_of(verifier, ir_md_operand(module, variable, IR_DI_LOCAL_SCOPE));
  IrMetadata used_in = subprogram_of(verifier, ir_md_operand(module, location, IR_DI_LOCATION_SCOPE));
  if (declared_in && used_in && declared_in != used_in)
    return verify_fault(verifier, "the variable and the !dbg location belong to different subprograms");
  return !find_piece(module, expression) || (VECTOR_PUSH(verifier->context, &verifier->pieces, variable) &&
                                             VECTOR_PUSH(verifier->context, &verifier->pieces, expression));
}

static bool describes(const IrModule *module, IrMetadata subprogram, const IrFunction *function) {
  uint32_t name = has_text(module, subprogram, IR_DI_SUBPROGRAM_LINKAGE_NAME) ? IR_DI_SUBPROGRAM_LINKAGE_NAME
                                                                              : IR_DI_SUBPROGRAM_NAME;
  return ir_md_as_value(module, ir_md_operand(module, subprogram, IR_DI_SUBPROGRAM_FUNCTION)) ==
             function->symbol.value ||
         string_equal(ir_md_as_string(module, ir_md_operand(module, subprogram, name)),
                      function->symbol.name);
}

// LLVM 3.7 objects to a foreign subprogram only if the first location in it lies in a lexical block.
static bool verify_locations_belong(Verifier *verifier, const IrFunction *function) {
  const IrModule *module = verifier->module;
  NumberMap seen = {};
  bool valid = true;
  for (IrValue value = 1; valid && value < function->body.locations.count; value++) {
    IrMetadata outermost = end_of_chain(verifier, function->body.locations.items[value]);
    IrMetadata scope = ir_md_operand(module, outermost, IR_DI_LOCATION_SCOPE),
               owner = subprogram_of(verifier, scope);
    if (!outermost || number_map_get(&seen, owner))
      continue;
    valid = number_map_set(verifier->context, &seen, owner, true);
    if (scope != owner && !describes(module, owner, function)) {
      *verifier->fault = (IrFault){nullptr, function, value};
      valid = verify_fault(verifier, "the !dbg location lies in the subprogram of another function");
    }
  }
  number_map_free(verifier->context, &seen);
  return valid;
}

static bool verify_piece(Verifier *verifier, const StringMap *types, IrMetadata variable,
                         IrMetadata expression) {
  const IrModule *module = verifier->module;
  IrMetadata type = end_of_chain(verifier, ir_md_operand(module, variable, IR_DI_LOCAL_TYPE));
  if (ir_metadata(module, type)->kind == IR_METADATA_STRING)
    type = string_map_get(types, ir_md_as_string(module, type));
  unsigned kind = ir_debug_kind(module, type);
  uint64_t whole = kind == IR_DI_BASIC_TYPE       ? ir_debug_number(module, type, IR_DI_BASIC_TYPE_SIZE)
                   : kind == IR_DI_DERIVED_TYPE   ? ir_debug_number(module, type, IR_DI_DERIVED_TYPE_SIZE)
                   : kind == IR_DI_COMPOSITE_TYPE ? ir_debug_number(module, type, IR_DI_COMPOSITE_TYPE_SIZE)
                                                  : 0;
  uint32_t at = find_piece(module, expression),
           offset = (uint32_t)ir_debug_number(module, expression, at + 1),
           size = (uint32_t)ir_debug_number(module, expression, at + 2);
  if (!whole || ir_debug_number(module, variable, IR_DI_LOCAL_FLAGS) & FLAG_ARTIFICIAL ||
      (offset + size <= whole && size != whole))
    return true;
  return verify_fault(verifier, "the piece of %u bits at bit %u is not a proper part of the variable '%.*s'",
                      (unsigned)size, (unsigned)offset,
                      SHOW(ir_md_as_string(module, ir_md_operand(module, variable, IR_DI_LOCAL_NAME))));
}

static bool verify_type_names(Verifier *verifier, const IrNamedMetadata *units, StringMap *types) {
  const IrModule *module = verifier->module;
  for (uint32_t unit = 0; unit < units->count; unit++) {
    IrMetadata retained = ir_md_operand(module, units->operands[unit], IR_DI_COMPILE_UNIT_RETAINED_TYPES);
    for (uint32_t index = 0; index < ir_md_count(module, retained); index++) {
      IrMetadata type = ir_md_operand(module, retained, index);
      String name = ir_md_as_string(module, ir_md_operand(module, type, IR_DI_COMPOSITE_TYPE_IDENTIFIER));
      if (name.size && !string_map_get(types, name) && !string_map_set(verifier->context, types, name, type))
        return false;
    }
  }
  for (uint32_t index = 0; index < verifier->type_names.count; index++) {
    String name = ir_md_as_string(module, verifier->type_names.items[index]);
    if (!string_map_get(types, name))
      return verify_fault(verifier, "no unit retains a debug type with the identifier \"%.*s\"", SHOW(name));
  }
  for (uint32_t index = 0; index < verifier->pieces.count; index += 2)
    if (!verify_piece(verifier, types, verifier->pieces.items[index], verifier->pieces.items[index + 1]))
      return false;
  return true;
}

bool verify_debug_links(Verifier *verifier) {
  const IrModule *module = verifier->module;
  for (uint32_t index = 0; index < verifier->subprograms.count; index++) {
    IrMetadata named = ir_md_operand(module, verifier->subprograms.items[index], IR_DI_SUBPROGRAM_FUNCTION);
    // The marks on values are of no further use, and serve to take each function once.
    bool *done = &verifier->checked_constants[ir_index(ir_md_as_value(module, named))];
    if (!*done && !verify_locations_belong(verifier, ir_as_function(module, ir_md_as_value(module, named))))
      return false;
    *done = true;
  }
  const IrNamedMetadata *units = ir_named_metadata(module, STRING("llvm.dbg.cu"));
  StringMap types = {};
  bool valid = !units || verify_type_names(verifier, units, &types);
  string_map_free(verifier->context, &types);
  return valid;
}
