// Spells types and names as IR text does.
#include "ir/types.h"

void ir_write_escaped(String text, Buffer *out) {
  static const char digits[] = "0123456789ABCDEF";
  size_t start = 0;
  for (size_t at = 0; at < text.size; at++) {
    uint8_t byte = (uint8_t)text.data[at];
    if (LIKELY(byte >= ' ' && byte <= '~' && byte != '\\' && byte != '"'))
      continue;
    buffer_append(out, text.data + start, at - start);
    buffer_append(out, (char[]){'\\', digits[byte >> 4], digits[byte & 15]}, 3);
    start = at + 1;
  }
  buffer_string(out, string_skip(text, start));
}

static bool needs_quotes(String name) {
  for (size_t at = 0; at < name.size; at++) {
    char letter = ascii_lower(name.data[at]);
    if (!(letter >= 'a' && letter <= 'z') && !(at && letter >= '0' && letter <= '9') && letter != '.' &&
        letter != '_' && letter != '-')
      return true;
  }
  return false;
}

void ir_write_name(String name, Buffer *out) {
  if (!needs_quotes(name)) {
    buffer_string(out, name);
    return;
  }
  buffer_char(out, '"');
  ir_write_escaped(name, out);
  buffer_char(out, '"');
}

typedef struct TypeWriter {
  const IrModule *module;
  Buffer *out;
  size_t end; // shared members can make a type's text exponentially long, so it stops here
  unsigned depth;
} TypeWriter;

static void write_type(TypeWriter *writer, IrType type);

static void write_members(TypeWriter *writer, const IrTypeInfo *info, const char *before_first) {
  for (uint64_t index = 0; index < info->count && writer->out->size < writer->end; index++) {
    buffer_text(writer->out, index ? ", " : before_first);
    write_type(writer, info->members[index]);
  }
}

static void write_struct(TypeWriter *writer, IrType type, const IrTypeInfo *info) {
  Buffer *out = writer->out;
  if (info->identified) {
    buffer_char(out, '%');
    if (info->name.size)
      ir_write_name(info->name, out);
    else
      buffer_unsigned(out, type);
    return;
  }
  buffer_text(out, info->packed ? "<{" : "{");
  write_members(writer, info, " ");
  buffer_text(out, info->count ? " }" : "}");
  buffer_text(out, info->packed ? ">" : "");
}

static void write_pointer(TypeWriter *writer, const IrTypeInfo *info) {
  if (info->element)
    write_type(writer, info->element);
  else
    buffer_text(writer->out, "ptr");
  if (info->count)
    buffer_format(writer->out, " addrspace(%u)", (unsigned)info->count);
  buffer_text(writer->out, info->element ? "*" : "");
}

static void write_target(TypeWriter *writer, const IrTypeInfo *info) {
  buffer_text(writer->out, "target(\"");
  ir_write_escaped(info->name, writer->out);
  buffer_char(writer->out, '"');
  write_members(writer, info, ", ");
  for (uint32_t index = 0; index < info->number_count; index++)
    buffer_format(writer->out, ", %u", (unsigned)info->members[info->count + index]);
  buffer_char(writer->out, ')');
}

static void write_type(TypeWriter *writer, IrType type) {
  static const char *const first_names[IR_FIRST_FREE_TYPE] = {
      "<no type>", "void", "label", "metadata", "i1", "i8", "i16", "i32", "i64", "half", "float", "double"};
  const IrTypeInfo *info = ir_type(writer->module, type);
  Buffer *out = writer->out;
  if (type < IR_FIRST_FREE_TYPE) {
    buffer_text(out, first_names[type]);
    return;
  }
  if (!context_ok(out->context) || !WITHIN_LIMIT(out->context, NESTING, writer->depth + 1))
    return;
  writer->depth++;
  switch (info->kind) {
  case IR_TYPE_INTEGER: buffer_format(out, "i%u", (unsigned)info->count); break;
  case IR_TYPE_POINTER: write_pointer(writer, info); break;
  case IR_TYPE_STRUCT: write_struct(writer, type, info); break;
  case IR_TYPE_TARGET: write_target(writer, info); break;
  case IR_TYPE_ARRAY:
  case IR_TYPE_VECTOR:
    buffer_char(out, info->kind == IR_TYPE_ARRAY ? '[' : '<');
    buffer_unsigned(out, info->count);
    buffer_text(out, " x ");
    write_type(writer, info->element);
    buffer_char(out, info->kind == IR_TYPE_ARRAY ? ']' : '>');
    break;
  case IR_TYPE_FUNCTION:
    write_type(writer, info->element);
    buffer_text(out, " (");
    write_members(writer, info, "");
    buffer_text(out, !info->variadic ? ")" : info->count ? ", ...)" : "...)");
    break;
  default: buffer_string(out, info->name); break;
  }
  writer->depth--;
}

void ir_write_type(const IrModule *module, IrType type, Buffer *out) {
  TypeWriter writer = {module, out, out->size + DXK_MOST_TYPE_TEXT, 0};
  write_type(&writer, type);
  if (out->size >= writer.end)
    context_fail_limit(out->context, LIMIT_ID_TYPE_TEXT);
}

const char *ir_type_text(const IrModule *module, IrType type) {
  enum { LONGEST = 400 };
  Buffer text = {.context = module->context};
  write_type(&(TypeWriter){module, &text, LONGEST, 0}, type);
  buffer_text(&text, text.size >= LONGEST ? " (cut short)" : "");
  const char *copy = arena_string(&module->context->arena, buffer_as_string(&text)).data;
  buffer_free(&text);
  return copy;
}
