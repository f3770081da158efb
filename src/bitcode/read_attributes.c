// Attribute groups, and the lists made of them.
#include "bitcode/reader.h"

#include "ir/attributes.h"

enum { MODERN_MEMORY = 86, MODERN_CAPTURES = 102 };

// Past any function that has ever been compiled; a list takes room for every slot up to its last.
enum { MOST_SLOTS = IR_SLOT_FIRST_PARAMETER + DXK_MOST_ATTRIBUTE_SLOTS };

typedef struct Group {
  Reader *reader;
  uint32_t next; // operand
  VECTOR(IrAttribute) items;
} Group;

static uint64_t take(Group *group) {
  Stream *stream = &group->reader->stream;
  if (group->next < stream->count)
    return stream->operands[group->next++];
  return stream_fail(stream, "expected the rest of an attribute, found the end of the record");
}

static void add(Group *group, IrAttribute attribute) {
  VECTOR_PUSH(group->reader->context, &group->items, attribute);
}

static String take_string(Group *group) {
  const uint64_t *first = group->reader->stream.operands + group->next;
  size_t size = 0;
  while (take(group))
    size++;
  char *text = arena_allocate(&group->reader->context->arena, size, 1);
  for (size_t index = 0; text && index < size; index++)
    text[index] = (char)first[index];
  return (String){text, text ? size : 0};
}

// Gives 0 for a kind that only modern LLVM has.
static uint32_t known_kind(Group *group, uint64_t kind) {
  if (ir_attribute_name(kind))
    return (uint32_t)kind;
  if (!group->reader->modern)
    stream_fail(&group->reader->stream, "expected an attribute of LLVM 3.7, found kind %" PRIu64, kind);
  return 0;
}

// Two bits for each kind of memory, the arguments' first, say whether it is read and whether it is written.
static void add_memory_effects(Group *group, uint32_t effects) {
  if (!effects)
    add(group, (IrAttribute){IR_ATTRIBUTE_READ_NONE});
  else if (!(effects & 0xAAAAAAAA))
    add(group, (IrAttribute){IR_ATTRIBUTE_READ_ONLY});
  if (effects && effects < 4)
    add(group, (IrAttribute){IR_ATTRIBUTE_ARGUMENT_MEMORY_ONLY});
}

static void take_number_attribute(Group *group) {
  uint64_t code = take(group);
  uint32_t kind = known_kind(group, code);
  bool has_value = bitcode_attribute_has_value(kind);
  if (!has_value && !group->reader->modern)
    return; // LLVM 3.7 takes what follows for the next attribute
  uint64_t value = take(group);
  if (has_value && value)
    add(group, (IrAttribute){kind, value});
  else if (code == MODERN_MEMORY)
    add_memory_effects(group, (uint32_t)value);
  else if (code == MODERN_CAPTURES && !value)
    add(group, (IrAttribute){IR_ATTRIBUTE_NO_CAPTURE});
}

static void skip_range(Group *group, uint64_t width) {
  uint64_t words = 2;
  if (width > 64) {
    uint64_t counts = take(group);
    words = (counts >> 32) + (uint32_t)counts;
  }
  for (; words && context_ok(group->reader->context); words--)
    take(group);
}

static void take_modern_attribute(Group *group, uint64_t form) {
  uint32_t kind = known_kind(group, take(group));
  if (form == GROUP_RANGE) {
    skip_range(group, take(group));
  } else if (form == GROUP_RANGES) {
    uint64_t count = take(group), width = take(group);
    for (; count && context_ok(group->reader->context); count--)
      skip_range(group, width);
  } else {
    IrType type = form == GROUP_TYPE ? bitcode_type(group->reader, take(group)) : 0;
    if (kind)
      add(group, (IrAttribute){kind, type});
  }
}

static void take_attribute(Group *group) {
  uint64_t form = take(group);
  if (form == GROUP_FLAG) {
    uint32_t kind = known_kind(group, take(group));
    if (kind)
      add(group, (IrAttribute){kind});
  } else if (form == GROUP_NUMBER) {
    take_number_attribute(group);
  } else if (group->reader->modern && form >= GROUP_NO_TYPE) {
    take_modern_attribute(group, form);
  } else {
    IrAttribute attribute = {IR_ATTRIBUTE_STRING, .key = take_string(group)};
    if (form == GROUP_KEY_AND_TEXT)
      attribute.text = take_string(group);
    add(group, attribute);
  }
}

bool bitcode_read_attribute_groups(Reader *reader) {
  Stream *stream = &reader->stream;
  Context *context = reader->context;
  if (reader->groups.count)
    return stream_fail(stream, "expected one block of attribute groups, found a second");
  Group group = {.reader = reader};
  while (stream_next_record(stream)) {
    if (stream->code != GROUPS_GROUP || !stream_expect_at_least(stream, 3))
      continue;
    group.items.count = 0;
    for (group.next = 2; group.next < stream->count && context_ok(context);)
      take_attribute(&group);
    if (!context_ok(context))
      break;
    uint32_t index = (uint32_t)stream->operands[1];
    AttributeGroup entry = {index == GROUP_FUNCTION_INDEX ? IR_SLOT_FUNCTION : index + IR_SLOT_RESULT,
                            ir_attribute_set(reader->module, group.items.items, group.items.count)};
    if (VECTOR_PUSH(context, &reader->groups, entry))
      number_map_set(context, &reader->group_numbers, (uint32_t)stream->operands[0], reader->groups.count);
  }
  VECTOR_FREE(context, &group.items);
  return context_ok(context);
}

// LLVM keeps a second group for one slot. Its verifier then takes the function's first for a parameter's, or
// meets what only one parameter may have twice. Moved past the last parameter, the group is refused likewise.
static bool cannot_repeat(const IrModule *module, AttributeGroup group) {
  uint64_t single = IR_ATTRIBUTE_BIT(STRUCT_RETURN) | IR_ATTRIBUTE_BIT(NEST) | IR_ATTRIBUTE_BIT(RETURNED);
  return group.slot == IR_SLOT_FUNCTION || module->attribute_sets.items[group.set].kinds & single;
}

// As in LLVM, a number that names no group adds nothing.
static bool read_list(Reader *reader) {
  Stream *stream = &reader->stream;
  IdVector *slots = &reader->scratch;
  slots->count = 0;
  for (uint32_t index = 0; index < stream->count; index++) {
    uint32_t position = number_map_get(&reader->group_numbers, (uint32_t)stream->operands[index]);
    if (!position)
      continue;
    AttributeGroup group = reader->groups.items[position - 1];
    if (group.slot >= MOST_SLOTS)
      return context_fail_limit(reader->context, LIMIT_ID_ATTRIBUTE_SLOTS);
    if (group.set && group.slot < slots->count && slots->items[group.slot] &&
        cannot_repeat(reader->module, group))
      group.slot = MOST_SLOTS - 1;
    if (group.slot >= slots->count && !VECTOR_RESIZE(reader->context, slots, group.slot + 1))
      return false;
    if (!slots->items[group.slot])
      slots->items[group.slot] = group.set;
  }
  if (!stream_spend(stream, slots->count))
    return false;
  IrAttributeList list = ir_attribute_list(reader->module, slots->items, slots->count);
  return VECTOR_PUSH(reader->context, &reader->attribute_lists, list);
}

bool bitcode_read_attribute_lists(Reader *reader) {
  Stream *stream = &reader->stream;
  if (reader->attribute_lists.count)
    return stream_fail(stream, "expected one block of attribute lists, found a second");
  while (stream_next_record(stream)) {
    if (stream->code == ATTRIBUTES_LIST)
      read_list(reader);
    else if (stream->code == ATTRIBUTES_OLD_LIST)
      stream_fail(stream, "expected a list of attribute groups, found the encoding of LLVM 3.2");
  }
  return context_ok(reader->context);
}
