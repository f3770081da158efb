// The schema of RTS0.
#include "container/root_signature.h"
#include "container/tree_parts.h"

// LLVM ignores RangesOffset, so it counts only where the parameter states its own offset too.
static void map_table(Mapper *mapper, uint32_t version, RootParameter *table) {
  const dxk_tree_node *list = mapper_peek(mapper, "Ranges");
  map_count(mapper, "NumRanges", list ? list->size : table->range_count);
  map_number(mapper, "RangesOffset", OPTIONAL, &table->ranges_offset, INT32_MAX);
  if (table->payload_offset == UNSTATED)
    table->ranges_offset = UNSTATED;
  if (!map_open_array(mapper, "Ranges", OPTIONAL, (void *)&table->ranges, &table->range_count,
                      sizeof *table->ranges))
    return;
  for (uint32_t index = 0; index < table->range_count && map_open(mapper, nullptr, REQUIRED); index++) {
    if (mapper->reading)
      table->ranges[index] = ROOT_DEFAULT_RANGE(RANGE_SRV);
    map_record(mapper, root_range_shape(version), &table->ranges[index], "RangeType");
    map_close(mapper);
  }
  map_close(mapper);
}

static void map_parameter(Mapper *mapper, uint32_t version, RootParameter *parameter) {
  if (mapper->reading)
    *parameter = (RootParameter){.payload_offset = UNSTATED, .ranges_offset = UNSTATED};
  map_record(mapper, root_parameter_shape(), parameter, "ParameterType");
  map_number(mapper, "Offset", only_if(mapper->detail == DETAIL_EXPLICIT), &parameter->payload_offset,
             INT32_MAX);
  uint32_t type = parameter->type;
  if (type > ROOT_UAV)
    mapper_fail(mapper, mapper_peek(mapper, "ParameterType"), "%u is no parameter type", type);
  if (!map_open(mapper,
                type == ROOT_TABLE       ? "Table"
                : type == ROOT_CONSTANTS ? "Constants"
                                         : "Descriptor",
                REQUIRED))
    return;
  if (type == ROOT_TABLE)
    map_table(mapper, version, parameter);
  else
    map_record(mapper, root_payload_shape(version, type), parameter, "ShaderRegister");
  map_close(mapper);
}

// Keeps a stated offset, and otherwise puts the record after all before it.
static void place(uint32_t *offset, uint64_t size, uint64_t *end) {
  if (*offset == UNSTATED)
    *offset = (uint32_t)*end;
  *end = MAXIMUM(*end, *offset + size);
}

static bool place_records(Mapper *mapper, RootSignature *signature) {
  uint64_t end = ROOT_HEADER_SIZE;
  place(&signature->parameters_offset, (uint64_t)signature->parameter_count * ROOT_PARAMETER_SIZE, &end);
  for (uint32_t index = 0; index < signature->parameter_count; index++) {
    RootParameter *parameter = &signature->parameters[index];
    place(&parameter->payload_offset, root_payload_shape(signature->version, parameter->type).size, &end);
    if (parameter->type == ROOT_TABLE)
      place(&parameter->ranges_offset,
            (uint64_t)parameter->range_count * root_range_shape(signature->version).size, &end);
  }
  place(&signature->samplers_offset,
        (uint64_t)signature->sampler_count * root_sampler_shape(signature->version).size, &end);
  signature->size = (uint32_t)end;
  return mapper_may_build(mapper, end);
}

// Records may share bytes, but only if each reads back as it was given.
static void encode(Mapper *mapper, RootSignature *signature, Buffer *output) {
  Context *context = mapper->context;
  size_t start = output->size;
  if (!place_records(mapper, signature))
    return;
  root_signature_store(signature, output);
  RootSignature stored;
  Problem problem;
  Buffer given = {.context = context}, found = {.context = context};
  if (context_ok(context) &&
      root_signature_decode(context, (Bytes){output->data + start, output->size - start}, &stored, &problem))
    root_signature_encode(&stored, &found);
  root_signature_encode(signature, &given);
  if (!bytes_equal(buffer_as_bytes(&given), buffer_as_bytes(&found)))
    mapper_fail(
        mapper, nullptr,
        "the offsets make the root signature's records overlap; leave them out to have them computed");
  buffer_free(&given);
  buffer_free(&found);
}

bool tree_root_signature(Mapper *mapper, PartMapping *mapping) {
  RootSignature signature = {
      .version = ROOT_VERSION_1_1, .parameters_offset = UNSTATED, .samplers_offset = UNSTATED};
  Problem problem;
  if (!mapper->reading && !root_signature_decode(mapper->context, mapping->part.data, &signature, &problem))
    return false;
  if (mapper->detail == DETAIL_LLVM)
    root_signature_lay_out(mapper->context, &signature);
  const dxk_tree_node *parameters = mapper_peek(mapper, "Parameters"),
                      *samplers = mapper_peek(mapper, "Samplers");
  if (map_number(mapper, "Version", REQUIRED, &signature.version, ROOT_VERSION_1_2) && !signature.version)
    mapper_fail(mapper, mapper->last, "Version must be 1, 2 or 3, for 1.0, 1.1 or 1.2");
  map_count(mapper, "NumRootParameters", parameters ? parameters->size : signature.parameter_count);
  map_number(mapper, "RootParametersOffset", OPTIONAL, &signature.parameters_offset, INT32_MAX);
  map_count(mapper, "NumStaticSamplers", samplers ? samplers->size : signature.sampler_count);
  map_number(mapper, "StaticSamplersOffset", OPTIONAL, &signature.samplers_offset, INT32_MAX);
  if (map_open_array(mapper, "Parameters", OPTIONAL, (void *)&signature.parameters,
                     &signature.parameter_count, sizeof *signature.parameters)) {
    for (uint32_t index = 0; index < signature.parameter_count && map_open(mapper, nullptr, REQUIRED);
         index++) {
      map_parameter(mapper, signature.version, &signature.parameters[index]);
      map_close(mapper);
    }
    map_close(mapper);
  }
  if (map_open_array(mapper, "Samplers", only_if(signature.sampler_count), (void *)&signature.samplers,
                     &signature.sampler_count, sizeof *signature.samplers)) {
    for (uint32_t index = 0; index < signature.sampler_count && map_open(mapper, nullptr, REQUIRED);
         index++) {
      if (mapper->reading)
        signature.samplers[index] = root_sampler_default();
      map_record(mapper, root_sampler_shape(signature.version), &signature.samplers[index], "ShaderRegister");
      map_close(mapper);
    }
    map_close(mapper);
  }
  map_record(mapper, root_header_shape(), &signature, nullptr);
  if (mapper->reading && context_ok(mapper->context))
    encode(mapper, &signature, mapping->output);
  return true;
}
