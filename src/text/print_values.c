// Types, constants, operands and attributes.
#include "base/floats.h"
#include "text/printer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_SPELLING = 1024 };

bool print_grow(Printer *printer, size_t size) {
  return context_ok(printer->context) &&
         WITHIN_LIMIT(printer->context, PRINTED_TEXT, (uint64_t)printer->out.size + size) &&
         buffer_grow(&printer->out, size + PRINT_PIECE);
}

bool print_prepare(Printer *printer) {
  const IrModule *module = printer->module;
  Context *context = printer->context;
  return context_ok(context) && VECTOR_RESIZE(context, &printer->types, module->types.count) &&
         VECTOR_RESIZE(context, &printer->constants, module->constants.count) &&
         VECTOR_RESIZE(context, &printer->metadata.numbers, module->metadata.count) &&
         VECTOR_RESIZE(context, &printer->attribute_groups.numbers, module->attribute_sets.count);
}

void print_release(Printer *printer) {
  Context *context = printer->context;
  buffer_free(&printer->spellings);
  VECTOR_FREE(context, &printer->types);
  VECTOR_FREE(context, &printer->constants);
  VECTOR_FREE(context, &printer->metadata.numbers);
  VECTOR_FREE(context, &printer->metadata.order);
  VECTOR_FREE(context, &printer->attribute_groups.numbers);
  VECTOR_FREE(context, &printer->attribute_groups.order);
  VECTOR_FREE(context, &printer->visits);
  VECTOR_FREE(context, &printer->locals);
  VECTOR_FREE(context, &printer->blocks);
  number_map_free(context, &printer->unnamed_structs);
  number_map_free(context, &printer->unnamed_symbols);
  number_map_free(context, &printer->owners);
}

Spelling print_remember(Printer *printer, size_t start) {
  size_t size = printer->out.size - start;
  if (!size || size > LONGEST_SPELLING || !buffer_reserve(&printer->spellings, size + PRINT_PIECE))
    return (Spelling){0, 0};
  Spelling spelling = {(uint32_t)printer->spellings.size, (uint32_t)size};
  buffer_append(&printer->spellings, printer->out.data + start, size);
  return spelling;
}

uint32_t print_number_of(Printer *printer, Numbering *numbering, uint32_t id) {
  if (!numbering->numbers.items[id] && VECTOR_PUSH(printer->context, &numbering->order, id))
    numbering->numbers.items[id] = numbering->order.count;
  return numbering->numbers.items[id] - 1;
}

void print_word(Printer *printer, const char *word) {
  word = word ? word : "<unknown>";
  print_bytes(printer, word, strlen(word));
}

void print_number(Printer *printer, uint64_t number) {
  if (number >= 10)
    buffer_unsigned(&printer->out, number);
  else
    print_bytes(printer, &"0123456789"[number], 1);
}

void print_quoted(Printer *printer, String text) {
  PRINT(printer, "\"");
  if (print_reserve(printer, text.size))
    ir_write_escaped(text, &printer->out);
  PRINT(printer, "\"");
}

static void print_name(Printer *printer, char sigil, String name) {
  print_bytes(printer, &sigil, 1);
  if (print_reserve(printer, name.size))
    ir_write_name(name, &printer->out);
}

void print_alignment(Printer *printer, const char *lead, unsigned alignment) {
  if (alignment) {
    print_word(printer, lead);
    print_number(printer, UINT64_C(1) << ((alignment - 1) & 63));
  }
}

void print_convention(Printer *printer, uint32_t convention) {
  if (convention == 8 || convention == 9) {
    print_word(printer, convention == 8 ? "fastcc" : "coldcc");
  } else {
    PRINT(printer, "cc");
    print_number(printer, convention);
  }
}

static void print_math_flags(Printer *printer, unsigned flags) {
  static const struct {
    unsigned bit;
    const char *word;
  } words[] = {{IR_REASSOCIATE, " reassoc"}, {IR_NO_NANS, " nnan"},    {IR_NO_INFINITIES, " ninf"},
               {IR_NO_SIGNED_ZEROS, " nsz"}, {IR_RECIPROCAL, " arcp"}, {IR_CONTRACT, " contract"},
               {IR_APPROXIMATE, " afn"}};
  if (flags & IR_FAST) {
    PRINT(printer, " fast");
    return;
  }
  for (size_t i = 0; i < COUNT_OF(words); i++)
    if (flags & words[i].bit)
      print_word(printer, words[i].word);
}

void print_operation_flags(Printer *printer, unsigned opcode, unsigned flags) {
  if (flags & IR_MATH_FLAGS)
    print_math_flags(printer, flags & (printer->modern ? IR_MATH_FLAGS : IR_LEGACY_MATH_FLAGS));
  switch (opcode) {
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
  case IR_SHL:
    if (flags & IR_NO_UNSIGNED_WRAP)
      PRINT(printer, " nuw");
    if (flags & IR_NO_SIGNED_WRAP)
      PRINT(printer, " nsw");
    break;
  case IR_UDIV:
  case IR_SDIV:
  case IR_LSHR:
  case IR_ASHR:
    if (flags & IR_EXACT)
      PRINT(printer, " exact");
    break;
  case IR_GEP:
    if (flags & IR_IN_BOUNDS)
      PRINT(printer, " inbounds");
    break;
  default: break;
  }
}

static void print_inner_type(Printer *printer, IrType type, unsigned depth) {
  if (printer->types.items[type].size)
    print_spelling(printer, printer->types.items[type]);
  else
    print_new_type(printer, type, depth + 1);
}

static void print_members(Printer *printer, const IrTypeInfo *type, unsigned depth) {
  for (uint64_t i = 0; i < type->count; i++) {
    if (i)
      PRINT(printer, ", ");
    print_inner_type(printer, type->members[i], depth);
  }
}

void print_struct_body(Printer *printer, const IrTypeInfo *type, unsigned depth) {
  if (type->opaque) {
    PRINT(printer, "opaque");
  } else if (!type->count) {
    print_word(printer, type->packed ? "<{}>" : "{}");
  } else {
    print_word(printer, type->packed ? "<{ " : "{ ");
    print_members(printer, type, depth);
    print_word(printer, type->packed ? " }>" : " }");
  }
}

static void print_pointer_type(Printer *printer, const IrTypeInfo *type, unsigned depth) {
  bool typed = type->element && !printer->options.modern;
  if (typed)
    print_inner_type(printer, type->element, depth);
  else
    PRINT(printer, "ptr");
  if (type->count) {
    PRINT(printer, " addrspace(");
    print_number(printer, type->count);
    PRINT(printer, ")");
  }
  if (typed)
    PRINT(printer, "*");
}

static void print_target_type(Printer *printer, const IrTypeInfo *type, unsigned depth) {
  PRINT(printer, "target(");
  print_quoted(printer, type->name);
  if (type->count)
    PRINT(printer, ", ");
  print_members(printer, type, depth);
  for (unsigned i = 0; i < type->number_count; i++) {
    PRINT(printer, ", ");
    print_number(printer, type->members[type->count + i]);
  }
  PRINT(printer, ")");
}

static void print_struct_name(Printer *printer, IrType id, const IrTypeInfo *type) {
  if (type->name.size) {
    print_name(printer, '%', type->name);
    return;
  }
  uint32_t number = number_map_get(&printer->unnamed_structs, id);
  PRINT(printer, "%");
  print_number(printer, number ? number - 1 : id);
}

void print_new_type(Printer *printer, IrType type, unsigned depth) {
  if (!context_ok(printer->context) || !WITHIN_LIMIT(printer->context, NESTING, depth))
    return;
  const IrTypeInfo *info = ir_type(printer->module, type);
  size_t start = printer->out.size;
  switch (info->kind) {
  case IR_TYPE_POINTER: print_pointer_type(printer, info, depth); break;
  case IR_TYPE_TARGET: print_target_type(printer, info, depth); break;
  case IR_TYPE_ARRAY:
  case IR_TYPE_VECTOR:
    print_word(printer, info->kind == IR_TYPE_ARRAY ? "[" : "<");
    print_number(printer, info->count);
    PRINT(printer, " x ");
    print_inner_type(printer, info->element, depth);
    print_word(printer, info->kind == IR_TYPE_ARRAY ? "]" : ">");
    break;
  case IR_TYPE_STRUCT:
    if (info->identified)
      print_struct_name(printer, type, info);
    else
      print_struct_body(printer, info, depth);
    break;
  case IR_TYPE_FUNCTION:
    print_inner_type(printer, info->element, depth);
    PRINT(printer, " (");
    print_members(printer, info, depth);
    print_word(printer, !info->variadic ? ")" : info->count ? ", ...)" : "...)");
    break;
  default: ir_write_type(printer->module, type, &printer->out); break;
  }
  printer->types.items[type] = print_remember(printer, start);
}

// A positive number to seven digits: `digits` (1000000 to 9999999) times ten to the power of `exponent` - 6.
typedef struct Decimal {
  uint32_t digits;
  int exponent;
} Decimal;

// The C library's conversions, used so that the locale's decimal point plays no part.
static bool exact_decimal_slowly(double value, Decimal *decimal) {
  char text[48];
  snprintf(text, sizeof text, "%.6e", value);
  const char *at = text;
  *decimal = (Decimal){0, 0};
  for (; *at && *at != 'e'; at++)
    if (*at >= '0' && *at <= '9')
      decimal->digits = decimal->digits * 10 + (uint32_t)(*at - '0');
  decimal->exponent = *at ? (int)strtol(at + 1, nullptr, 10) : 0;
  snprintf(text, sizeof text, "%lue%d", (unsigned long)decimal->digits, decimal->exponent - 6);
  return strtod(text, nullptr) == value;
}

// Whether seven digits read back as exactly `value`. A double holds the powers of ten up to the 22nd, so one
// multiplication or division by them rounds just as reading the text would.
static bool exact_decimal(double value, Decimal *decimal) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                  1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  if (value < 1e-15 || value >= 1e28)
    return exact_decimal_slowly(value, decimal);
  int binary_exponent = (int)(double_to_bits(value) >> 52) - 1023;
  // 0.30103 is log10(2), so this starts at the decimal exponent or one below it.
  for (int exponent = (binary_exponent * 30103 + 10000000) / 100000 - 100;; exponent++) {
    double power = powers[abs(exponent - 6)];
    double digits = (double)(uint64_t)((exponent < 6 ? value * power : value / power) + 0.5);
    if (digits < 1e7) {
      *decimal = (Decimal){(uint32_t)digits, exponent};
      return (exponent < 6 ? digits / power : digits * power) == value;
    }
  }
}

static void print_digits(Printer *printer, uint64_t value, unsigned count, unsigned base) {
  char text[16];
  for (unsigned i = count; i--; value /= base)
    text[i] = "0123456789ABCDEF"[value % base];
  print_bytes(printer, text, count);
}

static void print_float(Printer *printer, const IrConstant *constant) {
  unsigned width = ir_bit_width(printer->module, constant->type);
  if (width == 16) {
    PRINT(printer, "0xH");
    print_digits(printer, constant->bits, 4, 16);
    return;
  }
  uint64_t bits = width == 32 ? float_convert(constant->bits, 32, 64) : constant->bits;
  double magnitude = fabs(double_from_bits(bits));
  Decimal decimal = {0, 0};
  if (!isfinite(magnitude) || (magnitude != 0 && !exact_decimal(magnitude, &decimal))) {
    PRINT(printer, "0x");
    print_digits(printer, bits, (bit_length(bits) + 3) / 4, 16);
    return;
  }
  if (bits >> 63)
    PRINT(printer, "-");
  print_digits(printer, decimal.digits / 1000000, 1, 10);
  PRINT(printer, ".");
  print_digits(printer, decimal.digits, 6, 10);
  print_bytes(printer, decimal.exponent < 0 ? "e-" : "e+", 2);
  print_digits(printer, (uint64_t)abs(decimal.exponent), abs(decimal.exponent) < 100 ? 2 : 3, 10);
}

static bool is_string(const IrModule *module, const IrConstant *constant) {
  const IrTypeInfo *type = ir_type(module, constant->type);
  if (type->kind != IR_TYPE_ARRAY || type->element != IR_I8)
    return false;
  for (uint32_t i = 0; i < constant->operand_count; i++)
    if (ir_constant(module, constant->operands[i])->kind != IR_CONSTANT_INTEGER)
      return false;
  return true;
}

static void print_constant_operands(Printer *printer, const IrConstant *constant, unsigned depth) {
  for (uint32_t i = 0; i < constant->operand_count; i++) {
    if (i)
      PRINT(printer, ", ");
    print_other_value(printer, constant->operands[i], true, depth + 1);
  }
}

// An integer too wide for `bits` is held as 32-bit words, lowest first.
static void print_wide_integer(Printer *printer, const IrConstant *constant) {
  PRINT(printer, "u0x");
  for (uint32_t i = constant->operand_count; i--;)
    print_digits(printer, ir_constant(printer->module, constant->operands[i])->bits, 8, 16);
}

static void print_aggregate(Printer *printer, const IrConstant *constant, unsigned depth) {
  if (ir_type_kind(printer->module, constant->type) == IR_TYPE_INTEGER) {
    print_wide_integer(printer, constant);
    return;
  }
  if (is_string(printer->module, constant)) {
    PRINT(printer, "c\"");
    for (uint32_t i = 0; i < constant->operand_count; i++) {
      char character = (char)ir_constant(printer->module, constant->operands[i])->bits;
      ir_write_escaped((String){&character, 1}, &printer->out);
    }
    PRINT(printer, "\"");
    return;
  }
  static const char *const brackets[][2] = {{"[", "]"}, {"<", ">"}, {"{ ", " }"}, {"<{ ", " }>"}};
  const IrTypeInfo *type = ir_type(printer->module, constant->type);
  unsigned shape = type->kind == IR_TYPE_STRUCT ? 2 + type->packed : type->kind == IR_TYPE_VECTOR;
  print_word(printer, brackets[shape][0]);
  print_constant_operands(printer, constant, depth);
  print_word(printer, brackets[shape][1]);
}

static void print_expression(Printer *printer, const IrConstant *constant, unsigned depth) {
  print_word(printer, ir_opcode_name(constant->opcode));
  print_operation_flags(printer, constant->opcode, constant->flags);
  if (constant->opcode == IR_ICMP || constant->opcode == IR_FCMP) {
    PRINT(printer, " ");
    print_word(printer, ir_predicate_name(constant->detail));
  }
  PRINT(printer, " (");
  if (constant->opcode == IR_GEP) {
    print_type(printer, constant->detail);
    PRINT(printer, ", ");
  }
  print_constant_operands(printer, constant, depth);
  if (ir_is_cast(constant->opcode)) {
    PRINT(printer, " to ");
    print_type(printer, constant->type);
  }
  PRINT(printer, ")");
}

static void number_symbol(Printer *printer, const IrSymbol *symbol) {
  NumberMap *numbers = &printer->unnamed_symbols;
  if (!symbol->name.size && !number_map_get(numbers, symbol->value))
    number_map_set(printer->context, numbers, symbol->value, numbers->entries.count + 1);
}

void print_symbol_name(Printer *printer, const IrSymbol *symbol) {
  if (symbol->name.size) {
    print_name(printer, '@', symbol->name);
    return;
  }
  if (!printer->unnamed_symbols.entries.count) {
    for (uint32_t i = 0; i < printer->module->globals.count; i++)
      number_symbol(printer, &printer->module->globals.items[i]->symbol);
    for (uint32_t i = 0; i < printer->module->functions.count; i++)
      number_symbol(printer, &printer->module->functions.items[i]->symbol);
  }
  number_symbol(printer, symbol);
  PRINT(printer, "@");
  print_number(printer, number_map_get(&printer->unnamed_symbols, symbol->value) - 1);
}

static void print_constant(Printer *printer, const IrConstant *constant, unsigned depth) {
  const IrModule *module = printer->module;
  switch (constant->kind) {
  case IR_CONSTANT_INTEGER:
    if (constant->type == IR_I1)
      print_word(printer, constant->bits ? "true" : "false");
    else
      buffer_signed(&printer->out, ir_signed_value(module, constant));
    break;
  case IR_CONSTANT_FLOAT: print_float(printer, constant); break;
  case IR_CONSTANT_NULL:
    print_word(printer, ir_type_kind(module, constant->type) == IR_TYPE_POINTER ? "null" : "zeroinitializer");
    break;
  case IR_CONSTANT_UNDEF: PRINT(printer, "undef"); break;
  case IR_CONSTANT_POISON: PRINT(printer, "poison"); break;
  case IR_CONSTANT_AGGREGATE: print_aggregate(printer, constant, depth); break;
  case IR_CONSTANT_EXPRESSION: print_expression(printer, constant, depth); break;
  case IR_CONSTANT_GLOBAL: print_symbol_name(printer, &constant->global->symbol); break;
  case IR_CONSTANT_FUNCTION: print_symbol_name(printer, &constant->function->symbol); break;
  case IR_CONSTANT_METADATA: print_metadata_operand(printer, constant->detail); break;
  default: PRINT(printer, "<badref>"); break;
  }
}

static void print_constant_operand(Printer *printer, IrValue value, bool typed, unsigned depth) {
  ConstantSpellings *spellings = &printer->constants.items[ir_index(value)];
  Spelling *spelling = typed ? &spellings->typed : &spellings->bare;
  if (spelling->size) {
    print_spelling(printer, *spelling);
    return;
  }
  if (!context_ok(printer->context) || !WITHIN_LIMIT(printer->context, NESTING, depth))
    return;
  const IrConstant *constant = ir_constant(printer->module, value);
  size_t start = printer->out.size;
  if (typed) {
    print_type(printer, constant->type);
    PRINT(printer, " ");
  }
  print_constant(printer, constant, depth);
  *spelling = print_remember(printer, start);
}

static void print_local(Printer *printer, const Label *label, String name) {
  if (label && label->size)
    print_label(printer, label);
  else if (name.size)
    print_name(printer, '%', name);
  else
    PRINT(printer, "<badref>");
}

void print_other_value(Printer *printer, IrValue value, bool typed, unsigned depth) {
  uint32_t index = ir_index(value);
  switch (ir_tag(value)) {
  case IR_TAG_CONSTANT: print_constant_operand(printer, value, typed, depth); return;
  case IR_TAG_LITERAL: print_number(printer, index); return;
  case IR_TAG_BLOCK:
    if (typed)
      PRINT(printer, "label ");
    if (index >= printer->blocks.count)
      break;
    print_local(printer, &printer->blocks.items[index], ir_block_name(printer->body, index));
    return;
  case IR_TAG_WRAPPED:
    if (typed)
      PRINT(printer, "metadata ");
    print_other_value(printer, index, true, depth);
    return;
  case IR_TAG_LOCAL:
    if (index >= printer->locals.count)
      break;
    if (typed) {
      print_type(printer, printer->body->instructions.items[index].type);
      PRINT(printer, " ");
    }
    print_local(printer, &printer->locals.items[index], ir_name(printer->body, index));
    return;
  default: break;
  }
  PRINT(printer, "<badref>");
}

void print_value(Printer *printer, IrValue value) {
  PRINT_VALUE(printer, "", value);
}

void print_typed(Printer *printer, IrValue value) {
  PRINT_TYPED(printer, "", value);
}

static void print_attribute(Printer *printer, const IrAttribute *attribute, IrType type, bool in_group) {
  if (attribute->kind == IR_ATTRIBUTE_STRING) {
    print_quoted(printer, attribute->key);
    if (attribute->text.size) {
      PRINT(printer, "=");
      print_quoted(printer, attribute->text);
    }
    return;
  }
  bool captures = printer->modern && attribute->kind == IR_ATTRIBUTE_NO_CAPTURE;
  print_word(printer, captures ? "captures(none)" : ir_attribute_name(attribute->kind));
  switch (attribute->kind) {
  case IR_ATTRIBUTE_ALIGN:
    print_word(printer, in_group ? "=" : " ");
    print_number(printer, attribute->value);
    break;
  case IR_ATTRIBUTE_STACK_ALIGN:
  case IR_ATTRIBUTE_DEREFERENCEABLE:
  case IR_ATTRIBUTE_DEREFERENCEABLE_OR_NULL:
    print_word(printer, in_group ? "=" : "(");
    print_number(printer, attribute->value);
    print_word(printer, in_group ? "" : ")");
    break;
  case IR_ATTRIBUTE_BY_VALUE:
  case IR_ATTRIBUTE_IN_ALLOCA:
  case IR_ATTRIBUTE_STRUCT_RETURN:
    if (printer->modern) {
      IrType pointee = ir_type(printer->module, type)->element;
      bool stated = attribute->value && attribute->value < printer->types.count;
      PRINT(printer, "(");
      print_type(printer, stated ? (IrType)attribute->value : pointee ? pointee : IR_I8);
      PRINT(printer, ")");
    }
    break;
  default: break;
  }
}

void print_attributes(Printer *printer, IrAttributeSet set, IrType type) {
  const IrAttributeSetInfo *info = &printer->module->attribute_sets.items[set];
  for (uint32_t i = 0; i < info->count; i++) {
    PRINT(printer, " ");
    print_attribute(printer, &info->items[i], type, false);
  }
}

static const char *memory_effects(uint64_t kinds) {
  bool reads = kinds & IR_ATTRIBUTE_BIT(READ_ONLY);
  if (kinds & IR_ATTRIBUTE_BIT(READ_NONE))
    return " memory(none)";
  if (kinds & IR_ATTRIBUTE_BIT(ARGUMENT_MEMORY_ONLY))
    return reads ? " memory(argmem: read)" : " memory(argmem: readwrite)";
  return reads ? " memory(read)" : "";
}

void print_function_attributes(Printer *printer, IrAttributeSet set, bool in_group) {
  const IrAttributeSetInfo *info = &printer->module->attribute_sets.items[set];
  uint64_t memory =
      IR_ATTRIBUTE_BIT(READ_NONE) | IR_ATTRIBUTE_BIT(READ_ONLY) | IR_ATTRIBUTE_BIT(ARGUMENT_MEMORY_ONLY);
  uint32_t i = 0;
  for (; i < info->count && info->items[i].kind != IR_ATTRIBUTE_STRING; i++) {
    if (!printer->modern || !(memory >> info->items[i].kind & 1)) {
      PRINT(printer, " ");
      print_attribute(printer, &info->items[i], IR_NO_TYPE, in_group);
    }
  }
  if (printer->modern)
    print_word(printer, memory_effects(info->kinds));
  for (; in_group && i < info->count; i++) {
    PRINT(printer, " ");
    print_attribute(printer, &info->items[i], IR_NO_TYPE, true);
  }
}
