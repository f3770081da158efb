#include "dxilkit/reflect.h"
#include "cli.h"
#include "json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Every function here gives NULL when memory runs out, and takes NULL as the sign that it has.

static json_t *put(json_t *object, const char *key, json_t *value) {
  if (json_object_set_new_nocheck(object, key, value) == 0)
    return object;
  json_decref(object);
  return nullptr;
}

// Jansson's "i" is an int, which would turn the upper half of a uint32_t negative.
#define NUMBER(value) ((json_int_t)(value))

typedef json_t *Convert(const void *item);

static json_t *list_of(const void *items, size_t count, size_t size, Convert *convert) {
  json_t *list = json_array();
  for (size_t i = 0; i < count; i++) {
    if (json_array_append_new(list, convert((const char *)items + i * size)) != 0) {
      json_decref(list);
      return nullptr;
    }
  }
  return list;
}

#define LIST(items, count, convert) list_of(items, count, sizeof *(items), convert)

static json_t *number_json(const void *item) {
  return json_integer(*(const uint32_t *)item);
}

static json_t *text_json(const void *item) {
  return cli_json_text(*(const char *const *)item);
}

static json_t *number_or_null(uint32_t value) {
  return value == UINT32_MAX ? json_null() : json_integer(value);
}

static json_t *version_json(dxk_version_number version) {
  return json_sprintf("%u.%u", version.major, version.minor);
}

static json_t *hexadecimal_json(dxk_bytes bytes) {
  char *digits = calloc(bytes.size + 1, 2);
  for (size_t i = 0; digits && i < bytes.size; i++)
    snprintf(digits + 2 * i, 3, "%02x", bytes.data[i]);
  json_t *value = json_string(digits);
  free(digits);
  return value;
}

static json_t *flag_json(const void *item) {
  const dxk_reflected_flag *flag = item;
  return *flag->name ? json_string(flag->name) : json_sprintf("Bit%u", flag->bit);
}

static json_t *flags_json(dxk_reflected_flags flags) {
  return LIST(flags.items, flags.count, flag_json);
}

static json_t *variable_json(const void *item) {
  static const char *const shapes[] = {"scalar", "vector", "matrix", "struct", "object"};
  const dxk_variable *variable = item;
  json_t *json = json_pack("{so so ss sI sI}", "name", cli_json_text(variable->name), "type",
                           cli_json_text(variable->type_name), "shape", shapes[variable->shape], "offset",
                           NUMBER(variable->offset), "size", NUMBER(variable->size));
  if (variable->shape < DXK_SHAPE_STRUCT) {
    json = put(json, "component", json_string(variable->component.name));
    json = put(json, "rows", json_integer(variable->rows));
    json = put(json, "columns", json_integer(variable->columns));
  }
  if (variable->shape == DXK_SHAPE_MATRIX)
    json = put(json, "row_major", json_boolean(variable->row_major));
  if (variable->bit_width) {
    json = put(json, "bit_offset", json_integer(variable->bit_offset));
    json = put(json, "bit_width", json_integer(variable->bit_width));
  }
  if (variable->dimension_count) {
    json = put(json, "dimensions", LIST(variable->dimensions, variable->dimension_count, number_json));
    json = put(json, "stride", json_integer(variable->stride));
  }
  if (variable->shape == DXK_SHAPE_STRUCT)
    json = put(json, "members", LIST(variable->members, variable->member_count, variable_json));
  return json;
}

static json_t *constant_json(const void *item) {
  return put(variable_json(item), "used", json_boolean(((const dxk_variable *)item)->used));
}

static json_t *binding_json(const void *item) {
  const dxk_binding *binding = item;
  json_t *json = json_pack("{so ss ss sI sI so so}", "name", cli_json_text(binding->name), "class",
                           binding->resource_class.name, "kind", binding->kind.name, "id",
                           NUMBER(binding->id), "space", NUMBER(binding->space), "register",
                           number_or_null(binding->first_register), "count", number_or_null(binding->count));
  if (binding->component.value) {
    json = put(json, "component", json_string(binding->component.name));
    json = put(json, "component_count", json_integer(binding->component_count));
  }
  if (binding->sample_count)
    json = put(json, "sample_count", json_integer(binding->sample_count));
  if (*binding->feedback.name)
    json = put(json, "feedback", json_string(binding->feedback.name));
  if (binding->resource_class.value == DXK_BINDING_SAMPLER)
    json = put(json, "comparison", json_boolean(binding->comparison));
  if (binding->resource_class.value == DXK_BINDING_UAV) {
    json = put(json, "has_counter", json_boolean(binding->has_counter));
    json = put(json, "globally_coherent", json_boolean(binding->globally_coherent));
    json = put(json, "reorder_coherent", json_boolean(binding->reorder_coherent));
    json = put(json, "rasterizer_ordered", json_boolean(binding->rasterizer_ordered));
    json = put(json, "atomic64", json_boolean(binding->atomic64));
  }
  if (strcmp(binding->kind.name, "StructuredBuffer") == 0) {
    json = put(json, "stride", json_integer(binding->stride));
    json = put(json, "element", binding->variable_count ? variable_json(binding->variables) : json_null());
  } else if (binding->resource_class.value == DXK_BINDING_CBUFFER ||
             strcmp(binding->kind.name, "TBuffer") == 0) {
    json = put(json, "size", json_integer(binding->size));
    json = put(json, "variables", LIST(binding->variables, binding->variable_count, constant_json));
  }
  return json;
}

static json_t *element_json(const void *item) {
  const dxk_reflected_element *element = item;
  return json_pack("{so so ss so sI sI sI ss ss}", "name", cli_json_text(element->name), "indices",
                   LIST(element->indices, element->rows, number_json), "semantic", element->semantic.name,
                   "register", number_or_null((uint32_t)element->first_register), "mask",
                   NUMBER(element->mask), "used_mask", NUMBER(element->used_mask), "stream",
                   NUMBER(element->stream), "component", element->component.name, "interpolation",
                   element->interpolation.name);
}

static json_t *signature_json(dxk_reflected_signature signature) {
  return LIST(signature.elements, signature.count, element_json);
}

static json_t *node_id_json(dxk_node_id id) {
  return *id.name ? json_pack("{so sI}", "name", cli_json_text(id.name), "index", NUMBER(id.index))
                  : json_null();
}

static json_t *port_json(const void *item) {
  const dxk_node_port *port = item;
  json_t *grid =
      !port->grid_component_count
          ? json_null()
          : json_pack("{sI ss sI}", "offset", NUMBER(port->grid_offset), "component",
                      port->grid_component.name, "component_count", NUMBER(port->grid_component_count));
  return json_pack(
      "{ss sI sI sI so so sI so so sb}", "kind", port->kind, "flags", NUMBER(port->flags), "record_size",
      NUMBER(port->record_size), "record_alignment", NUMBER(port->record_alignment), "dispatch_grid", grid,
      "target", node_id_json(port->target), "max_records", NUMBER(port->max_records),
      "max_records_shared_with", number_or_null((uint32_t)port->max_records_shared_with), "array_size",
      number_or_null(port->array_size), "allow_sparse_nodes", port->allow_sparse_nodes);
}

static json_t *node_json(const dxk_node *node) {
  return json_pack(
      "{ss so sb so so so so sI so so}", "launch", node->launch.name, "id", node_id_json(node->id),
      "is_program_entry", node->is_program_entry, "shares_input_of", node_id_json(node->shares_input_of),
      "local_root_table", number_or_null((uint32_t)node->local_root_table), "dispatch_grid",
      LIST(node->dispatch_grid, 3, number_json), "max_dispatch_grid",
      LIST(node->max_dispatch_grid, 3, number_json), "max_recursion_depth", NUMBER(node->max_recursion_depth),
      "inputs", LIST(node->inputs, node->input_count, port_json), "outputs",
      LIST(node->outputs, node->output_count, port_json));
}

static bool has_stage(const dxk_reflected_function *function, const char *stages) {
  return strstr(stages, function->stage.name) != nullptr;
}

static json_t *put_stage(json_t *json, const dxk_reflected_function *function) {
  if (has_stage(function, "compute mesh amplification node"))
    json = put(json, "threads", LIST(function->threads, 3, number_json));
  if (function->wave_size.minimum)
    json = put(json, "wave_size",
               json_pack("{sI sI sI}", "minimum", NUMBER(function->wave_size.minimum), "maximum",
                         NUMBER(function->wave_size.maximum), "preferred",
                         NUMBER(function->wave_size.preferred)));
  if (has_stage(function, "mesh amplification anyhit closesthit miss callable"))
    json = put(json, "payload_size", json_integer(function->payload_size));
  if (has_stage(function, "anyhit closesthit"))
    json = put(json, "attribute_size", json_integer(function->attribute_size));
  if (has_stage(function, "pixel")) {
    json = put(json, "early_depth_stencil", json_boolean(function->early_depth_stencil));
    json = put(json, "sample_frequency", json_boolean(function->sample_frequency));
  }
  if (has_stage(function, "geometry"))
    json = put(json, "geometry",
               json_pack("{ss ss sI sI sI}", "input_primitive", function->geometry.input_primitive.name,
                         "output_topology", function->geometry.output_topology.name, "max_vertices",
                         NUMBER(function->geometry.max_vertices), "instances",
                         NUMBER(function->geometry.instances), "stream_mask",
                         NUMBER(function->geometry.stream_mask)));
  if (has_stage(function, "hull domain"))
    json = put(json, "tessellation",
               json_pack("{ss sI sI ss ss so}", "domain", function->tessellation.domain.name,
                         "input_control_points", NUMBER(function->tessellation.input_control_points),
                         "output_control_points", NUMBER(function->tessellation.output_control_points),
                         "partitioning", function->tessellation.partitioning.name, "output_primitive",
                         function->tessellation.output_primitive.name, "max_factor",
                         isfinite(function->tessellation.max_factor)
                             ? json_real(function->tessellation.max_factor)
                             : json_null()));
  if (has_stage(function, "mesh"))
    json = put(json, "mesh",
               json_pack("{ss sI sI}", "topology", function->mesh.topology.name, "max_vertices",
                         NUMBER(function->mesh.max_vertices), "max_primitives",
                         NUMBER(function->mesh.max_primitives)));
  return function->node ? put(json, "node", node_json(function->node)) : json;
}

static json_t *function_json(const void *item) {
  const dxk_reflected_function *function = item;
  json_t *json = json_pack("{so so ss so so so so so}", "name", cli_json_text(function->name),
                           "demangled_name", cli_json_text(function->demangled_name), "stage",
                           function->stage.name, "features", flags_json(function->features), "bindings",
                           LIST(function->bindings, function->binding_count, number_json), "inputs",
                           signature_json(function->inputs), "outputs", signature_json(function->outputs),
                           "patch", signature_json(function->patch));
  if (function->minimum_shader_model.major) {
    json = put(json, "minimum_shader_model", version_json(function->minimum_shader_model));
    json = put(json, "stage_mask", json_integer(function->stage_mask));
    json = put(json, "dependencies", LIST(function->dependencies, function->dependency_count, text_json));
  }
  return put_stage(json, function);
}

static json_t *subobject_json(const void *item) {
  const dxk_subobject *subobject = item;
  const char *kind = subobject->kind.name;
  json_t *json = json_pack("{so ss}", "name", cli_json_text(subobject->name), "kind", kind);
  if (strstr(kind, "RaytracingPipelineConfig"))
    json = put(json, "max_recursion_depth", json_integer(subobject->max_recursion_depth));
  if (strstr(kind, "RaytracingPipelineConfig") || strcmp(kind, "StateObjectConfig") == 0)
    return put(json, "flags", json_integer(subobject->flags));
  if (strstr(kind, "RootSignature"))
    return put(json, "root_signature", hexadecimal_json(subobject->root_signature));
  if (strcmp(kind, "RaytracingShaderConfig") == 0) {
    json = put(json, "max_payload_size", json_integer(subobject->max_payload_size));
    return put(json, "max_attribute_size", json_integer(subobject->max_attribute_size));
  }
  if (strcmp(kind, "HitGroup") == 0) {
    json = put(json, "type", json_string(subobject->hit_group_type.name));
    json = put(json, "any_hit", cli_json_text(subobject->any_hit));
    json = put(json, "closest_hit", cli_json_text(subobject->closest_hit));
    return put(json, "intersection", cli_json_text(subobject->intersection));
  }
  json = put(json, "subobject", cli_json_text(subobject->associated));
  return put(json, "exports", LIST(subobject->exports, subobject->export_count, text_json));
}

static json_t *reflection_json(const dxk_reflection *shader) {
  const char *missing[2];
  size_t missing_count = 0;
  if (shader->missing & DXK_MISSING_NAMES)
    missing[missing_count++] = "names";
  if (shader->missing & DXK_MISSING_LAYOUTS)
    missing[missing_count++] = "layouts";
  json_t *statistics = json_object();
  for (size_t i = 0; i < shader->statistic_count; i++)
    statistics = put(statistics, shader->statistics[i].name, json_integer(shader->statistics[i].value));
  return json_pack(
      "{ss ss so so so so ss so ss so so so sI so so so so so}", "profile", shader->profile, "stage",
      shader->stage.name, "shader_model", version_json(shader->shader_model), "dxil_version",
      version_json(shader->dxil_version), "validator_version", version_json(shader->validator_version),
      "producer", cli_json_text(shader->producer), "hash", shader->hash, "debug_name",
      cli_json_text(shader->debug_name), "digest", shader->digest, "missing",
      LIST(missing, missing_count, text_json), "features", flags_json(shader->features), "flags",
      flags_json(shader->flags), "group_shared_size", NUMBER(shader->group_shared_size), "root_signature",
      shader->root_signature.size ? hexadecimal_json(shader->root_signature) : json_null(), "bindings",
      LIST(shader->bindings, shader->binding_count, binding_json), "functions",
      LIST(shader->functions, shader->function_count, function_json), "subobjects",
      LIST(shader->subobjects, shader->subobject_count, subobject_json), "statistics", statistics);
}

static int write_json(const dxk_reflection *shader, const char *path) {
  json_t *json = reflection_json(shader);
  char *text = json ? json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII) : nullptr;
  json_decref(json);
  if (!text)
    return cli_error("out of memory");
  size_t size = strlen(text);
  text[size++] = '\n'; // in place of the NUL
  int status = cli_write(path, (dxk_bytes){(const uint8_t *)text, size});
  free(text);
  return status;
}

static int run(const Arguments *arguments) {
  dxk_bytes input;
  int status = cli_read(arguments->operands[0], &input);
  if (status != EXIT_OK)
    return status;
  const dxk_reflection *shader;
  dxk_result result = dxk_reflect(input, &(dxk_reflect_options){.thorough = true}, &shader);
  cli_release(&input);
  status = cli_report(arguments->operands[0], &result);
  if (shader)
    status = write_json(shader, cli_value(arguments, "output"));
  dxk_result_free(&result);
  return status;
}

static const Option options[] = {{"output", 'o', "FILE", "write to FILE instead of standard output"},
                                 {nullptr, 0, nullptr, nullptr}};

const Command command_reflect = {.name = "reflect",
                                 .operands = "SHADER",
                                 .summary = "Describe a shader's bindings, layouts and entry points as JSON",
                                 .fewest_operands = 1,
                                 .most_operands = 1,
                                 .options = options,
                                 .run = run};
