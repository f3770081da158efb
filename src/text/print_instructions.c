// Function bodies: the labels of values, instructions, and blocks with their predecessors.
#include "ir/flow.h"
#include "text/printer.h"

enum { COMMENT_COLUMN = 50 };

// Padded, so that each is copied in one piece.
static const struct {
  char text[23];
  uint8_t size;
} opcode_words[] = {
#define OPCODE(name, text) {text, sizeof(text) - 1},
#include "ir/opcodes.def"
#undef OPCODE
};

// Counts in decimal text, which costs less than converting each number.
static inline Label next_label(Label *counter) {
  Label label = *counter;
  unsigned at = counter->size - 1U;
  for (; counter->text[at] == '9'; at--)
    counter->text[at] = '0';
  if (at) {
    counter->text[at]++;
  } else {
    counter->text[1] = '1';
    counter->text[counter->size++] = '0';
  }
  return label;
}

static Label named_label(Printer *printer, String name) {
  Label label = {"%", 0};
  size_t start = printer->out.size;
  if (name.size < sizeof label.text)
    ir_write_name(name, &printer->out);
  size_t size = printer->out.size - start;
  if (size && size < sizeof label.text) {
    memcpy(label.text + 1, printer->out.data + start, size);
    label.size = (uint8_t)(size + 1);
  }
  printer->out.size = start;
  return label;
}

static void label_locals(Printer *printer, IrValue first, IrValue end, Label *counter) {
  const IrBody *body = printer->body;
  for (IrValue value = first; value < end; value++) {
    String name = ir_name(body, value);
    if (name.size)
      printer->locals.items[value] = named_label(printer, name);
    else if (body->instructions.items[value].type != IR_VOID)
      printer->locals.items[value] = next_label(counter);
    else
      printer->locals.items[value].size = 0;
  }
}

bool print_enter_function(Printer *printer, const IrFunction *function) {
  const IrBody *body = &function->body;
  printer->function = function;
  printer->body = body;
  printer->labelled = *body;
  printer->next_attachment = 0;
  printer->locals.count = printer->blocks.count = 0;
  if (!ir_has_body(function))
    return true;
  if (!VECTOR_RESERVE(printer->context, &printer->locals, body->instructions.count) ||
      !VECTOR_RESERVE(printer->context, &printer->blocks, body->blocks.count))
    return false;
  printer->locals.count = body->instructions.count;
  printer->blocks.count = body->blocks.count;
  printer->locals.items[0].size = 0;
  Label counter = {"%0", 2};
  label_locals(printer, 1, body->blocks.items[0].first, &counter);
  for (uint32_t block = 0; block < body->blocks.count; block++) {
    String name = ir_block_name(body, block);
    printer->blocks.items[block] = name.size ? named_label(printer, name) : next_label(&counter);
    label_locals(printer, body->blocks.items[block].first, body->blocks.items[block].end, &counter);
  }
  return true;
}

static void print_further_operands(Printer *printer, const IrValue *operands, uint32_t count) {
  for (uint32_t i = 1; i < count; i++)
    PRINT_TYPED(printer, ", ", operands[i]);
}

static void print_typed_list(Printer *printer, const IrValue *operands, uint32_t count) {
  if (count)
    PRINT_TYPED(printer, " ", operands[0]);
  print_further_operands(printer, operands, count);
}

// Operands of one type state it once.
static void print_pair(Printer *printer, const IrValue *operands) {
  bool alike = ir_type_of(printer->module, printer->body, operands[0]) ==
               ir_type_of(printer->module, printer->body, operands[1]);
  PRINT_TYPED(printer, " ", operands[0]);
  if (LIKELY(alike))
    PRINT_VALUE(printer, ", ", operands[1]);
  else
    print_further_operands(printer, operands, 2);
}

static void print_phi(Printer *printer, const IrInstruction *phi, const IrValue *operands) {
  PRINT(printer, " ");
  print_type(printer, phi->type);
  PRINT(printer, " ");
  for (uint32_t i = 0; i + 1 < phi->operand_count; i += 2) {
    if (i)
      PRINT(printer, ", ");
    PRINT(printer, "[ ");
    print_value(printer, operands[i]);
    PRINT(printer, ", ");
    print_value(printer, operands[i + 1]);
    PRINT(printer, " ]");
  }
}

static void print_switch(Printer *printer, const IrInstruction *instruction, const IrValue *operands) {
  print_typed_list(printer, operands, 2);
  PRINT(printer, " [");
  for (uint32_t i = 2; i + 1 < instruction->operand_count; i += 2) {
    if (!printer->excerpt)
      PRINT(printer, "\n   ");
    print_typed_list(printer, operands + i, 2);
  }
  print_word(printer, printer->excerpt ? " ]" : "\n  ]");
}

static void print_arguments(Printer *printer, const IrInstruction *call, const IrValue *operands) {
  const IrModule *module = printer->module;
  const IrAttributeListInfo *attributes = &module->attribute_lists.items[call->detail];
  uint32_t count = MAXIMUM(call->operand_count, 1U) - 1U;
  if (LIKELY(count && attributes->count <= IR_SLOT_FIRST_PARAMETER)) {
    PRINT_TYPED(printer, "", operands[0]);
    print_further_operands(printer, operands, count);
    return;
  }
  for (uint32_t i = 0; i < count; i++) {
    if (i)
      PRINT(printer, ", ");
    IrType type = ir_type_of(module, printer->body, operands[i]);
    print_type(printer, type);
    print_attributes(printer, ir_attribute_slot(module, call->detail, IR_SLOT_FIRST_PARAMETER + i), type);
    PRINT(printer, " ");
    print_value(printer, operands[i]);
  }
}

static void print_call(Printer *printer, const IrInstruction *call, const IrValue *operands) {
  const IrModule *module = printer->module;
  IrValue callee = call->operand_count ? operands[call->operand_count - 1] : 0;
  const IrFunction *function = ir_as_function(module, callee);
  IrType signature =
      function ? function->symbol.type : ir_type(module, ir_type_of(module, printer->body, callee))->element;
  if (call->convention) {
    PRINT(printer, " ");
    print_convention(printer, call->convention);
  }
  if (call->detail)
    print_attributes(printer, ir_attribute_slot(module, call->detail, IR_SLOT_RESULT), call->type);
  PRINT(printer, " ");
  print_type(printer, ir_type(module, signature)->variadic ? signature : call->type);
  PRINT_VALUE(printer, " ", callee);
  PRINT(printer, "(");
  print_arguments(printer, call, operands);
  PRINT(printer, ")");
  IrAttributeSet group = ir_attribute_slot(module, call->detail, IR_SLOT_FUNCTION);
  if (group && !printer->excerpt) {
    PRINT(printer, " #");
    print_number(printer, print_number_of(printer, &printer->attribute_groups, group));
  }
}

static void print_alloca(Printer *printer, const IrInstruction *instruction, const IrValue *operands) {
  print_word(printer, instruction->flags & IR_IN_ALLOCA ? " inalloca " : " ");
  print_type(printer, instruction->detail);
  const IrConstant *count = ir_constant(printer->module, operands[0]);
  if (count->kind != IR_CONSTANT_INTEGER || count->type != IR_I32 || count->bits != 1) {
    PRINT(printer, ", ");
    print_typed(printer, operands[0]);
  }
  print_alignment(printer, ", align ", instruction->alignment);
  uint64_t address_space = ir_type(printer->module, instruction->type)->count;
  if (address_space && printer->modern)
    buffer_format(&printer->out, ", addrspace(%u)", (unsigned)address_space);
}

static void print_spaced_word(Printer *printer, const char *word) {
  PRINT(printer, " ");
  print_word(printer, word);
}

static void print_memory_access(Printer *printer, const IrInstruction *instruction, const IrValue *operands) {
  unsigned opcode = instruction->opcode, flags = instruction->flags;
  bool plain = opcode == IR_LOAD || opcode == IR_STORE;
  if (plain && ir_ordering(instruction))
    PRINT(printer, " atomic");
  if (opcode == IR_CMPXCHG && flags & IR_WEAK)
    PRINT(printer, " weak");
  if (flags & IR_VOLATILE)
    PRINT(printer, " volatile");
  if (opcode == IR_ATOMICRMW)
    print_spaced_word(printer, ir_atomic_operation_name(instruction->detail));
  if (opcode == IR_LOAD) {
    PRINT(printer, " ");
    print_type(printer, instruction->type);
    PRINT(printer, ",");
  }
  if (opcode == IR_STORE)
    print_typed_list(printer, (IrValue[]){operands[1], operands[0]}, 2);
  else
    print_typed_list(printer, operands, instruction->operand_count);
  if (ir_ordering(instruction)) {
    if (flags & IR_SINGLE_THREAD)
      print_spaced_word(printer, printer->modern ? "syncscope(\"singlethread\")" : "singlethread");
    print_spaced_word(printer, ir_ordering_name(ir_ordering(instruction)));
  }
  if (opcode == IR_CMPXCHG)
    print_spaced_word(printer, ir_ordering_name(instruction->detail));
  if (plain || printer->modern)
    print_alignment(printer, ", align ", instruction->alignment);
}

static void print_operands(Printer *printer, const IrInstruction *instruction) {
  static const IrValue none[2] = {};
  const IrValue *operands = instruction->operand_count ? ir_operands(printer->body, instruction) : none;
  switch (instruction->opcode) {
  case IR_CALL: print_call(printer, instruction, operands); return;
  case IR_PHI: print_phi(printer, instruction, operands); return;
  case IR_SWITCH: print_switch(printer, instruction, operands); return;
  case IR_ALLOCA: print_alloca(printer, instruction, operands); return;
  case IR_LOAD:
  case IR_STORE:
  case IR_FENCE:
  case IR_CMPXCHG:
  case IR_ATOMICRMW: print_memory_access(printer, instruction, operands); return;
  case IR_ICMP:
  case IR_FCMP:
    print_spaced_word(printer, ir_predicate_name(instruction->detail));
    print_pair(printer, operands);
    return;
  case IR_GEP:
    PRINT(printer, " ");
    print_type(printer, instruction->detail);
    PRINT(printer, ",");
    break;
  case IR_RET:
    if (!instruction->operand_count)
      PRINT(printer, " void");
    break;
  default:
    if (ir_is_binary(instruction->opcode)) {
      print_pair(printer, operands);
      return;
    }
  }
  print_typed_list(printer, operands, instruction->operand_count);
  if (ir_is_cast(instruction->opcode)) {
    PRINT(printer, " to ");
    print_type(printer, instruction->type);
  }
}

void print_instruction(Printer *printer, IrValue value) {
  const IrInstruction *instruction = &printer->body->instructions.items[value];
  unsigned opcode = instruction->opcode;
  if (instruction->type != IR_VOID) {
    PRINT_VALUE(printer, "", value);
    PRINT(printer, " = ");
  }
  if (opcode == IR_CALL && instruction->flags & (IR_TAIL | IR_MUST_TAIL))
    print_word(printer, instruction->flags & IR_MUST_TAIL ? "musttail " : "tail ");
  if (print_reserve(printer, 0)) {
    memcpy(printer->out.data + printer->out.size, &opcode_words[opcode], sizeof opcode_words[opcode]);
    printer->out.size += opcode_words[opcode].size;
  }
  if (instruction->flags == IR_FAST)
    PRINT(printer, " fast");
  else if (instruction->flags)
    print_operation_flags(printer, opcode, instruction->flags);
  print_operands(printer, instruction);
}

// Modern LLVM discards all debug information unless each location lies in its function's subprogram, and each
// call that could be inlined has one.
static void print_modern_location(Printer *printer, IrValue value, IrMetadata location) {
  if (!printer->subprogram)
    return;
  const IrFunction *callee = ir_callee(printer->module, printer->body, ir_instruction(printer->body, value));
  if (!value) {
    PRINT(printer, " !dbg ");
    print_metadata_operand(printer, printer->subprogram);
  } else if (location && print_owner(printer, location) == printer->subprogram) {
    PRINT(printer, ", !dbg ");
    print_metadata_operand(printer, location);
  } else if (callee && ir_has_body(callee)) {
    PRINT(printer, ", !dbg !DILocation(line: 0, scope: ");
    print_metadata_operand(printer, printer->subprogram);
    PRINT(printer, ")");
  }
}

void print_attachments(Printer *printer, IrValue value) {
  const IrBody *body = printer->body;
  IrMetadata location = ir_location(body, value);
  if (printer->modern) {
    print_modern_location(printer, value, location);
  } else if (location) {
    print_word(printer, value ? ", !dbg " : " !dbg ");
    print_metadata_operand(printer, location);
  }
  for (; printer->next_attachment < body->attachments.count; printer->next_attachment++) {
    const IrAttachment *attachment = &body->attachments.items[printer->next_attachment];
    if (attachment->instruction > value)
      break;
    bool dropped = printer->modern &&
                   (attachment->kind == IR_KIND_DBG || !print_is_line_table(printer, attachment->node));
    if (attachment->instruction < value || dropped ||
        attachment->kind >= printer->module->metadata_kinds.count)
      continue;
    print_word(printer, value ? ", " : " ");
    print_metadata_name(printer, printer->module->metadata_kinds.items[attachment->kind]);
    PRINT(printer, " ");
    print_metadata_operand(printer, attachment->node);
  }
}

// Counts each block's predecessors or, once `lists->items` is there, lists them from the back.
static void gather_edges(const IrBody *body, IrLists *lists) {
  for (uint32_t block = 0; block < body->blocks.count; block++) {
    if (body->blocks.items[block].first == body->blocks.items[block].end)
      continue;
    const IrInstruction *last = ir_terminator(body, block);
    for (uint32_t i = 0; ir_is_terminator(last->opcode) && i < last->operand_count; i++) {
      IrValue target = ir_operands(body, last)[i];
      if (ir_tag(target) != IR_TAG_BLOCK || ir_index(target) >= body->blocks.count)
        continue;
      if (lists->items)
        lists->items[--lists->starts[ir_index(target)]] = block;
      else
        lists->starts[ir_index(target)]++;
    }
  }
}

static void apply_use_order(IrLists lists, const IrUseOrder *order, Arena *arena) {
  IrList list = ir_list(lists, order->block);
  uint32_t *sorted = list.count == order->count ? ARENA_NEW(arena, uint32_t, list.count) : nullptr;
  for (uint32_t i = 0; sorted && i < list.count; i++) {
    if (order->positions[i] >= list.count || sorted[order->positions[i]])
      return;
    sorted[order->positions[i]] = list.items[i] + 1;
  }
  for (uint32_t i = 0; sorted && i < list.count; i++)
    lists.items[lists.starts[order->block] + i] = sorted[i] - 1;
}

// LLVM lists a block's uses newest first, unless the bitcode states another order.
static bool find_predecessors(const IrBody *body, Arena *arena, IrLists *lists) {
  *lists = (IrLists){ARENA_NEW(arena, uint32_t, body->blocks.count + 1), nullptr};
  if (!lists->starts)
    return false;
  gather_edges(body, lists);
  for (uint32_t block = 0; block < body->blocks.count; block++)
    lists->starts[block + 1] += lists->starts[block];
  lists->items = ARENA_NEW(arena, uint32_t, lists->starts[body->blocks.count]);
  if (!lists->items)
    return false;
  gather_edges(body, lists);
  for (uint32_t i = 0; i < body->use_orders.count; i++)
    if (body->use_orders.items[i].block < body->blocks.count)
      apply_use_order(*lists, &body->use_orders.items[i], arena);
  return true;
}

static void print_block_header(Printer *printer, uint32_t block, IrList predecessors) {
  String name = ir_block_name(printer->body, block);
  const Label *label = &printer->blocks.items[block];
  bool labelled = name.size || (printer->modern ? block : predecessors.count);
  if (labelled)
    PRINT(printer, "\n");
  // A block without a label has its comment on the empty line that follows the block before it.
  size_t line = printer->out.size;
  if (name.size)
    ir_write_name(name, &printer->out);
  else if (labelled && !printer->modern)
    PRINT(printer, "; <label>:");
  if (labelled && !name.size)
    print_bytes(printer, label->text + 1, label->size - 1U);
  if (labelled && (name.size || printer->modern))
    PRINT(printer, ":");
  if (block) {
    size_t column = printer->out.size - line;
    buffer_fill(&printer->out, ' ', column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 1);
    print_word(printer, predecessors.count ? "; preds = " : "; No predecessors!");
    for (uint32_t i = 0; i < predecessors.count; i++) {
      if (i)
        PRINT(printer, ", ");
      print_value(printer, ir_tagged(IR_TAG_BLOCK, predecessors.items[i]));
    }
  }
  PRINT(printer, "\n");
}

static void print_line(Printer *printer, IrValue value) {
  const IrBody *body = printer->body;
  const IrInstruction *instruction = &body->instructions.items[value];
  if (printer->modern) {
    const IrFunction *callee = ir_callee(printer->module, body, instruction);
    if (callee && string_starts_with(callee->symbol.name, STRING("llvm.dbg.")))
      return;
  }
  PRINT(printer, "  ");
  print_instruction(printer, value);
  bool located = ir_location(body, value) != 0;
  bool attached = printer->next_attachment < body->attachments.count &&
                  body->attachments.items[printer->next_attachment].instruction <= value;
  if (located || attached || printer->subprogram)
    print_attachments(printer, value);
  if ((located || instruction->opcode == IR_CALL) && printer->options.annotate)
    printer->options.annotate(printer->options.user, printer->function, value, &printer->out);
  PRINT(printer, "\n");
}

void print_blocks(Printer *printer) {
  const IrBody *body = printer->body;
  Arena arena = {.context = printer->context};
  IrLists predecessors;
  if (find_predecessors(body, &arena, &predecessors)) {
    for (uint32_t block = 0; block < body->blocks.count; block++) {
      print_block_header(printer, block, ir_list(predecessors, block));
      IrBlock range = body->blocks.items[block];
      for (IrValue value = range.first; value < range.end && context_ok(printer->context); value++)
        print_line(printer, value);
    }
  }
  arena_release(&arena);
}
