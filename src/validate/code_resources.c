// The ops that read, write, sample and measure resources.
#include "validate/code_checker.h"

#include <inttypes.h>

#define KIND(name) (1 << RESOURCE_##name)

// Sets of resource kinds.
enum {
  PLANES = KIND(TEXTURE_2D) | KIND(TEXTURE_2D_ARRAY),
  CUBES = KIND(TEXTURE_CUBE) | KIND(TEXTURE_CUBE_ARRAY),
  MULTISAMPLED = KIND(TEXTURE_2D_MS) | KIND(TEXTURE_2D_MS_ARRAY),
  COMPARABLE = KIND(TEXTURE_1D) | KIND(TEXTURE_1D_ARRAY) | PLANES | CUBES,
  SAMPLED = COMPARABLE | KIND(TEXTURE_3D),
  ADDRESSABLE = (SAMPLED & ~CUBES) | MULTISAMPLED,
  TYPED_BUFFERS = KIND(TYPED_BUFFER) | KIND(TBUFFER),
  UNTYPED_BUFFERS = KIND(RAW_BUFFER) | KIND(STRUCTURED_BUFFER),
  BUFFERS = TYPED_BUFFERS | UNTYPED_BUFFERS
};

// For each kind of texture: the coordinates that sampling and CalculateLOD take, its offsets, and the
// components of GetDimensions that it lacks.
static const struct {
  uint8_t coordinates, level_coordinates, offsets, lacking;
} shapes[RESOURCE_TEXTURE_CUBE_ARRAY + 1] = {
    [RESOURCE_TEXTURE_1D] = {1, 1, 1, 0x6},    [RESOURCE_TEXTURE_1D_ARRAY] = {2, 1, 1, 0x4},
    [RESOURCE_TEXTURE_2D] = {2, 2, 2, 0x4},    [RESOURCE_TEXTURE_2D_ARRAY] = {3, 2, 2, 0},
    [RESOURCE_TEXTURE_2D_MS] = {2, 2, 2, 0x4}, [RESOURCE_TEXTURE_2D_MS_ARRAY] = {3, 2, 2, 0},
    [RESOURCE_TEXTURE_CUBE] = {3, 3, 0, 0x4},  [RESOURCE_TEXTURE_CUBE_ARRAY] = {4, 3, 0, 0},
    [RESOURCE_TEXTURE_3D] = {3, 3, 3, 0}};

// A call and the resource of its first handle.
typedef struct Access {
  Checker *checker;
  const CodeCall *call;
  ResourceProperties properties;
  uint32_t kind;
  ResourceClass resource_class;
} Access;

#define ACCESS_ERROR(access, rule, ...)                                                                      \
  finding_at((access)->checker->validator, rule, (access)->checker->scope.function, (access)->call->value,   \
             __VA_ARGS__)

static const char *kind_text(uint32_t kind) {
  return kind != RESOURCE_INVALID && kind < RESOURCE_KIND_COUNT ? resource_kind_name(kind)
                                                                : "resource of no known kind";
}

static bool is_given(const Access *access, uint32_t position) {
  return !code_is_undef(access->checker, access->call, position);
}

static bool has_kind(const Access *access, uint32_t kinds) {
  return access->kind < RESOURCE_KIND_COUNT && (kinds >> access->kind & 1);
}

static bool require_kind(const Access *access, Rule rule, uint32_t kinds) {
  if (!has_kind(access, kinds))
    ACCESS_ERROR(access, rule, "%s cannot take a %s", code_op_name(access->call), kind_text(access->kind));
  return has_kind(access, kinds);
}

static bool require_class(const Access *access, Rule rule, ResourceClass first, ResourceClass last) {
  if (access->resource_class >= first && access->resource_class <= last)
    return true;
  const char *found = resource_class_name(access->resource_class);
  ACCESS_ERROR(access, rule, "%s needs a resource of the class %s%s, not %s", code_op_name(access->call),
               resource_class_name(first), first == last ? "" : " or UAV", found ? found : "an unknown one");
  return false;
}

// Reports an operand that is given though the resource has no use for it, or the reverse.
static COLD void refuse_operand(const Access *access, Rule rule, uint32_t position) {
  String name = op_argument_name(access->call->op, position);
  ACCESS_ERROR(access, rule, "the %.*s of %s %s undef for a %s%s", SHOW(name), code_op_name(access->call),
               is_given(access, position) ? "must be" : "must not be", kind_text(access->kind),
               access->resource_class == CLASS_UAV ? " UAV" : "");
}

static void require_operand(const Access *access, Rule rule, uint32_t position, bool wanted) {
  if (is_given(access, position) != wanted)
    refuse_operand(access, rule, position);
}

// Coordinates follow the texture and the sampler.
static void check_coordinates(const Access *access, uint32_t wanted, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    require_operand(
        access, i < wanted ? RULE_INSTR_RESOURCE_COORDINATE_MISS : RULE_INSTR_RESOURCE_COORDINATE_TOO_MANY,
        3 + i, i < wanted);
}

static void check_offset_range(const Access *access, uint32_t position) {
  uint64_t offset;
  if (access->checker->minor < 7 &&
      (!code_integer(access->checker, access->call, position, &offset) || (uint32_t)(offset + 8) > 15))
    ACCESS_ERROR(access, RULE_INSTR_TEXTURE_OFFSET,
                 "before shader model 6.7, the %.*s must be a constant from -8 to 7",
                 SHOW(op_argument_name(access->call->op, position)));
}

// The first offset says whether there are any. DXC lets it pass even on a cube, which has none.
static void check_offsets(const Access *access, uint32_t first) {
  bool has_offsets = is_given(access, first);
  for (uint32_t i = 0; i < 3; i++) {
    if (i && i >= shapes[access->kind].offsets)
      require_operand(access, RULE_INSTR_RESOURCE_OFFSET_TOO_MANY, first + i, false);
    else if (has_offsets && is_given(access, first + i))
      check_offset_range(access, first + i);
    else if (has_offsets)
      refuse_operand(access, RULE_INSTR_RESOURCE_OFFSET_MISS, first + i);
  }
}

static void check_sampler(const Access *access, Rule rule, bool plain, bool comparison) {
  ResourceProperties sampler = code_resource(access->checker, access->call->arguments[2])->properties;
  bool is_sampler = properties_kind(sampler) == RESOURCE_SAMPLER,
       compares = sampler.basic & PROPERTY_COMPARISON;
  if (!is_sampler || !(compares ? comparison : plain))
    ACCESS_ERROR(access, rule, "%s needs a %s sampler, not a %s", code_op_name(access->call),
                 plain ? "default" : "comparison",
                 !is_sampler ? kind_text(properties_kind(sampler))
                 : compares  ? "comparison one"
                             : "default one");
}

static bool check_sampler_and_class(const Access *access, bool compares) {
  check_sampler(access, compares ? RULE_INSTR_SAMPLER_MODE_FOR_SAMPLE_C : RULE_INSTR_SAMPLER_MODE_FOR_SAMPLE,
                !compares, compares);
  return require_class(access, RULE_INSTR_RESOURCE_CLASS_FOR_SAMPLER_GATHER, CLASS_SRV, CLASS_SRV);
}

static void check_sample(const Access *access, bool compares) {
  check_sampler_and_class(access, compares);
  uint32_t component = has_kind(access, SAMPLED | MULTISAMPLED | TYPED_BUFFERS)
                           ? properties_component_type(access->properties)
                           : COMPONENT_INVALID;
  bool is_float =
      component >= COMPONENT_F16 && component <= COMPONENT_UNORM_F32 && component != COMPONENT_F64;
  bool is_integer = component >= COMPONENT_I16 && component <= COMPONENT_U32;
  if (!is_float && !(is_integer && !compares && access->checker->minor >= 7))
    ACCESS_ERROR(access, RULE_INSTR_SAMPLE_COMP_TYPE, "%s cannot filter components of the type %s%s",
                 code_op_name(access->call),
                 component_type_name(component < COMPONENT_TYPE_COUNT ? component : COMPONENT_INVALID),
                 is_integer && !compares ? " before shader model 6.7" : "");
  if (require_kind(access,
                   compares ? RULE_INSTR_RESOURCE_KIND_FOR_SAMPLE_C : RULE_INSTR_RESOURCE_KIND_FOR_SAMPLE,
                   compares ? COMPARABLE : SAMPLED)) {
    check_coordinates(access, shapes[access->kind].coordinates, 4);
    check_offsets(access, 7);
  }
}

static void check_biased_sample(const Access *access, bool compares) {
  const IrModule *module = access->checker->module;
  const IrConstant *constant = ir_constant(module, access->call->arguments[compares ? 11 : 10]);
  double bias = constant->kind == IR_CONSTANT_FLOAT ? ir_float_value(module, constant) : 0;
  if (bias < -16 || bias > (double)15.99f)
    ACCESS_ERROR(access, RULE_INSTR_IMM_BIAS_FOR_SAMPLE_B, "the bias must be from -16 to 15.99");
  check_sample(access, compares);
}

static void check_gather(const Access *access, bool compares) {
  enum { OFFSET_X = 7, OFFSET_Y };
  if (!check_sampler_and_class(access, compares) ||
      !require_kind(access, RULE_INSTR_RESOURCE_KIND_FOR_GATHER, PLANES | CUBES))
    return;
  check_coordinates(access, shapes[access->kind].coordinates, 4);
  if (has_kind(access, CUBES)) {
    require_operand(access, RULE_INSTR_RESOURCE_OFFSET_TOO_MANY, OFFSET_X, false);
    require_operand(access, RULE_INSTR_RESOURCE_OFFSET_TOO_MANY, OFFSET_Y, false);
  } else if (is_given(access, OFFSET_X)) {
    require_operand(access, RULE_INSTR_RESOURCE_OFFSET_MISS, OFFSET_Y, true);
  }
}

static void check_level_of_detail(const Access *access) {
  check_sampler(access, RULE_INSTR_SAMPLER_MODE_FOR_LOD, true, access->checker->minor >= 8);
  if (require_class(access, RULE_INSTR_RESOURCE_CLASS_FOR_SAMPLER_GATHER, CLASS_SRV, CLASS_SRV) &&
      require_kind(access, RULE_INSTR_RESOURCE_KIND_FOR_CALC_LOD, SAMPLED))
    check_coordinates(access, shapes[access->kind].level_coordinates, 3);
}

static void check_texture_load(const Access *access) {
  enum { LEVEL = 2, OFFSETS = 6 };
  require_class(access, RULE_INSTR_RESOURCE_CLASS_FOR_LOAD, CLASS_SRV, CLASS_UAV);
  for (uint32_t i = 0; i < 3 && access->resource_class == CLASS_UAV; i++)
    require_operand(access, RULE_INSTR_OFFSET_ON_UAV_LOAD, OFFSETS + i, false);
  if (has_kind(access, MULTISAMPLED))
    require_operand(access, RULE_INSTR_SAMPLE_INDEX_FOR_LOAD_2DMS, LEVEL, true);
  else if (access->resource_class == CLASS_UAV)
    require_operand(access, RULE_INSTR_MIP_ON_UAV_LOAD, LEVEL, false);
  if (require_kind(access, RULE_INSTR_RESOURCE_KIND_FOR_TEXTURE_LOAD, ADDRESSABLE))
    check_offsets(access, OFFSETS);
}

// Four values stand before the mask.
static void check_write_mask(const Access *access, uint32_t position, bool typed) {
  uint64_t bits;
  if (!check_constant_argument(access->checker, access->call, position, &bits))
    return;
  unsigned mask = (unsigned)bits, given = 0;
  for (uint32_t i = 0; i < 4; i++)
    given |= (unsigned)is_given(access, position - 4 + i) << i;
  if (typed && mask != 0xF)
    ACCESS_ERROR(access, RULE_INSTR_WRITE_MASK_FOR_TYPED_UAV_STORE,
                 "the mask is %u, but a typed store writes all four components (15)", mask);
  if (mask != 0x1 && mask != 0x3 && mask != 0x7 && mask != 0xF)
    ACCESS_ERROR(access, RULE_INSTR_WRITE_MASK_GAP_FOR_UAV,
                 "the mask is %u, not x (1), xy (3), xyz (7) or xyzw (15)", mask);
  if (mask != given)
    ACCESS_ERROR(access,
                 mask & ~given ? RULE_INSTR_UNDEFINED_VALUE_FOR_UAV_STORE
                               : RULE_INSTR_WRITE_MASK_MATCH_VALUE_FOR_UAV_STORE,
                 "the mask is %u, but the values that are not undef make %u", mask, given);
}

static void check_buffer(const Access *access, bool writes, uint32_t kinds) {
  enum { OFFSET = 3 };
  require_class(access, writes ? RULE_INSTR_RESOURCE_CLASS_FOR_UAV_STORE : RULE_INSTR_RESOURCE_CLASS_FOR_LOAD,
                writes ? CLASS_UAV : CLASS_SRV, CLASS_UAV);
  bool structured = access->kind == RESOURCE_STRUCTURED_BUFFER;
  if (require_kind(access, RULE_INSTR_RESOURCE_KIND_FOR_BUFFER_LOAD_STORE, kinds))
    require_operand(access,
                    structured ? RULE_INSTR_COORDINATE_COUNT_FOR_STRUCT_BUF
                               : RULE_INSTR_COORDINATE_COUNT_FOR_RAW_TYPED_BUF,
                    OFFSET, structured);
}

static void check_raw_buffer(const Access *access, bool writes) {
  enum { VALUE = 4, MASK = 8 };
  Checker *checker = access->checker;
  const CodeCall *call = access->call;
  uint64_t alignment;
  if (checker->minor < 3) {
    IrType element = writes ? code_type_of(checker, call->arguments[VALUE])
                            : ir_member_type(checker->module, call->instruction->type, 0);
    if (code_size_of(checker, element) > 4)
      ACCESS_ERROR(access, RULE_SM_64BIT_RAW_BUFFER_LOAD_STORE, "%s of 64-bit values needs shader model 6.3",
                   code_op_name(call));
  }
  if (call->op == OP_RAW_BUFFER_STORE)
    check_write_mask(access, MASK, false);
  else if (writes)
    require_operand(access, RULE_INSTR_UNDEFINED_VALUE_FOR_UAV_STORE, VALUE, true);
  if (!code_integer(checker, call, call->instruction->operand_count - 2, &alignment))
    ACCESS_ERROR(access, RULE_INSTR_CONST_ALIGN_FOR_RAW_BUF, "the alignment of %s must be a constant",
                 code_op_name(call));
  check_buffer(access, writes, UNTYPED_BUFFERS);
}

// DXC looks at the resource only if the position is a constant, and reckons in signed 32 bits.
static void check_cbuffer_load(const Access *access, uint32_t unit) {
  uint64_t position;
  if (!code_integer(access->checker, access->call, 2, &position) ||
      !require_class(access, RULE_INSTR_CBUFFER_CLASS_FOR_CBUFFER_HANDLE, CLASS_CBUFFER, CLASS_CBUFFER))
    return;
  int64_t offset = sign_extend(position * unit, 32), size = sign_extend(access->properties.detail, 32);
  if (size > 0 && offset >= size)
    ACCESS_ERROR(access, RULE_INSTR_CBUFFER_OUT_OF_BOUND,
                 "byte %" PRId64 " is past the constant buffer's %" PRId64 " bytes", offset, size);
}

static void check_counter(const Access *access) {
  if (!(access->properties.basic & PROPERTY_UAV))
    ACCESS_ERROR(access, RULE_INSTR_BUFFER_UPDATE_COUNTER_ON_UAV, "only a UAV has a counter");
  require_kind(access, RULE_SM_COUNTER_ONLY_ON_STRUCT_BUF, KIND(STRUCTURED_BUFFER));
  if (!(access->properties.basic & PROPERTY_COUNTER))
    ACCESS_ERROR(access, RULE_INSTR_BUFFER_UPDATE_COUNTER_ON_RES_HAS_COUNTER,
                 "the resource is not declared with a counter");
  uint64_t step;
  CodeResource *resource = code_resource(access->checker, access->call->arguments[1]);
  if (!check_constant_argument(access->checker, access->call, 2, &step) || !resource->declared ||
      access->checker->is_library)
    return;
  uint8_t direction = step == 1 ? 2 : 1;
  if (!resource->counter_steps)
    resource->counter_steps = direction;
  else if (resource->counter_steps != direction)
    ACCESS_ERROR(access, RULE_INSTR_ONLY_ONE_ALLOC_CONSUME, "one shader steps this counter both up and down");
}

static void check_dimension(const Access *access, IrValue user, uint32_t component, unsigned lacking) {
  Checker *checker = access->checker;
  if (component > 4)
    CODE_ERROR(checker, INSTR_DXIL_STRUCT_USER_OUT_OF_BOUND, user,
               "the result of GetDimensions has no element %u", (unsigned)component);
  else if (lacking >> component & 1)
    CODE_ERROR(checker, INSTR_UNDEF_RESULT_FOR_GET_DIMENSION, user,
               "element %u of GetDimensions is undefined for a %s", (unsigned)component,
               kind_text(access->kind));
}

// Follows the result through phis. Each is passed again only if more components are lacking.
static void check_dimension_users(const Access *access, unsigned lacking) {
  Checker *checker = access->checker;
  CodeScope *scope = &checker->scope;
  if (!scope->dimensions &&
      !(scope->dimensions = ARENA_NEW(&checker->scratch, uint8_t, scope->body->instructions.count)))
    return;
  IdVector phis = {};
  for (IrValue value = access->call->value; value; value = phis.count ? phis.items[--phis.count] : 0) {
    IrList users = code_users(checker, value);
    for (uint32_t i = 0; i < users.count; i++) {
      IrValue user = users.items[i];
      const IrInstruction *instruction = ir_instruction(scope->body, user);
      if (!(lacking & ~(unsigned)scope->dimensions[user]))
        continue;
      scope->dimensions[user] |= (uint8_t)lacking;
      if (instruction->opcode == IR_PHI)
        VECTOR_PUSH(checker->context, &phis, user);
      else if (instruction->opcode != IR_EXTRACTVALUE)
        CODE_ERROR(checker, INSTR_DXIL_STRUCT_USER, user,
                   "only extractvalue and phi may take the result of GetDimensions");
      for (uint32_t k = 1; instruction->opcode == IR_EXTRACTVALUE && k < instruction->operand_count; k++)
        check_dimension(access, user, ir_index(ir_operands(scope->body, instruction)[k]), lacking);
    }
  }
  VECTOR_FREE(checker->context, &phis);
}

static void check_dimensions(const Access *access) {
  enum { LEVEL = 2, STATUS = 0x10 };
  if (!require_kind(access, RULE_INSTR_RESOURCE_KIND_FOR_GET_DIM, SAMPLED | MULTISAMPLED | BUFFERS))
    return;
  if (has_kind(access, BUFFERS))
    require_operand(access, RULE_INSTR_MIP_LEVEL_FOR_GET_DIMENSION, LEVEL, false);
  check_dimension_users(access, STATUS | (has_kind(access, BUFFERS) ? 0xE : shapes[access->kind].lacking));
}

static void check_status(Checker *checker, const CodeCall *call) {
  const IrBody *body = checker->scope.body;
  const IrInstruction *extraction = ir_instruction(body, call->arguments[1]);
  if (extraction->opcode == IR_EXTRACTVALUE && extraction->operand_count == 2) {
    const IrValue *operands = ir_operands(body, extraction);
    IrType type = code_type_of(checker, operands[0]);
    const IrTypeInfo *result = ir_type(checker->module, type);
    if (ir_index(operands[1]) + 1 == result->count &&
        string_starts_with(result->name, STRING("dx.types.ResRet.")))
      return;
  }
  CODE_ERROR(checker, INSTR_CHECK_ACCESS_FULLY_MAPPED, call->value,
             "the status must be extracted straight from the last element of a read's result");
}

static void check_atomic(const Access *access) {
  const IrBody *body = access->checker->scope.body;
  require_class(access, RULE_INSTR_ATOMIC_INTRIN_NON_UAV, CLASS_UAV, CLASS_UAV);
  if (access->call->instruction->type != IR_I64)
    return;
  if (access->checker->minor < 6)
    ACCESS_ERROR(access, RULE_SM_OPCODE_IN_INVALID_FUNCTION, "64-bit atomics need shader model 6.6");
  // The shader flags say what sort of resource such atomics reach, so DXC has to find it.
  const IrInstruction *annotation = ir_instruction(body, access->call->arguments[1]);
  if (op_of(access->checker->module, body, annotation) == OP_ANNOTATE_HANDLE &&
      ir_instruction(body, op_argument(body, annotation, 1))->opcode != IR_CALL)
    ACCESS_ERROR(access, RULE_INSTR_HANDLE_NOT_FROM_CREATE_HANDLE,
                 "the annotated handle of a 64-bit atomic must come straight from the op that makes it");
}

// DXC has no rules for the ops that are missing here, TraceRay and TextureGatherRaw among them.
static void check_access(const Access *access) {
  switch (access->call->op) {
  case OP_CBUFFER_LOAD: check_cbuffer_load(access, 1); break;
  case OP_CBUFFER_LOAD_LEGACY: check_cbuffer_load(access, 16); break;
  case OP_SAMPLE:
  case OP_SAMPLE_LEVEL:
  case OP_SAMPLE_GRAD: check_sample(access, false); break;
  case OP_SAMPLE_CMP:
  case OP_SAMPLE_CMP_LEVEL_ZERO:
  case OP_SAMPLE_CMP_LEVEL:
  case OP_SAMPLE_CMP_GRAD: check_sample(access, true); break;
  case OP_SAMPLE_BIAS: check_biased_sample(access, false); break;
  case OP_SAMPLE_CMP_BIAS: check_biased_sample(access, true); break;
  case OP_TEXTURE_GATHER: check_gather(access, false); break;
  case OP_TEXTURE_GATHER_CMP: check_gather(access, true); break;
  case OP_CALCULATE_LOD: check_level_of_detail(access); break;
  case OP_TEXTURE_LOAD: check_texture_load(access); break;
  case OP_TEXTURE_STORE:
    require_class(access, RULE_INSTR_RESOURCE_CLASS_FOR_UAV_STORE, CLASS_UAV, CLASS_UAV);
    require_kind(access, RULE_INSTR_RESOURCE_KIND_FOR_TEXTURE_STORE, ADDRESSABLE);
    check_write_mask(access, 9, true);
    break;
  case OP_BUFFER_LOAD: check_buffer(access, false, BUFFERS); break;
  case OP_BUFFER_STORE:
    check_buffer(access, true, BUFFERS);
    check_write_mask(access, 8, has_kind(access, TYPED_BUFFERS));
    break;
  case OP_RAW_BUFFER_LOAD:
  case OP_RAW_BUFFER_VECTOR_LOAD: check_raw_buffer(access, false); break;
  case OP_RAW_BUFFER_STORE:
  case OP_RAW_BUFFER_VECTOR_STORE: check_raw_buffer(access, true); break;
  case OP_BUFFER_UPDATE_COUNTER: check_counter(access); break;
  case OP_GET_DIMENSIONS: check_dimensions(access); break;
  case OP_ATOMIC_BIN_OP:
  case OP_ATOMIC_COMPARE_EXCHANGE: check_atomic(access); break;
  case OP_HIT_OBJECT_TRACE_RAY:
    require_kind(access, RULE_INSTR_RESOURCE_KIND_FOR_TRACE_RAY, KIND(ACCELERATION_STRUCTURE));
    break;
  default: break;
  }
}

void check_resource_call(Checker *checker, const CodeCall *call) {
  if (call->op == OP_CHECK_ACCESS_FULLY_MAPPED)
    check_status(checker, call);
  if (op_info(call->op)->signature[1] != 'H')
    return;
  ResourceProperties properties = code_resource(checker, call->arguments[1])->properties;
  check_access(
      &(Access){checker, call, properties, properties_kind(properties), properties_class(properties)});
}
