#include "model/flags.h"

#include "model/op_calls.h"

// What the type of a result or an operand implies.
enum { USES_DOUBLE = 1, USES_INT64 = 2, USES_16_BITS = 4, USES_GROUP_SHARED = 8, IS_OP = 16 };

// An op is settled once further calls of it can add nothing.
enum { OP_UNSEEN, OP_SEEN, OP_SETTLED };

typedef struct Call {
  uint32_t caller, callee;
} Call;

typedef struct Analyser {
  Model *model;
  const IrModule *module;
  Context *context;
  Version validator; // the newest in place of 0.0
  FunctionNeeds *functions;
  uint8_t *type_uses;     // by type: USES_*
  uint8_t *callee_uses;   // by function: for an op, IS_OP and those of its parameters and result
  VECTOR(Call) calls;     // between functions that have bodies
  NumberMap uav_symbols;  // from a global to its UAV's position, plus one; filled on demand
  NumberMap uav_bindings; // likewise from a space and a lower bound

  // The function being scanned.
  const IrBody *body;
  FunctionNeeds *needs;
  uint8_t op_states[OP_COUNT];
  bool uses_uav, clamps_level, uses_msaa_uav;
  IrValue *origins; // by instruction: what a chain of phis and selects starts with; made on demand
} Analyser;

static void need_model(FunctionNeeds *needs, uint32_t minor) {
  needs->shader_model = MAXIMUM(needs->shader_model, VERSION(6, minor));
}

static IrValue first_choice(const IrBody *body, IrValue value) {
  const IrInstruction *instruction = ir_instruction(body, value);
  if (instruction->opcode == IR_PHI && instruction->operand_count)
    return ir_operands(body, instruction)[0];
  return instruction->opcode == IR_SELECT ? ir_operands(body, instruction)[1] : 0;
}

// Follows the first choice of each phi and select. A cycle of them ends at one of its members.
static IrValue origin_of(Analyser *analyser, IrValue value) {
  const IrBody *body = analyser->body;
  if (!first_choice(body, value))
    return value;
  if (!analyser->origins)
    analyser->origins = NEW(analyser->context, IrValue, body->instructions.count);
  IrValue *origins = analyser->origins;
  if (!origins)
    return value;
  IrValue end = value;
  for (IrValue next; (next = first_choice(body, end)) && !origins[end]; end = next)
    origins[end] = end;
  IrValue origin = first_choice(body, end) ? origins[end] : end;
  for (IrValue step = value; step != end; step = first_choice(body, step))
    origins[step] = origin;
  return origin;
}

static void index_uavs(Analyser *analyser) {
  const ModelResources *uavs = &analyser->model->resources[CLASS_UAV];
  if (analyser->uav_symbols.entries.count)
    return;
  for (uint32_t position = uavs->count; position; position--) {
    const ModelResource *uav = &uavs->items[position - 1];
    number_map_set(analyser->context, &analyser->uav_symbols, uav->symbol, position);
    number_map_set(analyser->context, &analyser->uav_bindings, key_of_pair(uav->space, uav->lower_bound),
                   position);
  }
}

static ModelResource *uav_at(const Analyser *analyser, uint32_t position) {
  return position ? &analyser->model->resources[CLASS_UAV].items[position - 1] : nullptr;
}

// Elements of an array of UAVs are loaded through a GEP, and go unrecognised as they do in DXC.
static ModelResource *uav_of_library_handle(Analyser *analyser, const IrInstruction *call) {
  const IrInstruction *load = ir_instruction(analyser->body, op_argument(analyser->body, call, 1));
  if (load->opcode != IR_LOAD)
    return nullptr;
  index_uavs(analyser);
  return uav_at(analyser, number_map_get(&analyser->uav_symbols, ir_operands(analyser->body, load)[0]));
}

static ModelResource *uav_of_binding(Analyser *analyser, const IrInstruction *call) {
  const IrConstant *binding = ir_constant(analyser->module, op_argument(analyser->body, call, 1));
  uint64_t fields[4]; // lower bound, upper bound, space, class
  if (binding->kind != IR_CONSTANT_AGGREGATE || binding->operand_count != COUNT_OF(fields))
    return nullptr;
  for (uint32_t index = 0; index < COUNT_OF(fields); index++)
    if (!ir_as_integer(analyser->module, binding->operands[index], &fields[index]))
      return nullptr;
  index_uavs(analyser);
  ModelResource *uav =
      uav_at(analyser,
             number_map_get(&analyser->uav_bindings, key_of_pair((uint32_t)fields[2], (uint32_t)fields[0])));
  return uav && fields[3] == CLASS_UAV && fields[1] == model_upper_bound(uav) ? uav : nullptr;
}

static const ModelResource *view_of_handle(Analyser *analyser, const IrInstruction *call) {
  uint64_t resource_class = 0;
  uint64_t id = 0;
  if (!ir_as_integer(analyser->module, op_argument(analyser->body, call, 1), &resource_class) ||
      resource_class > CLASS_UAV ||
      !ir_as_integer(analyser->module, origin_of(analyser, op_argument(analyser->body, call, 2)), &id))
    return nullptr;
  const ModelResources *resources = &analyser->model->resources[resource_class];
  return id < resources->count ? &resources->items[id] : nullptr;
}

static Op op_called(const Analyser *analyser, const IrInstruction *instruction) {
  return op_of(analyser->module, analyser->body, instruction);
}

static ResourceProperties properties_made_by(Analyser *analyser, const IrInstruction *call, Op op) {
  ResourceProperties properties = {0, 0};
  const ModelResource *resource = nullptr;
  if (op == OP_ANNOTATE_HANDLE)
    model_properties_from_constant(analyser->module, op_argument(analyser->body, call, 2), &properties);
  else if (op == OP_CREATE_HANDLE)
    resource = view_of_handle(analyser, call);
  else if (op == OP_CREATE_HANDLE_FOR_LIB)
    resource = uav_of_library_handle(analyser, call);
  return resource ? model_resource_properties(analyser->module, resource) : properties;
}

// The instruction that makes the handle in a call's first operand.
static const IrInstruction *handle_maker(Analyser *analyser, const IrInstruction *call) {
  return ir_instruction(analyser->body, origin_of(analyser, op_argument(analyser->body, call, 1)));
}

static ShaderFlags load_flags(Analyser *analyser, const IrInstruction *call) {
  const IrInstruction *maker = handle_maker(analyser, call);
  ResourceProperties properties = properties_made_by(analyser, maker, op_called(analyser, maker));
  bool several = resource_is_typed(properties_kind(properties)) && properties_component_count(properties) > 1;
  bool counts = several || analyser->model->validator_version == VERSION(1, 0);
  return properties.basic & PROPERTY_UAV && counts ? FLAG_BIT(TYPED_UAV_LOADS) : 0;
}

static ShaderFlags atomic64_flags(Analyser *analyser, const IrInstruction *call) {
  const IrInstruction *maker = handle_maker(analyser, call);
  Op op = op_called(analyser, maker);
  bool typed = resource_is_typed(properties_kind(properties_made_by(analyser, maker, op)));
  ModelResource *uav = nullptr;
  if (op == OP_ANNOTATE_HANDLE) {
    maker = ir_instruction(analyser->body, op_argument(analyser->body, maker, 1));
    op = op_called(analyser, maker);
    if (op == OP_CREATE_HANDLE_FROM_BINDING)
      uav = uav_of_binding(analyser, maker);
    else if (op == OP_CREATE_HANDLE_FOR_LIB)
      uav = uav_of_library_handle(analyser, maker);
  }
  if (uav)
    uav->atomic64 = true;
  return (typed ? FLAG_BIT(ATOMIC64_ON_TYPED) : 0) | (uav ? 0 : FLAG_BIT(ATOMIC64_ON_HEAP));
}

// The operands that are texel offsets, as bits. DXC overlooks the second of a load's three.
enum { SAMPLE_OFFSETS = 7 << 7, LOAD_OFFSETS = 5 << 6 };

static ShaderFlags offset_flags(const IrBody *body, const IrInstruction *call, uint32_t offsets) {
  for (; offsets; offsets &= offsets - 1)
    if (!ir_is_constant(op_argument(body, call, trailing_zeros(offsets))))
      return FLAG_BIT(ADVANCED_TEXTURE_OPS);
  return 0;
}

// For the sample ops whose last operand clamps the level of detail.
static ShaderFlags sample_flags(Analyser *analyser, const IrInstruction *call, Op op) {
  IrValue clamp = op_argument(analyser->body, call, call->operand_count - 2);
  const IrConstant *constant = ir_constant(analyser->module, clamp);
  analyser->clamps_level |= constant->kind == IR_CONSTANT_FLOAT
                                ? ir_float_value(analyser->module, constant) != 0
                                : !ir_is_undef(analyser->module, clamp);
  // In DXC the last such op of a function decides this flag alone.
  analyser->needs->flags &= ~FLAG_BIT(SAMPLE_COMPARE_GRADIENT_OR_BIAS);
  bool compares = op == OP_SAMPLE_CMP_GRAD || op == OP_SAMPLE_CMP_BIAS;
  bool derives = op != OP_SAMPLE_GRAD && op != OP_SAMPLE_CMP_GRAD;
  return offset_flags(analyser->body, call, SAMPLE_OFFSETS) |
         (compares ? FLAG_BIT(SAMPLE_COMPARE_GRADIENT_OR_BIAS) : 0) |
         (derives ? FLAG_BIT(USES_DERIVATIVES) : 0);
}

static void note_handle(Analyser *analyser, const IrInstruction *call, Op op) {
  ResourceProperties properties = properties_made_by(analyser, call, op);
  if (properties.basic & PROPERTY_UAV) {
    analyser->uses_uav = true;
    analyser->uses_msaa_uav |= resource_is_multisampled(properties_kind(properties));
  }
}

// The flags that any call of the op gives.
static ShaderFlags op_flags(Op op) {
  switch (op) {
  case OP_DERIV_COARSE_X:
  case OP_DERIV_COARSE_Y:
  case OP_DERIV_FINE_X:
  case OP_DERIV_FINE_Y:
  case OP_CALCULATE_LOD: return FLAG_BIT(USES_DERIVATIVES);
  case OP_TEXTURE_STORE_SAMPLE: return FLAG_BIT(WRITEABLE_MSAA) | FLAG_BIT(ADVANCED_TEXTURE_OPS);
  case OP_SAMPLE_CMP_LEVEL:
  case OP_TEXTURE_GATHER_RAW: return FLAG_BIT(ADVANCED_TEXTURE_OPS);
  case OP_CHECK_ACCESS_FULLY_MAPPED: return FLAG_BIT(TILED_RESOURCES);
  case OP_MSAD: return FLAG_BIT(MSAD);
  case OP_INNER_COVERAGE: return FLAG_BIT(INNER_COVERAGE);
  case OP_VIEW_ID: return FLAG_BIT(VIEW_ID);
  case OP_ATTRIBUTE_AT_VERTEX: return FLAG_BIT(BARYCENTRICS);
  case OP_ALLOCATE_RAY_QUERY:
  case OP_ALLOCATE_RAY_QUERY2:
  case OP_GEOMETRY_INDEX: return FLAG_BIT(RAYTRACING_1_1);
  case OP_START_VERTEX_LOCATION:
  case OP_START_INSTANCE_LOCATION: return FLAG_BIT(EXTENDED_COMMAND_INFO);
  default:
    return (op_is(op, OP_IS_WAVE) ? FLAG_BIT(WAVE_OPS) : 0) |
           (op_is(op, OP_IS_FEEDBACK) ? FLAG_BIT(SAMPLER_FEEDBACK) : 0);
  }
}

// The flags that a call's operands give. Returns false if no call of the op has any.
static bool operand_flags(Analyser *analyser, const IrInstruction *call, Op op, unsigned uses,
                          ShaderFlags *flags) {
  const IrBody *body = analyser->body;
  switch (op) {
  case OP_CREATE_HANDLE:
  case OP_CREATE_HANDLE_FOR_LIB:
  case OP_ANNOTATE_HANDLE: note_handle(analyser, call, op); break;
  case OP_CREATE_HANDLE_FROM_HEAP:
    *flags = ir_is_null(analyser->module, op_argument(body, call, 2)) ? FLAG_BIT(RESOURCE_HEAP)
                                                                      : FLAG_BIT(SAMPLER_HEAP);
    break;
  case OP_BUFFER_LOAD: *flags = load_flags(analyser, call); break;
  case OP_TEXTURE_LOAD: *flags = load_flags(analyser, call) | offset_flags(body, call, LOAD_OFFSETS); break;
  case OP_ATOMIC_BIN_OP:
  case OP_ATOMIC_COMPARE_EXCHANGE: *flags = uses & USES_INT64 ? atomic64_flags(analyser, call) : 0; break;
  case OP_SAMPLE_LEVEL:
  case OP_SAMPLE_CMP_LEVEL_ZERO: *flags = offset_flags(body, call, SAMPLE_OFFSETS); break;
  case OP_SAMPLE:
  case OP_SAMPLE_BIAS:
  case OP_SAMPLE_GRAD:
  case OP_SAMPLE_CMP:
  case OP_SAMPLE_CMP_BIAS:
  case OP_SAMPLE_CMP_GRAD: *flags = sample_flags(analyser, call, op); break;
  case OP_FMA: *flags = uses & USES_DOUBLE ? FLAG_BIT(DOUBLE_EXTENSIONS) : 0; break;
  default:
    if (!op_is(op, OP_IS_BARRIER))
      return false;
    *flags = op_barrier_needs(analyser->module, body, call, op).group ? FLAG_BIT(REQUIRES_GROUP) : 0;
  }
  return true;
}

static void scan_op(Analyser *analyser, const IrInstruction *call, Op op, unsigned uses) {
  FunctionNeeds *needs = analyser->needs;
  ShaderFlags flags = 0;
  bool first = analyser->op_states[op] == OP_UNSEEN;
  analyser->op_states[op] = operand_flags(analyser, call, op, uses, &flags) ? OP_SEEN : OP_SETTLED;
  needs->flags |= flags;
  if (!first && !(uses & USES_INT64) && !op_is(op, OP_IS_BARRIER))
    return;
  OpNeeds wanted = op_call_needs(analyser->module, analyser->body, call, op, analyser->validator,
                                 model_is_library(analyser->model));
  needs->flags |= op_flags(op);
  needs->shader_model = MAXIMUM(needs->shader_model, wanted.shader_model);
  needs->stages &= wanted.stages;
}

// Only the types of ops count, not those of other functions.
static unsigned scan_call(Analyser *analyser, uint32_t caller, const IrInstruction *call) {
  const IrFunction *callee = ir_callee(analyser->module, analyser->body, call);
  unsigned uses = callee ? analyser->callee_uses[callee->symbol.index] : 0;
  if (!(uses & IS_OP)) {
    if (callee && ir_has_body(callee))
      VECTOR_PUSH(analyser->context, &analyser->calls, (Call){caller, callee->symbol.index});
    return 0;
  }
  uint64_t opcode = OP_NONE;
  ir_as_integer(analyser->module, ir_operands(analyser->body, call)[0], &opcode);
  if (opcode < OP_NONE && analyser->op_states[opcode] != OP_SETTLED)
    scan_op(analyser, call, (Op)opcode, uses);
  return uses;
}

// Only scalars count, so what moves the elements of vectors does not.
static unsigned scan_operands(Analyser *analyser, const IrInstruction *instruction) {
  unsigned opcode = instruction->opcode;
  if (opcode == IR_EXTRACTELEMENT || opcode == IR_INSERTELEMENT)
    return 0;
  const IrValue *operands = ir_operands(analyser->body, instruction);
  unsigned uses = analyser->type_uses[instruction->type];
  for (uint32_t index = 0; index < instruction->operand_count; index++)
    uses |= analyser->type_uses[ir_type_of(analyser->module, analyser->body, operands[index])];
  if (uses & USES_DOUBLE && (opcode == IR_UITOFP || opcode == IR_SITOFP || opcode == IR_FPTOUI ||
                             opcode == IR_FPTOSI || opcode == IR_FDIV))
    analyser->needs->flags |= FLAG_BIT(DOUBLE_EXTENSIONS);
  if (uses & USES_INT64 && (opcode == IR_CMPXCHG || opcode == IR_ATOMICRMW))
    analyser->needs->flags |= FLAG_BIT(ATOMIC64_ON_GROUP_SHARED);
  return uses;
}

static void scan_code(Analyser *analyser, const IrFunction *function) {
  // The operands of these have no type that matters, unless the result has it too.
  const uint64_t plain = ((UINT64_C(2) << IR_FREM) - (UINT64_C(1) << IR_ADD)) | UINT64_C(1) << IR_PHI |
                         UINT64_C(1) << IR_SELECT | UINT64_C(1) << IR_EXTRACTVALUE | UINT64_C(1) << IR_BR;
  static_assert(IR_OPCODE_COUNT <= 64, "a set of opcodes is one word");
  const IrBody *body = analyser->body;
  const uint8_t *type_uses = analyser->type_uses;
  unsigned uses = 0;
  const IrInstruction *end = body->instructions.items + body->instructions.count;
  for (const IrInstruction *at = body->instructions.items + body->blocks.items[0].first; at < end; at++) {
    if (plain >> at->opcode & 1 && !type_uses[at->type])
      continue;
    uses |=
        at->opcode == IR_CALL ? scan_call(analyser, function->symbol.index, at) : scan_operands(analyser, at);
  }
  analyser->needs->flags |= (uses & USES_DOUBLE ? FLAG_BIT(DOUBLES) : 0) |
                            (uses & USES_INT64 ? FLAG_BIT(INT64) : 0) |
                            (uses & USES_16_BITS ? FLAG_BIT(LOW_PRECISION) : 0) |
                            (uses & USES_GROUP_SHARED ? FLAG_BIT(REQUIRES_GROUP) : 0);
}

static ShaderFlags element_flags(const Model *model, uint32_t stage, SignatureKind kind, uint32_t semantic) {
  StageMask tessellation = STAGE_BIT(HULL) | STAGE_BIT(DOMAIN);
  StageMask indexing = STAGE_BIT(VERTEX) | tessellation;
  if (kind == SIGNATURE_INPUT)
    indexing = STAGE_BIT(GEOMETRY) | (model_validator_from(model, 4) ? tessellation : 0);
  switch (semantic) {
  case SEMANTIC_VIEWPORT_ARRAY_INDEX:
  case SEMANTIC_RENDER_TARGET_ARRAY_INDEX:
    return stage_in(stage, indexing) ? FLAG_BIT(VIEWPORT_AND_ARRAY_INDEX) : 0;
  case SEMANTIC_SHADING_RATE: return FLAG_BIT(SHADING_RATE);
  case SEMANTIC_BARYCENTRICS: return FLAG_BIT(BARYCENTRICS);
  case SEMANTIC_STENCIL_REF: return FLAG_BIT(STENCIL_REF);
  default: return 0;
  }
}

static ShaderFlags signature_flags(const Model *model, const ModelEntry *entry) {
  ShaderFlags flags = 0;
  for (SignatureKind kind = SIGNATURE_INPUT; kind <= SIGNATURE_OUTPUT; kind++)
    for (uint32_t index = 0; index < entry->signatures[kind].count; index++)
      flags |= element_flags(model, entry->stage, kind, entry->signatures[kind].items[index].semantic);
  return flags;
}

static bool is_mesh_or_amplification(uint32_t stage) {
  return stage == STAGE_MESH || stage == STAGE_AMPLIFICATION;
}

ShaderFlags model_subobject_flags(const Model *model) {
  if (!model_validator_from(model, 5) || model_validator_from(model, 8))
    return 0;
  for (uint32_t index = 0; index < model->subobjects.count; index++) {
    const ModelSubobject *subobject = &model->subobjects.items[index];
    if (subobject->kind == SUBOBJECT_PIPELINE_CONFIG_1 ||
        (subobject->kind == SUBOBJECT_STATE_OBJECT_CONFIG && subobject->flags & STATE_OBJECT_ALLOW_ADDITIONS))
      return FLAG_BIT(RAYTRACING_1_1);
  }
  return 0;
}

// The flags that every function has whatever its code, before validator 1.8 more than after.
static ShaderFlags common_flags(const Model *model) {
  ShaderFlags flags = model->flags & (FLAG_BIT(DISABLE_OPTIMIZATIONS) | FLAG_BIT(ALL_RESOURCES_BOUND) |
                                      FLAG_BIT(NATIVE_LOW_PRECISION));
  if (model_validator_from(model, 8))
    return flags;
  const ModelResources *uavs = &model->resources[CLASS_UAV];
  for (uint32_t index = 0; index < uavs->count; index++)
    flags |= FLAG_BIT(RESOURCES_MAY_NOT_ALIAS) |
             (resource_is_multisampled(uavs->items[index].kind) ? FLAG_BIT(WRITEABLE_MSAA) : 0);
  return flags | model_subobject_flags(model);
}

// The flags that the module's versions and options never give.
static ShaderFlags withheld_flags(const Model *model) {
  ShaderFlags flags = 0;
  if (model->resources_may_alias ||
      (model->dxil_version < VERSION(1, 7) && version_major(model->dxil_version)))
    flags |= FLAG_BIT(RESOURCES_MAY_NOT_ALIAS);
  if (!model_validator_from(model, 6))
    flags |= FLAG_BIT(BARYCENTRICS);
  if (!model_validator_from(model, 8))
    flags |=
        FLAGS_OF_FUNCTIONS | (is_mesh_or_amplification(model->stage) ? 0 : FLAG_BIT(DERIVATIVES_IN_MESH));
  if (!model_validator_from(model, 9))
    flags |= FLAG_BIT(SAMPLER_FEEDBACK);
  return flags;
}

static void scan_function(Analyser *analyser, const IrFunction *function) {
  FunctionNeeds *needs = analyser->needs = &analyser->functions[function->symbol.index];
  analyser->body = &function->body;
  analyser->uses_uav = analyser->clamps_level = analyser->uses_msaa_uav = false;
  analyser->origins = nullptr;
  memset(analyser->op_states, OP_UNSEEN, sizeof analyser->op_states);
  scan_code(analyser, function);
  if (analyser->uses_uav)
    needs->flags |= FLAG_BIT(RESOURCES_MAY_NOT_ALIAS);
  if (model_validator_from(analyser->model, 8))
    needs->flags |= (analyser->clamps_level ? FLAG_BIT(TILED_RESOURCES) : 0) |
                    (analyser->uses_msaa_uav ? FLAG_BIT(WRITEABLE_MSAA) : 0);
  if (needs->entry)
    needs->flags |= signature_flags(analyser->model, needs->entry);
  if (needs->entry && is_mesh_or_amplification(needs->entry->stage) &&
      needs->flags & FLAG_BIT(USES_DERIVATIVES))
    needs->flags |= FLAG_BIT(DERIVATIVES_IN_MESH);
}

// Returns whether the caller now needs more.
static bool merge_needs(FunctionNeeds *caller, const FunctionNeeds *callee) {
  FunctionNeeds before = *caller;
  caller->flags |= callee->flags;
  caller->stages &= callee->stages;
  caller->shader_model = MAXIMUM(caller->shader_model, callee->shader_model);
  return caller->flags != before.flags || caller->stages != before.stages ||
         caller->shader_model != before.shader_model;
}

// Needs only grow, and only so far, which bounds how often a function returns to the list.
static void propagate(Analyser *analyser) {
  uint32_t call_count = analyser->calls.count;
  uint32_t *latest = NEW(analyser->context, uint32_t, analyser->module->functions.count); // by callee
  uint32_t *earlier = NEW(analyser->context, uint32_t, call_count + 1);                   // by call
  bool *listed = NEW(analyser->context, bool, analyser->module->functions.count);
  uint32_t *list = NEW(analyser->context, uint32_t, analyser->module->functions.count);
  if (!latest || !earlier || !listed || !list)
    return;
  uint32_t count = 0;
  for (uint32_t call = 1; call <= call_count; call++) {
    uint32_t callee = analyser->calls.items[call - 1].callee;
    earlier[call] = latest[callee];
    latest[callee] = call;
    if (!listed[callee])
      listed[list[count++] = callee] = true;
  }
  while (count) {
    uint32_t callee = list[--count];
    listed[callee] = false;
    for (uint32_t call = latest[callee]; call; call = earlier[call]) {
      uint32_t caller = analyser->calls.items[call - 1].caller;
      if (merge_needs(&analyser->functions[caller], &analyser->functions[callee]) && !listed[caller])
        listed[list[count++] = caller] = true;
    }
  }
}

static void add_entry_needs(FunctionNeeds *needs, const ModelEntry *entry) {
  if (needs->flags & FLAG_BIT(USES_DERIVATIVES) && is_mesh_or_amplification(entry->stage))
    needs->flags |= FLAG_BIT(DERIVATIVES_IN_MESH);
  if (needs->flags & FLAG_BIT(USES_DERIVATIVES) &&
      (entry->stage == STAGE_COMPUTE || is_mesh_or_amplification(entry->stage)))
    need_model(needs, 6);
  if (entry->wave_size.minimum)
    need_model(needs, entry->wave_size.maximum ? 8 : 6);
  if (is_mesh_or_amplification(entry->stage))
    need_model(needs, 5);
  else if (stage_in(entry->stage, STAGES_RAY))
    need_model(needs, 3);
  else if (model_is_node(entry))
    need_model(needs, 8);
}

static void finish_needs(const Model *model, FunctionNeeds *needs) {
  static const struct {
    ShaderFlags flags;
    uint32_t minor;
  } floors[] = {
      {FLAG_BIT(SAMPLE_COMPARE_GRADIENT_OR_BIAS) | FLAG_BIT(EXTENDED_COMMAND_INFO), 8},
      {FLAG_BIT(ADVANCED_TEXTURE_OPS) | FLAG_BIT(WRITEABLE_MSAA), 7},
      {FLAG_BIT(ATOMIC64_ON_TYPED) | FLAG_BIT(ATOMIC64_ON_GROUP_SHARED) | FLAG_BIT(ATOMIC64_ON_HEAP) |
           FLAG_BIT(RESOURCE_HEAP) | FLAG_BIT(SAMPLER_HEAP),
       6},
      {FLAG_BIT(RAYTRACING_1_1) | FLAG_BIT(SAMPLER_FEEDBACK), 5},
      {FLAG_BIT(SHADING_RATE), 4},
  };
  uint32_t stage = needs->entry ? needs->entry->stage : STAGE_LIBRARY;
  Stage last = model_validator_from(model, 8) ? STAGE_NODE : STAGE_AMPLIFICATION;
  if (stage == STAGE_LIBRARY)
    needs->stages &= (2U << (model_validator_from(model, 5) ? last : STAGE_CALLABLE)) - 1;
  else
    needs->stages &= 1U << stage % 32;
  if (needs->flags & (FLAG_BIT(VIEW_ID) | FLAG_BIT(BARYCENTRICS)))
    need_model(needs, 1);
  if (needs->flags & FLAG_BIT(LOW_PRECISION) && needs->flags & FLAG_BIT(NATIVE_LOW_PRECISION))
    need_model(needs, 2);
  if (!model_validator_from(model, 8))
    return;
  if (needs->entry)
    add_entry_needs(needs, needs->entry);
  for (size_t index = 0; index < COUNT_OF(floors); index++)
    if (needs->flags & floors[index].flags)
      need_model(needs, floors[index].minor);
}

static ShaderFlags resource_flags(const Model *model) {
  enum { FEW_UAVS = 8 };
  ShaderFlags flags = 0;
  uint64_t registers = 0;
  for (uint32_t resource_class = CLASS_SRV; resource_class <= CLASS_UAV; resource_class++)
    for (uint32_t index = 0; index < model->resources[resource_class].count; index++) {
      const ModelResource *resource = &model->resources[resource_class].items[index];
      flags |= (resource_is_raw_or_structured(resource->kind) ? FLAG_BIT(RAW_AND_STRUCTURED_BUFFERS) : 0) |
               (resource->rasterizer_ordered ? FLAG_BIT(ROVS) : 0);
      registers += resource_class == CLASS_UAV ? resource->range_size : 0;
    }
  if ((model_validator_from(model, 6) ? registers : model->resources[CLASS_UAV].count) > FEW_UAVS)
    flags |= FLAG_BIT(64_UAVS);
  StageMask early = STAGE_BIT(VERTEX) | STAGE_BIT(HULL) | STAGE_BIT(DOMAIN) | STAGE_BIT(GEOMETRY);
  if (!model_validator_from(model, 8))
    early = STAGES_ALL & ~(StageMask)(STAGE_BIT(COMPUTE) | STAGE_BIT(PIXEL));
  return flags | (registers && stage_in(model->stage, early) ? FLAG_BIT(UAVS_AT_EVERY_STAGE) : 0);
}

static void classify_types(Analyser *analyser) {
  const IrModule *module = analyser->module;
  uint8_t *uses = analyser->type_uses;
  uses[IR_DOUBLE] = USES_DOUBLE;
  uses[IR_I64] = USES_INT64;
  uses[IR_HALF] = uses[IR_I16] = USES_16_BITS;
  for (IrType type = IR_FIRST_FREE_TYPE; type < module->types.count; type++)
    if (ir_type_kind(module, type) == IR_TYPE_POINTER &&
        ir_type(module, type)->count == ADDRESS_SPACE_GROUP_SHARED)
      uses[type] = USES_GROUP_SHARED;
  for (uint32_t index = 0; index < module->functions.count; index++) {
    const IrTypeInfo *type = ir_type(module, module->functions.items[index]->symbol.type);
    if (!op_is_function(module->functions.items[index]))
      continue;
    unsigned all = IS_OP | uses[type->element];
    for (uint32_t parameter = 0; parameter < type->count; parameter++)
      all |= uses[type->members[parameter]];
    analyser->callee_uses[index] = (uint8_t)all;
  }
}

bool model_analyse(Model *model, ModelAnalysis *analysis) {
  const IrModule *module = model->module;
  Context *context = module->context;
  uint32_t count = module->functions.count;
  Analyser analyser = {.model = model,
                       .module = module,
                       .context = context,
                       .validator = version_major(model->validator_version) ? model->validator_version
                                                                            : VALIDATOR_LATEST,
                       .functions = NEW(context, FunctionNeeds, count),
                       .type_uses = NEW(context, uint8_t, module->types.count),
                       .callee_uses = NEW(context, uint8_t, count)};
  *analysis = (ModelAnalysis){.functions = analyser.functions};
  if (!analyser.functions || !analyser.type_uses || !analyser.callee_uses)
    return false;
  classify_types(&analyser);
  for (uint32_t index = 0; index < count; index++)
    analyser.functions[index] = (FunctionNeeds){.shader_model = SHADER_MODEL_FIRST, .stages = STAGES_ALL};
  for (uint32_t index = 0; index < model->entries.count; index++)
    if (model->entries.items[index].function)
      analyser.functions[model->entries.items[index].function->symbol.index].entry =
          &model->entries.items[index];
  ShaderFlags common = common_flags(model);
  ShaderFlags withheld = withheld_flags(model);
  for (uint32_t index = 0; index < count; index++)
    if (ir_has_body(module->functions.items[index])) {
      scan_function(&analyser, module->functions.items[index]);
      analyser.functions[index].flags = (analyser.functions[index].flags | common) & ~withheld;
    }
  if (analyser.calls.count && model_validator_from(model, 8))
    propagate(&analyser);
  for (uint32_t index = 0; index < count; index++)
    if (ir_has_body(module->functions.items[index])) {
      finish_needs(model, &analyser.functions[index]);
      analysis->flags |= analyser.functions[index].flags;
    }
  if (analysis->flags & FLAG_BIT(USES_DERIVATIVES) && is_mesh_or_amplification(model->stage))
    analysis->flags |= FLAG_BIT(DERIVATIVES_IN_MESH);
  analysis->flags = (analysis->flags & ~FLAGS_OF_FUNCTIONS) | resource_flags(model);
  VECTOR_FREE(context, &analyser.calls);
  return context_ok(context);
}

bool model_update_flags(Model *model) {
  ModelAnalysis analysis;
  if (!model_analyse(model, &analysis))
    return false;
  model->flags = (model->flags & FLAGS_CHOSEN) | analysis.flags;
  if (model->flags || !model->resources_may_alias)
    return true;
  // Flags that are all clear cannot say that resources may alias, and the validator would then demand
  // ResMayNotAlias. Any flag avoids that, and this one only makes the driver more careful.
  Model as_read = *model;
  as_read.resources_may_alias = false;
  if (model_analyse(&as_read, &analysis) && analysis.flags)
    model->flags = FLAG_BIT(DISABLE_MATH_REFACTORING);
  return context_ok(model->module->context);
}
