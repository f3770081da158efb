#include "model/counters.h"

#include "ir/layout.h"
#include "model/op_calls.h"
#include "model/writer.h"

const char *model_counter_name(Counter counter) {
  static const char *const names[COUNTER_COUNT] = {"array_local_bytes",
                                                   "array_local_ldst",
                                                   "array_static_bytes",
                                                   "array_static_ldst",
                                                   "array_tgsm_bytes",
                                                   "array_tgsm_ldst",
                                                   "atomic",
                                                   "barrier",
                                                   "branches",
                                                   "fence",
                                                   "floats",
                                                   "gs_cut",
                                                   "gs_emit",
                                                   "insts",
                                                   "ints",
                                                   "sig_ld",
                                                   "sig_st",
                                                   "tex_bias",
                                                   "tex_cmp",
                                                   "tex_grad",
                                                   "tex_load",
                                                   "tex_norm",
                                                   "tex_store",
                                                   "uints"};
  return names[counter];
}

Counters model_read_counters(const IrModule *module) {
  Counters counters = {};
  const IrNamedMetadata *named = ir_named_metadata(module, STRING("dx.counters"));
  IrMetadata list = named && named->count ? named->operands[0] : 0;
  Counter counter = COUNTER_COUNT - 1;
  for (uint32_t at = 1; at < ir_md_count(module, list); at += 2) {
    String name = ir_md_as_string(module, ir_md_operand(module, list, at - 1));
    uint64_t value = 0;
    ir_md_as_integer(module, ir_md_operand(module, list, at), &value);
    // The list is usually in the order of the counters, so each search goes on from the last.
    for (unsigned tried = 0; name.size && tried < COUNTER_COUNT; tried++) {
      counter = counter + 1 == COUNTER_COUNT ? 0 : counter + 1;
      if (name.data[0] == *model_counter_name(counter) && string_is(name, model_counter_name(counter))) {
        counters.values[counter] = (uint32_t)value;
        break;
      }
    }
  }
  return counters;
}

void model_write_counters(IrModule *module, const Counters *counters) {
  TupleMaker list = {.module = module};
  for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
    if (counters->values[counter]) {
      maker_string(&list, string_from(model_counter_name(counter)));
      maker_u32(&list, counters->values[counter]);
    }
  ir_remove_named_metadata(module, STRING("dx.counters"));
  IrMetadata node = maker_finish_optional(&list);
  if (node)
    ir_set_named_metadata(module, STRING("dx.counters"), &node, 1);
}

typedef struct CountedRange {
  uint16_t first, last;
  uint8_t counter;
} CountedRange;

#define ONLY(code) code, code

static const CountedRange op_ranges[] = {
    {ONLY(OP_BUFFER_UPDATE_COUNTER), COUNTER_ATOMIC},
    {OP_ATOMIC_BIN_OP, OP_ATOMIC_COMPARE_EXCHANGE, COUNTER_ATOMIC},
    {ONLY(OP_BARRIER), COUNTER_BARRIER},
    {OP_BARRIER_BY_MEMORY_TYPE, OP_BARRIER_BY_NODE_RECORD_HANDLE, COUNTER_BARRIER},
    {OP_FABS, OP_ROUND_Z, COUNTER_FLOATS},
    {OP_FMAX, OP_FMIN, COUNTER_FLOATS},
    {ONLY(OP_FMA), COUNTER_FLOATS},
    {OP_DOT2, OP_DOT4, COUNTER_FLOATS},
    {ONLY(OP_DOT2_ADD_HALF), COUNTER_FLOATS},
    {ONLY(OP_FDOT), COUNTER_FLOATS},
    {OP_CUT_STREAM, OP_EMIT_THEN_CUT_STREAM, COUNTER_GS_CUT},
    {ONLY(OP_EMIT_STREAM), COUNTER_GS_EMIT},
    {ONLY(OP_EMIT_THEN_CUT_STREAM), COUNTER_GS_EMIT},
    {OP_IMAX, OP_IMIN, COUNTER_INTS},
    {ONLY(OP_IMUL), COUNTER_INTS},
    {ONLY(OP_IMAD), COUNTER_INTS},
    {ONLY(OP_IBFE), COUNTER_INTS},
    {ONLY(OP_DOT4_ADD_I8_PACKED), COUNTER_INTS},
    {OP_VECTOR_REDUCE_AND, OP_VECTOR_REDUCE_OR, COUNTER_INTS},
    {ONLY(OP_LOAD_INPUT), COUNTER_SIG_LD},
    {OP_LOAD_OUTPUT_CONTROL_POINT, OP_LOAD_PATCH_CONSTANT, COUNTER_SIG_LD},
    {ONLY(OP_STORE_OUTPUT), COUNTER_SIG_ST},
    {ONLY(OP_STORE_PATCH_CONSTANT), COUNTER_SIG_ST},
    {OP_STORE_VERTEX_OUTPUT, OP_STORE_PRIMITIVE_OUTPUT, COUNTER_SIG_ST},
    {ONLY(OP_SAMPLE_BIAS), COUNTER_TEX_BIAS},
    {OP_SAMPLE_CMP, OP_SAMPLE_CMP_LEVEL_ZERO, COUNTER_TEX_CMP},
    {ONLY(OP_TEXTURE_GATHER_CMP), COUNTER_TEX_CMP},
    {ONLY(OP_SAMPLE_CMP_LEVEL), COUNTER_TEX_CMP},
    {OP_SAMPLE_CMP_GRAD, OP_SAMPLE_CMP_BIAS, COUNTER_TEX_CMP},
    {ONLY(OP_SAMPLE_GRAD), COUNTER_TEX_GRAD},
    {ONLY(OP_TEXTURE_LOAD), COUNTER_TEX_LOAD},
    {ONLY(OP_BUFFER_LOAD), COUNTER_TEX_LOAD},
    {ONLY(OP_RAW_BUFFER_LOAD), COUNTER_TEX_LOAD},
    {ONLY(OP_RAW_BUFFER_VECTOR_LOAD), COUNTER_TEX_LOAD},
    {ONLY(OP_SAMPLE), COUNTER_TEX_NORM},
    {ONLY(OP_SAMPLE_LEVEL), COUNTER_TEX_NORM},
    {ONLY(OP_TEXTURE_GATHER), COUNTER_TEX_NORM},
    {ONLY(OP_TEXTURE_GATHER_RAW), COUNTER_TEX_NORM},
    {ONLY(OP_TEXTURE_STORE), COUNTER_TEX_STORE},
    {ONLY(OP_BUFFER_STORE), COUNTER_TEX_STORE},
    {ONLY(OP_RAW_BUFFER_STORE), COUNTER_TEX_STORE},
    {OP_WRITE_SAMPLER_FEEDBACK, OP_WRITE_SAMPLER_FEEDBACK_GRAD, COUNTER_TEX_STORE},
    {ONLY(OP_TEXTURE_STORE_SAMPLE), COUNTER_TEX_STORE},
    {ONLY(OP_RAW_BUFFER_VECTOR_STORE), COUNTER_TEX_STORE},
    {OP_BFREV, OP_FIRSTBIT_SHI, COUNTER_UINTS},
    {OP_UMAX, OP_UMIN, COUNTER_UINTS},
    {OP_UMUL, OP_USUBB, COUNTER_UINTS},
    {OP_UMAD, OP_MSAD, COUNTER_UINTS},
    {OP_UBFE, OP_BFI, COUNTER_UINTS},
    {ONLY(OP_DOT4_ADD_U8_PACKED), COUNTER_UINTS},
    {OP_VECTOR_REDUCE_AND, OP_VECTOR_REDUCE_OR, COUNTER_UINTS},
};

// COUNTER_COUNT if the opcode is not counted.
static Counter opcode_counter(unsigned opcode) {
  switch (opcode) {
  case IR_CMPXCHG:
  case IR_ATOMICRMW: return COUNTER_ATOMIC;
  case IR_FENCE: return COUNTER_FENCE;
  case IR_FPTOUI:
  case IR_FPTOSI:
  case IR_UITOFP:
  case IR_SITOFP:
  case IR_FPTRUNC:
  case IR_FPEXT:
  case IR_FCMP: return COUNTER_FLOATS;
  case IR_ADD:
  case IR_SUB:
  case IR_MUL:
  case IR_SDIV:
  case IR_SREM:
  case IR_ASHR:
  case IR_TRUNC:
  case IR_SEXT:
  case IR_ICMP: return COUNTER_INTS;
  case IR_UDIV:
  case IR_UREM:
  case IR_SHL:
  case IR_LSHR:
  case IR_AND:
  case IR_OR:
  case IR_XOR:
  case IR_ZEXT: return COUNTER_UINTS;
  default: return ir_is_float_binary(opcode) ? COUNTER_FLOATS : COUNTER_COUNT;
  }
}

// These give the counter of bytes for the array that a variable is, which that of its loads and stores
// follows; or COUNTER_COUNT.
static Counter global_counter(const IrModule *module, const IrGlobal *global) {
  if (ir_type_kind(module, global->symbol.type) != IR_TYPE_ARRAY)
    return COUNTER_COUNT;
  if (global->address_space == ADDRESS_SPACE_GROUP_SHARED)
    return COUNTER_ARRAY_TGSM_BYTES;
  bool is_static = !global->is_constant && global->symbol.linkage == IR_INTERNAL && !global->address_space;
  return is_static ? COUNTER_ARRAY_STATIC_BYTES : COUNTER_COUNT;
}

static Counter array_counter(const IrModule *module, const IrBody *body, IrValue variable) {
  const IrGlobal *global = ir_as_global(module, variable);
  if (global)
    return global_counter(module, global);
  const IrInstruction *instruction = ir_instruction(body, variable);
  bool array = instruction->opcode == IR_ALLOCA &&
               ir_type_kind(module, ir_type(module, instruction->type)->element) == IR_TYPE_ARRAY;
  return array ? COUNTER_ARRAY_LOCAL_BYTES : COUNTER_COUNT;
}

static IrValue variable_of(const IrModule *module, const IrBody *body, IrValue pointer) {
  for (unsigned depth = 0; depth < DXK_MOST_NESTING; depth++) {
    const IrConstant *constant = ir_constant(module, pointer);
    const IrInstruction *instruction = ir_instruction(body, pointer);
    unsigned opcode = constant->kind == IR_CONSTANT_EXPRESSION ? constant->opcode : instruction->opcode;
    if (opcode != IR_GEP && opcode != IR_BITCAST && opcode != IR_ADDRSPACECAST)
      break;
    pointer = ir_is_constant(pointer) ? constant->operands[0] : ir_operands(body, instruction)[0];
  }
  return pointer;
}

typedef struct Tally {
  uint32_t values[COUNTER_COUNT + 2]; // the last two take what is not counted
  uint32_t ops[OP_COUNT + 1];
  IrLayout layout;
} Tally;

static void count_body(Tally *tally, const IrModule *module, const IrBody *body) {
  for (IrValue value = body->blocks.items[0].first; value < body->instructions.count; value++) {
    const IrInstruction *instruction = ir_instruction(body, value);
    tally->values[COUNTER_INSTS]++;
    switch (instruction->opcode) {
    case IR_CALL: tally->ops[op_of(module, body, instruction)]++; break;
    case IR_BR: tally->values[COUNTER_BRANCHES] += instruction->operand_count > 1; break;
    case IR_ALLOCA:
      tally->values[array_counter(module, body, value)] +=
          (uint32_t)ir_layout_of(&tally->layout, ir_type(module, instruction->type)->element).size;
      break;
    case IR_LOAD:
    case IR_STORE:
      tally
          ->values[array_counter(module, body, variable_of(module, body, ir_operands(body, instruction)[0])) +
                   1]++;
      break;
    default: tally->values[opcode_counter(instruction->opcode)]++;
    }
  }
}

Counters model_count_instructions(const IrModule *module) {
  Tally tally = {};
  ir_layout_begin(&tally.layout, module, module->data_layout);
  for (uint32_t index = 0; index < module->globals.count; index++) {
    const IrGlobal *global = module->globals.items[index];
    Counter counter = global_counter(module, global);
    if (counter != COUNTER_COUNT)
      tally.values[counter] += (uint32_t)ir_layout_of(&tally.layout, global->symbol.type).size;
  }
  for (uint32_t index = 0; index < module->functions.count; index++)
    if (ir_has_body(module->functions.items[index]))
      count_body(&tally, module, &module->functions.items[index]->body);
  for (size_t range = 0; range < COUNT_OF(op_ranges); range++)
    for (unsigned op = op_ranges[range].first; op <= op_ranges[range].last; op++)
      tally.values[op_ranges[range].counter] += tally.ops[op];
  Counters counters;
  memcpy(counters.values, tally.values, sizeof counters.values);
  return counters;
}
