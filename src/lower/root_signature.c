// Turns clang's dx.rootsignatures metadata into the bytes of an RTS0 part.
#include "container/root_signature.h"

#include "lower/lowering.h"

// Stores the operands after a node's name, all of which must be 32-bit constants. The last `optional` of them
// may be missing.
static bool read_fields(Lowering *lowering, IrMetadata node, uint32_t *const *fields, uint32_t count,
                        uint32_t optional) {
  const IrModule *module = lowering->module;
  uint32_t given = ir_md_count(module, node) - 1;
  bool fits = given <= count && given + optional >= count;
  for (uint32_t index = 0; fits && index < given; index++) {
    const IrConstant *constant =
        ir_constant(module, ir_md_as_value(module, ir_md_operand(module, node, index + 1)));
    fits = (constant->kind == IR_CONSTANT_INTEGER || constant->kind == IR_CONSTANT_FLOAT) &&
           ir_bit_width(module, constant->type) == 32;
    *fields[index] = fits ? (uint32_t)constant->bits : 0;
  }
  return fits ||
         lower_fail(lowering,
                    "the root signature element \"%.*s\" must have %u 32-bit constants after its name",
                    SHOW(ir_md_as_string(module, ir_md_operand(module, node, 0))), (unsigned)count);
}

#define READ_FIELDS(lowering, node, optional, ...)                                                           \
  read_fields(lowering, node, (uint32_t *[]){__VA_ARGS__}, COUNT_OF(((uint32_t *[]){__VA_ARGS__})), optional)

// The position of the node's name among `names`, or `count` after failing.
static uint32_t kind_of(Lowering *lowering, IrMetadata node, const char *const *names, uint32_t count) {
  String name = ir_md_as_string(lowering->module, ir_md_operand(lowering->module, node, 0));
  uint32_t kind = 0;
  while (kind < count && !string_is(name, names[kind]))
    kind++;
  if (kind == count)
    lower_fail(lowering, "the root signature has an element of the unknown kind \"%.*s\"", SHOW(name));
  return kind;
}

static void read_table(Lowering *lowering, IrMetadata node, RootParameter *table) {
  static const char *const kinds[] = {
      [RANGE_SRV] = "SRV", [RANGE_UAV] = "UAV", [RANGE_CBV] = "CBV", [RANGE_SAMPLER] = "Sampler"};
  const IrModule *module = lowering->module;
  uint64_t visibility;
  if (!ir_md_as_integer(module, ir_md_operand(module, node, 1), &visibility)) {
    lower_fail(lowering, "a descriptor table of the root signature must start with its visibility");
    return;
  }
  table->visibility = (uint32_t)visibility;
  table->range_count = ir_md_count(module, node) - 2;
  table->ranges = NEW(lowering->context, RootRange, table->range_count);
  for (uint32_t index = 0; context_ok(lowering->context) && index < table->range_count; index++) {
    IrMetadata clause = ir_md_operand(module, node, index + 2);
    RootRange *range = &table->ranges[index];
    range->type = kind_of(lowering, clause, kinds, COUNT_OF(kinds));
    READ_FIELDS(lowering, clause, 0, &range->count, &range->base_register, &range->space, &range->offset,
                &range->flags);
  }
}

static void read_element(Lowering *lowering, IrMetadata node, RootSignature *signature) {
  enum { FLAGS = ROOT_UAV + 1, SAMPLER };
  static const char *const kinds[] = {[ROOT_TABLE] = "DescriptorTable", [ROOT_CONSTANTS] = "RootConstants",
                                      [ROOT_CBV] = "RootCBV",           [ROOT_SRV] = "RootSRV",
                                      [ROOT_UAV] = "RootUAV",           [FLAGS] = "RootFlags",
                                      [SAMPLER] = "StaticSampler"};
  uint32_t kind = kind_of(lowering, node, kinds, COUNT_OF(kinds));
  if (kind == FLAGS) {
    READ_FIELDS(lowering, node, 0, &signature->flags);
  } else if (kind == SAMPLER) {
    RootSampler *sampler = &signature->samplers[signature->sampler_count++];
    READ_FIELDS(lowering, node, 1, &sampler->filter, &sampler->address_u, &sampler->address_v,
                &sampler->address_w, &sampler->mip_lod_bias, &sampler->max_anisotropy, &sampler->comparison,
                &sampler->border_color, &sampler->min_lod, &sampler->max_lod, &sampler->shader_register,
                &sampler->space, &sampler->visibility, &sampler->flags);
  } else if (kind < FLAGS) {
    RootParameter *parameter = &signature->parameters[signature->parameter_count++];
    parameter->type = kind;
    if (kind == ROOT_TABLE)
      read_table(lowering, node, parameter);
    else
      READ_FIELDS(lowering, node, 0, &parameter->visibility, &parameter->shader_register, &parameter->space,
                  kind == ROOT_CONSTANTS ? &parameter->value_count : &parameter->flags);
  }
}

static Bytes encode(Lowering *lowering, IrMetadata record) {
  const IrModule *module = lowering->module;
  Context *context = lowering->context;
  IrMetadata elements = ir_md_operand(module, record, 1);
  uint32_t count = ir_md_count(module, elements);
  uint64_t version = 0;
  if (!ir_md_as_integer(module, ir_md_operand(module, record, 2), &version) || version < ROOT_VERSION_1_0 ||
      version > ROOT_VERSION_1_2)
    lower_fail(lowering,
               "a record of dx.rootsignatures must be a function, its elements and a version from 1 to 3");
  RootSignature signature = {(uint32_t)version, .parameters = NEW(context, RootParameter, count),
                             .samplers = NEW(context, RootSampler, count)};
  for (uint32_t index = 0; context_ok(context) && index < count; index++)
    read_element(lowering, ir_md_operand(module, elements, index), &signature);
  Buffer bytes = {.context = context};
  if (context_ok(context))
    root_signature_encode(&signature, &bytes);
  return buffer_as_bytes(&bytes);
}

Bytes lower_root_signature(Lowering *lowering, const IrFunction *function) {
  const IrModule *module = lowering->module;
  const IrNamedMetadata *records = ir_named_metadata(module, STRING("dx.rootsignatures"));
  for (uint32_t index = 0; records && index < records->count; index++)
    if (ir_md_as_value(module, ir_md_operand(module, records->operands[index], 0)) == function->symbol.value)
      return encode(lowering, records->operands[index]);
  return (Bytes){};
}
