#include "dxilkit/explain.h"

#include "api/result.h"
#include "spec/flags.h"
#include "spec/ops.h"
#include "spec/rules.h"

static bool is_named(String name, const char *text) {
  return text && string_equal_ignoring_case(name, string_from(text));
}

static void begin_paragraph(Buffer *out) {
  if (out->size)
    buffer_char(out, '\n');
}

static void write_call(Buffer *out, unsigned opcode) {
  const OpInfo *op = op_info(opcode);
  buffer_format(out, "  Call:          %s @dx.op.%s%s(i32 %u", op_letter_text(op->signature[0]),
                op->class_name, *op->overloads ? ".T" : "", opcode);
  for (uint32_t position = 1; op->signature[position]; position++)
    buffer_format(out, ", %s %%%.*s", op_letter_text(op->signature[position]),
                  SHOW(op_argument_name(opcode, position)));
  buffer_text(out, ")\n");
  for (const char *letter = op->overloads; *letter; letter++) {
    const char *text = *letter == '<'   ? "and vectors of those"
                       : *letter == '>' ? "as vectors only"
                                        : op_letter_text(*letter);
    buffer_format(out, "%s%s%s", letter == op->overloads ? "  Overloads (T): " : ", ", text,
                  letter[1] ? "" : "\n");
  }
}

static void write_op(Buffer *out, unsigned opcode) {
  const OpInfo *op = op_info(opcode);
  begin_paragraph(out);
  buffer_format(out, "Opcode %u: %s\n  %s\n", opcode, op->name, op_description(opcode));
  if (op_is(opcode, OP_IS_RESERVED)) {
    buffer_text(out, "  It is reserved, and an error in every shader model.\n");
    return;
  }
  write_call(out, opcode);
  buffer_format(out, "  Shader model:  %u.%u or later\n  Stages:        %s\n  Attributes:    nounwind",
                SHOW_VERSION(op_first_shader_model(opcode)),
                op->stages == STAGES_ALL ? "all" : stage_list(out->context, op->stages));
  for (unsigned bit = 0; op_attribute_name(bit); bit++)
    if (op->attributes >> bit & 1)
      buffer_format(out, ", %s", op_attribute_name(bit));
  buffer_char(out, '\n');
}

static void write_op_row(Buffer *out, unsigned opcode) {
  const OpInfo *op = op_info(opcode);
  if (op_is(opcode, OP_IS_RESERVED))
    buffer_format(out, "%3u  -    %-34s %s\n", opcode, op->name, op_description(opcode));
  else
    buffer_format(out, "%3u  6.%u  %-34s %s\n", opcode, op->first_minor, op->name, op_description(opcode));
}

static void write_flag(Buffer *out, const ShaderFlagInfo *flag) {
  begin_paragraph(out);
  buffer_format(out, "Flag %s\n  %s.\n  Module flags:  bit %u (0x%llx)\n", flag->name, flag->description,
                flag->bit, 1ULL << flag->bit);
  if (flag->feature_name)
    buffer_format(out, "  SFI0 features: bit %u (0x%llx), %s\n", flag->feature_bit, 1ULL << flag->feature_bit,
                  flag->feature_name);
}

static void write_mask(Buffer *out, uint64_t mask, bool features) {
  begin_paragraph(out);
  buffer_format(out, "Mask 0x%llx as %s\n%s", (unsigned long long)mask,
                features ? "the features of SFI0" : "module flags", mask ? "" : "  none\n");
  for (; mask; mask &= mask - 1) {
    unsigned bit = trailing_zeros(mask);
    const ShaderFlagInfo *flag = features ? shader_feature_info(bit) : shader_flag_info(bit);
    if (flag)
      buffer_format(out, "  0x%-11llx %s: %s\n", 1ULL << bit, features ? flag->feature_name : flag->name,
                    flag->description);
    else
      buffer_format(out, "  0x%-11llx has no meaning\n", 1ULL << bit);
  }
}

static bool explain_number(Buffer *out, String name) {
  bool is_hex = string_starts_with(name, STRING("0x")) || string_starts_with(name, STRING("0X"));
  String digits = string_skip(name, is_hex ? 2 : 0);
  uint64_t number = 0, base = is_hex ? 16 : 10;
  for (size_t at = 0; at < digits.size; at++) {
    const char *alphabet = "0123456789abcdef",
               *digit = memchr(alphabet, ascii_lower(digits.data[at]), (size_t)base);
    if (!digit || number > (UINT64_MAX - (uint64_t)(digit - alphabet)) / base)
      return false;
    number = number * base + (uint64_t)(digit - alphabet);
  }
  if (!digits.size)
    return false;
  if (!is_hex && number < OP_COUNT)
    write_op(out, (unsigned)number);
  else if (!is_hex)
    buffer_format(out, "%llu is no opcode; the last is %d.\n", (unsigned long long)number, OP_COUNT - 1);
  write_mask(out, number, false);
  write_mask(out, number, true);
  return true;
}

static bool explain_table(Buffer *out, String name) {
  for (unsigned opcode = 0; is_named(name, "ops") && opcode < OP_COUNT; opcode++)
    write_op_row(out, opcode);
  for (unsigned bit = 0; is_named(name, "flags") && bit < SHADER_FLAG_COUNT; bit++)
    write_flag(out, shader_flag_info(bit));
  for (unsigned rule = 0; is_named(name, "rules") && rule < RULE_COUNT; rule++)
    buffer_format(out, "%-44s %s\n", rule_name((Rule)rule), rule_description((Rule)rule));
  for (unsigned limit = 0; is_named(name, "limits") && limit < LIMIT_COUNT; limit++)
    buffer_format(out, "%10lu  %s\n", limit_table[limit].maximum, limit_table[limit].counted);
  return out->size != 0;
}

// Takes "unary", "dx.op.unary" and "@dx.op.unary.f32".
static void explain_class(Buffer *out, String name) {
  name = string_skip(name, string_starts_with(name, STRING("@")));
  if (string_starts_with(name, STRING("dx.op."))) {
    name = string_skip(name, strlen("dx.op."));
    const char *dot = name.size ? memchr(name.data, '.', name.size) : nullptr;
    name.size = dot ? (size_t)(dot - name.data) : name.size;
  }
  for (unsigned opcode = 0; name.size && opcode < OP_COUNT; opcode++)
    if (is_named(name, op_info(opcode)->class_name))
      write_op(out, opcode);
}

static bool explain_name(Buffer *out, String name) {
  if (op_find(name) != OP_NONE)
    write_op(out, op_find(name));
  else
    explain_class(out, name);
  for (unsigned bit = 0; bit < SHADER_FLAG_COUNT; bit++)
    if (is_named(name, shader_flag_info(bit)->name) || is_named(name, shader_flag_info(bit)->feature_name))
      write_flag(out, shader_flag_info(bit));
  Rule rule = rule_find(name);
  if (rule != RULE_COUNT)
    buffer_format(out, "Rule %s\n  %s\n", rule_name(rule), rule_description(rule));
  return out->size != 0;
}

static void suggest(Buffer *list, String part, const char *candidate) {
  enum { LONGEST_LIST = 200 };
  for (String rest = string_from(candidate); part.size && rest.size >= part.size; rest = string_skip(rest, 1))
    if (list->size < LONGEST_LIST && string_equal_ignoring_case((String){rest.data, part.size}, part)) {
      buffer_format(list, "%s%s", list->size ? ", " : "; names that contain it: ", candidate);
      return;
    }
}

static void refuse(Context *context, String name) {
  Buffer list = {.context = context};
  for (unsigned opcode = 0; opcode < OP_COUNT; opcode++)
    suggest(&list, name, op_info(opcode)->name);
  for (unsigned bit = 0; bit < SHADER_FLAG_COUNT; bit++)
    suggest(&list, name, shader_flag_info(bit)->name);
  for (unsigned rule = 0; rule < RULE_COUNT; rule++)
    suggest(&list, name, rule_name((Rule)rule));
  context_fail(context, DXK_INVALID, "\"%.*s\" is no op, flag, rule or 64-bit number%.*s", SHOW(name),
               (int)list.size, list.size ? (const char *)list.data : "");
}

dxk_result dxk_explain(dxk_bytes input, const dxk_explain_options *options) {
  Context context;
  Buffer out = {.context = &context};
  String name = bytes_as_string(input);
  if (api_begin(&context, options ? options->allocator : nullptr, input) && !explain_table(&out, name) &&
      !explain_number(&out, name) && !explain_name(&out, name))
    refuse(&context, name);
  return api_finish(&context, &out);
}
