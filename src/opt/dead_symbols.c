// Finds who uses each variable and function, and removes those that nothing reaches.
#include "ir/metadata.h"
#include "opt/passes.h"

typedef struct Search {
  const IrModule *module;
  OptUsers *users;
  uint32_t *of_constants; // the users of aggregates and expressions
  bool *seen_nodes;
  IdVector constants, symbols, nodes; // still to be looked into
} Search;

// Gives whether that changed anything, which happens at most twice for each entry.
static bool add_user(uint32_t *entry, uint32_t user) {
  uint32_t before = *entry;
  *entry = before == OPT_NO_USER || before == user ? user : OPT_MANY_USERS;
  return *entry != before;
}

static void use_constant(Search *search, IrValue value, uint32_t user, bool called) {
  Context *context = search->module->context;
  const IrConstant *constant = ir_constant(search->module, value);
  uint32_t *entry;
  switch (constant->kind) {
  case IR_CONSTANT_GLOBAL: entry = &search->users->of_globals[constant->global->symbol.index]; break;
  case IR_CONSTANT_FUNCTION:
    entry = &search->users->of_functions[constant->function->symbol.index];
    search->users->escapes[constant->function->symbol.index] |= !called;
    break;
  case IR_CONSTANT_METADATA: VECTOR_PUSH(context, &search->nodes, constant->detail); return;
  default:
    if (constant->operand_count && add_user(&search->of_constants[ir_index(value)], user))
      VECTOR_PUSH(context, &search->constants, value);
    return;
  }
  if (*entry == OPT_NO_USER)
    VECTOR_PUSH(context, &search->symbols, value);
  add_user(entry, user);
}

static void look_into_function(Search *search, const IrFunction *function) {
  const IrBody *body = &function->body;
  const IrConstant *constants = search->module->constants.items;
  for (IrValue value = 1; value < body->instructions.count; value++) {
    const IrInstruction *instruction = &body->instructions.items[value];
    const IrValue *operands = ir_operands(body, instruction);
    for (uint32_t index = 0; index < instruction->operand_count; index++)
      if (ir_is_constant(operands[index]) &&
          constants[ir_index(operands[index])].kind >= IR_CONSTANT_AGGREGATE)
        use_constant(search, operands[index], OPT_FIRST_USER + function->symbol.index,
                     instruction->opcode == IR_CALL && index + 1 == instruction->operand_count);
  }
  for (uint32_t index = 0; index < body->attachments.count; index++)
    if (!search->seen_nodes[body->attachments.items[index].node])
      VECTOR_PUSH(search->module->context, &search->nodes, body->attachments.items[index].node);
}

static void look_into_node(Search *search, IrMetadata id) {
  const IrMetadataNode *node = ir_metadata(search->module, id);
  if (search->seen_nodes[id])
    return;
  search->seen_nodes[id] = true;
  if (node->kind == IR_METADATA_VALUE)
    use_constant(search, node->value, OPT_MANY_USERS, false);
  for (uint32_t index = 0; node->kind == IR_METADATA_TUPLE && index < node->count; index++)
    VECTOR_PUSH(search->module->context, &search->nodes, node->operands[index]);
}

// Gives false once nothing is left.
static bool look_further(Search *search) {
  const IrModule *module = search->module;
  if (search->nodes.count) {
    look_into_node(search, search->nodes.items[--search->nodes.count]);
  } else if (search->constants.count) {
    IrValue value = search->constants.items[--search->constants.count];
    const IrConstant *constant = ir_constant(module, value);
    for (uint32_t index = 0; index < constant->operand_count; index++)
      use_constant(search, constant->operands[index], search->of_constants[ir_index(value)], false);
  } else if (search->symbols.count) {
    const IrConstant *address = ir_constant(module, search->symbols.items[--search->symbols.count]);
    if (address->kind == IR_CONSTANT_GLOBAL)
      use_constant(search, address->global->initializer, OPT_MANY_USERS, false);
    else
      look_into_function(search, address->function);
  } else {
    return false;
  }
  return true;
}

static void use_if_root(Search *search, const IrSymbol *symbol, bool defined) {
  unsigned linkage = symbol->linkage;
  if (defined && linkage != IR_INTERNAL && linkage != IR_PRIVATE && linkage != IR_LINKONCE &&
      linkage != IR_LINKONCE_ODR && linkage != IR_AVAILABLE_EXTERNALLY)
    use_constant(search, symbol->value, OPT_MANY_USERS, false);
}

bool opt_find_users(const IrModule *module, OptUsers *users, Arena *arena) {
  Context *context = module->context;
  *users = (OptUsers){ARENA_NEW(arena, uint32_t, module->globals.count),
                      ARENA_NEW(arena, uint32_t, module->functions.count),
                      ARENA_NEW(arena, bool, module->functions.count)};
  Search search = {module, users, ARENA_NEW(arena, uint32_t, module->constants.count),
                   ARENA_NEW(arena, bool, module->metadata.count)};
  if (!users->of_globals || !users->of_functions || !users->escapes || !search.of_constants ||
      !search.seen_nodes)
    return false;
  for (uint32_t index = 0; index < module->globals.count; index++)
    use_if_root(&search, &module->globals.items[index]->symbol,
                module->globals.items[index]->initializer != 0);
  for (uint32_t index = 0; index < module->functions.count; index++)
    use_if_root(&search, &module->functions.items[index]->symbol,
                ir_has_body(module->functions.items[index]));
  for (uint32_t position = 0; position < module->named_metadata.count; position++)
    for (uint32_t index = 0; index < module->named_metadata.items[position].count; index++)
      look_into_node(&search, module->named_metadata.items[position].operands[index]);
  while (look_further(&search))
    continue;
  VECTOR_FREE(context, &search.constants);
  VECTOR_FREE(context, &search.symbols);
  VECTOR_FREE(context, &search.nodes);
  return context_ok(context);
}

// Debug information does not keep a symbol alive; where it names one that has gone, it gets undef.
static void forget_in_metadata(IrModule *module) {
  for (IrMetadata id = 1; id < module->metadata.count; id++) {
    IrValue value = ir_md_as_value(module, id);
    const IrConstant *base = ir_constant(module, value);
    for (unsigned depth = 0; base->kind == IR_CONSTANT_EXPRESSION && depth < DXK_MOST_NESTING; depth++)
      base = ir_constant(module, base->operands[0]);
    bool gone = false;
    if (base->kind == IR_CONSTANT_GLOBAL)
      gone = base->global->symbol.index >= module->globals.count ||
             module->globals.items[base->global->symbol.index] != base->global;
    else if (base->kind == IR_CONSTANT_FUNCTION)
      gone = base->function->symbol.index >= module->functions.count ||
             module->functions.items[base->function->symbol.index] != base->function;
    if (gone)
      module->metadata.items[id].value = ir_undef(module, ir_constant(module, value)->type);
  }
}

bool opt_remove_dead_symbols(IrModule *module) {
  Arena arena = {module->context};
  OptUsers users;
  uint32_t globals = module->globals.count, functions = module->functions.count;
  bool *keep = ARENA_NEW(&arena, bool, globals + functions);
  if (!keep || !opt_find_users(module, &users, &arena))
    return false;
  for (uint32_t index = 0; index < globals; index++)
    keep[index] = users.of_globals[index] != OPT_NO_USER;
  for (uint32_t index = 0; index < functions; index++) {
    keep[globals + index] = users.of_functions[index] != OPT_NO_USER;
    if (!keep[globals + index])
      ir_body_free(module->context, &module->functions.items[index]->body);
  }
  ir_keep_globals(module, keep);
  ir_keep_functions(module, keep + globals);
  if (module->globals.count < globals || module->functions.count < functions)
    forget_in_metadata(module);
  arena_release(&arena);
  return context_ok(module->context);
}
