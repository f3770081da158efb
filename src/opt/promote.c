// Replaces the accesses to variables that can leave memory by the values that their slots hold.
#include "opt/slots.h"
#include "opt/variables.h"

typedef struct Promoter {
  IrModule *module;
  Variables variables;
  Slots slots;
  OptCopy copy;
  IdVector scalars; // those of the access being rewritten
} Promoter;

static IrValue cast_to(Promoter *promoter, IrValue value, IrType type) {
  return opt_emit(&promoter->copy.builder, (IrInstruction){IR_BITCAST, .type = type}, &value, 1);
}

static IrValue index_into(IrModule *module, IrType type, uint32_t index) {
  return ir_type_kind(module, type) == IR_TYPE_VECTOR ? ir_i32(module, index)
                                                      : ir_tagged(IR_TAG_LITERAL, index);
}

// Appends the scalars of `value` to the promoter's.
static void take_apart(Promoter *promoter, IrValue value, IrType type) {
  IrModule *module = promoter->module;
  if (!ir_is_composite(module, type)) {
    VECTOR_PUSH(module->context, &promoter->scalars, value);
    return;
  }
  for (uint32_t index = 0; index < ir_type(module, type)->count; index++) {
    IrInstruction shape = {ir_type_kind(module, type) == IR_TYPE_VECTOR ? IR_EXTRACTELEMENT : IR_EXTRACTVALUE,
                           .type = ir_member_type(module, type, index)};
    if (!opt_is_padding(module, shape.type))
      take_apart(
          promoter,
          opt_emit(&promoter->copy.builder, shape, (IrValue[]){value, index_into(module, type, index)}, 2),
          shape.type);
  }
}

// Makes a value from the slots that start at `*slot`, and moves that past them.
static IrValue put_together(Promoter *promoter, IrType type, uint32_t *slot) {
  IrModule *module = promoter->module;
  if (opt_is_padding(module, type))
    return ir_undef(module, type);
  if (!ir_is_composite(module, type))
    return cast_to(promoter, promoter->slots.slots[(*slot)++].value, type);
  IrValue whole = ir_undef(module, type);
  IrInstruction shape = {ir_type_kind(module, type) == IR_TYPE_VECTOR ? IR_INSERTELEMENT : IR_INSERTVALUE,
                         .type = type};
  for (uint32_t index = 0; index < ir_type(module, type)->count; index++) {
    IrValue part = put_together(promoter, ir_member_type(module, type, index), slot);
    if (!ir_is_undef(module, part))
      whole = ir_emit(&promoter->copy.builder, shape,
                      (IrValue[]){whole, part, index_into(module, type, index)}, 3);
  }
  return whole;
}

static void write_scalars(Promoter *promoter, SlotRange range) {
  for (uint32_t index = 0; index < MINIMUM(range.count, promoter->scalars.count); index++) {
    IrValue value =
        cast_to(promoter, promoter->scalars.items[index], promoter->slots.slots[range.first + index].type);
    opt_write_slot(&promoter->slots, range.first + index, promoter->copy.rewriter.block, value);
  }
}

static IrValue offset_pointer(Promoter *promoter, IrValue old_pointer, uint32_t offset) {
  IrValue operands[] = {ir_mapped(&promoter->copy.rewriter, old_pointer), ir_i32(promoter->module, offset)};
  IrInstruction shape = {IR_GEP, .flags = IR_IN_BOUNDS,
                         .type = ir_built_type(&promoter->copy.builder, operands[0]), .detail = IR_I8};
  return opt_emit(&promoter->copy.builder, shape, operands, 2);
}

// Reads everything before it writes, since the two ends may overlap.
static void promote_copy(Promoter *promoter, const Access *access, const IrValue *operands) {
  IrBuilder *builder = &promoter->copy.builder;
  SlotRange source = opt_slots_of(&promoter->variables, access, access->source);
  SlotRange target = opt_slots_of(&promoter->variables, access, access->target);
  for (uint32_t index = 0; !target.scalars && index < source.count; index++)
    ir_store(builder,
             offset_pointer(promoter, operands[0], source.scalars[index].offset - access->source.offset),
             promoter->slots.slots[source.first + index].value, 0);
  for (uint32_t index = 0; target.scalars && index < target.count; index++) {
    Scalar scalar = target.scalars[index];
    IrValue value =
        source.scalars
            ? promoter->slots.slots[source.first + index].value
            : ir_load(builder, scalar.type,
                      offset_pointer(promoter, operands[1], scalar.offset - access->target.offset), 0);
    VECTOR_PUSH(promoter->module->context, &promoter->scalars, value);
  }
  write_scalars(promoter, target);
}

static void promote_fill(Promoter *promoter, SlotRange target, IrValue byte) {
  IrModule *module = promoter->module;
  uint64_t bits = ir_constant(module, byte)->bits * UINT64_C(0x0101010101010101);
  for (uint32_t index = 0; index < target.count; index++) {
    IrType type = promoter->slots.slots[target.first + index].type;
    VECTOR_PUSH(module->context, &promoter->scalars,
                ir_type_kind(module, type) == IR_TYPE_FLOAT ? ir_float_bits(module, type, bits)
                                                            : ir_integer(module, type, bits));
  }
  write_scalars(promoter, target);
}

static void promote_access(Promoter *promoter, IrValue old, const Access *access, const IrValue *operands) {
  IrRewriter *rewriter = &promoter->copy.rewriter;
  SlotRange range = opt_slots_of(&promoter->variables, access,
                                 access->kind == ACCESS_LOAD ? access->source : access->target);
  promoter->scalars.count = 0;
  switch (access->kind) {
  case ACCESS_LOAD:
    ir_map(rewriter, old,
           range.scalars ? put_together(promoter, access->type, &range.first)
                         : promoter->slots.slots[range.first].value);
    break;
  case ACCESS_STORE:
    if (!range.scalars) {
      opt_write_slot(&promoter->slots, range.first, rewriter->block, ir_mapped(rewriter, operands[1]));
    } else if (range.count) {
      take_apart(promoter, ir_mapped(rewriter, operands[1]), access->type);
      write_scalars(promoter, range);
    }
    break;
  case ACCESS_COPY: promote_copy(promoter, access, operands); break;
  case ACCESS_FILL: promote_fill(promoter, range, operands[1]); break;
  default: break;
  }
}

static bool is_promoted(const Promoter *promoter, Address address) {
  return !promoter->variables.list.items[address.variable].stays;
}

static void visit(void *pass, IrRewriter *rewriter, IrValue old) {
  Promoter *promoter = pass;
  const IrInstruction *instruction = &rewriter->old->instructions.items[old];
  if (old == rewriter->old->blocks.items[rewriter->block].first)
    opt_enter_block(&promoter->slots, rewriter);
  if (ir_is_terminator(instruction->opcode))
    opt_leave_block(&promoter->slots, rewriter);
  Access access = opt_access_of(&promoter->variables, instruction);
  if (is_promoted(promoter, access.source) || is_promoted(promoter, access.target))
    promote_access(promoter, old, &access, ir_operands(rewriter->old, instruction));
  else if (!is_promoted(promoter, promoter->variables.addresses[old]))
    ir_copy(rewriter, old);
  (void)WITHIN_LIMIT(promoter->module->context, EXPANDED_INSTRUCTIONS,
                     rewriter->builder->body.instructions.count);
}

static void note_accesses(Promoter *promoter, const IrBody *body) {
  for (uint32_t position = 0; position < body->blocks.count; position++) {
    uint32_t block = promoter->slots.order[position];
    for (IrValue value = body->blocks.items[block].first; value < body->blocks.items[block].end; value++) {
      Access access = opt_access_of(&promoter->variables, &body->instructions.items[value]);
      for (int writes = 0; access.kind && writes < 2; writes++) {
        SlotRange range = opt_slots_of(&promoter->variables, &access, writes ? access.target : access.source);
        for (uint32_t index = 0; index < range.count; index++)
          opt_note_slot(&promoter->slots, range.first + index, block, writes);
      }
    }
  }
}

// Taking a constant apart emits nothing, so this comes before the first block.
static void set_first_values(Promoter *promoter) {
  IrModule *module = promoter->module;
  for (uint32_t number = 1; number < promoter->variables.list.count; number++) {
    const Variable *variable = &promoter->variables.list.items[number];
    if (variable->stays)
      continue;
    IrValue whole = variable->initializer ? variable->initializer : ir_undef(module, variable->type);
    promoter->scalars.count = 0;
    if (!variable->split)
      VECTOR_PUSH(module->context, &promoter->scalars, whole);
    else if (!opt_is_padding(module, variable->type))
      take_apart(promoter, whole, variable->type);
    for (uint32_t index = 0; index < promoter->scalars.count; index++) {
      Slot *slot = &promoter->slots.slots[variable->first_slot + index];
      slot->value = promoter->scalars.items[index];
      slot->type = ir_built_type(&promoter->copy.builder, slot->value);
    }
  }
}

static bool has_alloca(const IrBody *body) {
  for (IrValue value = 1; value < body->instructions.count; value++)
    if (body->instructions.items[value].opcode == IR_ALLOCA)
      return true;
  return false;
}

bool opt_promote_once(IrModule *module, IrFunction *function, const uint32_t *global_users) {
  if (!ir_has_body(function) || (!global_users && !has_alloca(&function->body)))
    return false;
  Arena arena = {module->context};
  IrFlow flow;
  Promoter promoter = {module, {module, function, global_users, &arena}};
  bool changed = opt_reachable_flow(module, function, &flow, &arena) &&
                 opt_find_variables(&promoter.variables, &flow) &&
                 opt_slots_begin(&promoter.slots, &arena, &flow, promoter.variables.slot_count) &&
                 opt_copy_begin(&promoter.copy, module, function);
  if (changed) {
    set_first_values(&promoter);
    note_accesses(&promoter, &function->body);
    if (opt_place_phis(&promoter.slots))
      ir_rewrite_blocks(&promoter.copy.rewriter, promoter.slots.order, flow.block_count, visit, &promoter);
    opt_slots_finish(&promoter.slots, &promoter.copy.builder);
    changed = opt_copy_finish(&promoter.copy);
  }
  opt_free_variables(&promoter.variables);
  VECTOR_FREE(module->context, &promoter.scalars);
  arena_release(&arena);
  return changed;
}
