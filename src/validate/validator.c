#include "validate/validator.h"

#include "container/container.h"
#include "ir/debug_info.h"

static bool is_debug_call(const IrModule *module, const IrBody *body, const IrInstruction *instruction) {
  const IrFunction *callee = ir_callee(module, body, instruction);
  return callee && string_starts_with(callee->symbol.name, STRING("llvm.dbg."));
}

// The debug module has the same instructions, with calls to llvm.dbg.* between them.
static void match_debug_locations(Validator *validator, const IrFunction *function) {
  const IrModule *debug = validator->debug;
  const IrFunction *twin = ir_as_function(debug, ir_find_symbol(debug, function->symbol.name));
  validator->located = function;
  validator->debug_locations.count = 0;
  for (IrValue value = 0; twin && value < twin->body.instructions.count; value++) {
    const IrInstruction *instruction = ir_instruction(&twin->body, value);
    uint32_t position = validator->debug_locations.count;
    if (is_debug_call(debug, &twin->body, instruction))
      continue;
    if (position == function->body.instructions.count ||
        instruction->opcode != ir_instruction(&function->body, position)->opcode ||
        !VECTOR_PUSH(validator->context, &validator->debug_locations, ir_location(&twin->body, value)))
      return;
  }
}

static IrSourcePosition source_position(Validator *validator, const IrFunction *function,
                                        IrValue instruction) {
  IrMetadata own = ir_location(&function->body, instruction);
  if (own || !validator->debug)
    return ir_source_position(validator->module, own);
  if (validator->located != function)
    match_debug_locations(validator, function);
  const IdVector *locations = &validator->debug_locations;
  return ir_source_position(validator->debug,
                            instruction < locations->count ? locations->items[instruction] : 0);
}

static Place place_in_function(Validator *validator, const IrFunction *function, IrValue instruction) {
  Place place = {};
  if (!function || validator->context->message_count == DXK_MOST_MESSAGES)
    return place;
  // A leading 01 only tells LLVM that the name is already mangled.
  String name = string_skip(function->symbol.name, string_starts_with(function->symbol.name, STRING("\1")));
  Arena *arena = &validator->context->arena;
  IrSourcePosition source = {};
  if (instruction) {
    place.excerpt = text_instruction(&validator->excerpts, function, instruction);
    source = source_position(validator, function, instruction);
  }
  place.name = source.line ? arena_format(arena, "function %.*s at %.*s:%u:%u", SHOW(name), SHOW(source.file),
                                          (unsigned)source.line, (unsigned)source.column)
                           : arena_format(arena, "function %.*s", SHOW(name));
  return place;
}

#define REPORT(validator, severity, rule, place, format)                                                     \
  do {                                                                                                       \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    context_report_list((validator)->context, severity, rule_name(rule), place, format, arguments);          \
    va_end(arguments);                                                                                       \
  } while (0)

void finding(Validator *validator, Rule rule, const char *format, ...) {
  REPORT(validator, DXK_ERROR, rule, (Place){}, format);
}

void finding_in(Validator *validator, Rule rule, String place, const char *format, ...) {
  REPORT(validator, DXK_ERROR, rule, (Place){.name = place}, format);
}

void finding_at(Validator *validator, Rule rule, const IrFunction *function, IrValue instruction,
                const char *format, ...) {
  REPORT(validator, DXK_ERROR, rule, place_in_function(validator, function, instruction), format);
}

void warning_at(Validator *validator, Rule rule, const IrFunction *function, IrValue instruction,
                const char *format, ...) {
  if (validator_warns(validator))
    REPORT(validator, validator->options.strict ? DXK_ERROR : DXK_WARNING, rule,
           place_in_function(validator, function, instruction), format);
}

String place_of_part(Validator *validator, uint32_t name) {
  return arena_format(&validator->context->arena, "part %s", part_name(name).text);
}

uint64_t validator_size_of(Validator *validator, IrType type) {
  if (!validator->layout.module)
    ir_layout_begin(&validator->layout, validator->module, validator->module->data_layout);
  return ir_layout_of(&validator->layout, type).size;
}
