// The comments that come from a module's metadata: signatures, bindings, view ID state and subobjects.
#include "bitcode/bitcode.h"
#include "listing/comments.h"
#include "model/dependencies.h"
#include "package/package.h"

// Room for this much spares a small shader's comments from being moved when its code follows.
enum { SMALL_PROGRAM = 8192, TEXT_PER_BYTE = 10, COMMENTS_SIZE = 8192 };

static void list_elements(const ModelSignature *signature, const char *title, Buffer *out) {
  static const char *const modes[] = {"",         "nointerpolation",     "linear",
                                      "centroid", "noperspective",       "noperspective centroid",
                                      "sample",   "noperspective sample"};
  if (signature->count)
    listing_format(out,
                   ";\n; %s signature:\n;\n"
                   "; Name                 Index             InterpMode DynIdx\n"
                   "; -------------------- ----- ---------------------- ------\n",
                   title);
  for (uint32_t i = 0; i < signature->count && WITHIN_LIMIT(out->context, PRINTED_TEXT, out->size); i++) {
    const ModelElement *element = &signature->items[i];
    String name = model_element_name(element);
    char mask[5] = {};
    for (unsigned column = 0, used = 0; column < 4; column++)
      if (element->dynamic_mask >> column & 1)
        mask[used++] = "xyzw"[column];
    listing_format(out, "; %-20.*s %5u %22s   %4s\n", WHOLE(name),
                   element->index_count ? element->indices[0] : 0,
                   WORD_OR(modes, element->interpolation, "invalid"), mask);
  }
}

static const char *format_name(const ModelResource *resource) {
  static const char *const components[] = {"invalid",   "i1",        "i16",       "u16",       "i32",
                                           "u32",       "i64",       "u64",       "f16",       "f32",
                                           "f64",       "snorm_f16", "unorm_f16", "snorm_f32", "unorm_f32",
                                           "snorm_f64", "unorm_f64", "p32i8",     "p32u8"};
  if (resource->resource_class > CLASS_UAV)
    return "NA";
  if (resource_is_raw_or_structured(resource->kind))
    return resource->kind == RESOURCE_RAW_BUFFER ? "byte" : "struct";
  return WORD_OR(components, resource->component_type, "invalid");
}

static const char *dimension_name(const ModelResource *resource) {
  static const char *const kinds[] = {"invalid", "1d",      "2d",        "2dMS",        "3d",
                                      "cube",    "1darray", "2darray",   "2darrayMS",   "cubearray",
                                      "buf",     "rawbuf",  "structbuf", "cbuffer",     "sampler",
                                      "tbuffer", "ras",     "fbtex2d",   "fbtex2darray"};
  if (resource->resource_class > CLASS_UAV)
    return "NA";
  if (resource_is_raw_or_structured(resource->kind))
    return resource->resource_class == CLASS_SRV ? "r/o" : resource->has_counter ? "r/w+cnt" : "r/w";
  return WORD_OR(kinds, resource->kind, "invalid");
}

static void list_binding(const ModelResource *resource, ResourceClass resource_class, Buffer *out) {
  static const char *const words[][3] = {
      {"texture", "T", "t"}, {"UAV", "U", "u"}, {"cbuffer", "CB", "cb"}, {"sampler", "S", "s"}};
  listing_format(out, "; %-31.*s%10s%8s", WHOLE(resource->name), words[resource_class][0],
                 format_name(resource));
  size_t start = out->size;
  buffer_text(out, dimension_name(resource));
  if (resource_is_multisampled(resource->kind) && resource->sample_count)
    buffer_unsigned(out, resource->sample_count);
  listing_justify(out, start, 12);
  start = out->size;
  listing_format(out, "%s%u", words[resource_class][1], resource->id);
  listing_justify(out, start, 8);
  start = out->size;
  listing_format(out, "%s%u", words[resource_class][2], resource->lower_bound);
  if (resource->space)
    listing_format(out, ",space%u", resource->space);
  listing_justify(out, start, 15);
  if (resource->range_size == RANGE_UNBOUNDED)
    buffer_text(out, "unbounded\n");
  else
    listing_format(out, "%6u\n", resource->range_size);
}

static void list_bindings(const Model *model, Buffer *out) {
  static const ResourceClass order[] = {CLASS_CBUFFER, CLASS_SAMPLER, CLASS_SRV, CLASS_UAV};
  buffer_text(
      out, ";\n; Resource Bindings:\n;\n"
           "; Name                                 Type  Format         Dim      ID      HLSL Bind  Count\n"
           "; ------------------------------ ---------- ------- ----------- ------- -------------- ------\n");
  for (size_t i = 0; i < COUNT_OF(order); i++)
    for (uint32_t j = 0;
         j < model->resources[order[i]].count && WITHIN_LIMIT(out->context, PRINTED_TEXT, out->size); j++)
      list_binding(&model->resources[order[i]].items[j], order[i], out);
  buffer_text(out, ";\n");
}

static void list_view_id_outputs(const DependencyTable *table, const char *outputs, Buffer *out) {
  listing_format(out, "; %s dependent on ViewId: { ", outputs);
  const char *separator = "";
  for (uint32_t output = 0; table->view_id_mask && output < table->output_count; output++) {
    if (dependency_on_view_id(table, output)) {
      listing_format(out, "%s%u", separator, output);
      separator = ", ";
    }
  }
  buffer_text(out, " }\n");
}

static void list_contributions(const DependencyTable *table, const char *inputs, const char *outputs,
                               Buffer *out) {
  listing_format(out, "; %s contributing to computation of %s:\n", inputs, outputs);
  for (uint32_t output = 0; table->input_count && output < table->output_count; output++) {
    bool any = false;
    for (uint32_t input = 0; input < table->input_count; input++) {
      if (!dependency_on_input(table, input, output))
        continue;
      if (any)
        buffer_text(out, ", ");
      else
        listing_format(out, ";   output %u depends on inputs: { ", output);
      buffer_unsigned(out, input);
      any = true;
    }
    if (any)
      buffer_text(out, " }\n");
  }
}

static void list_view_id_state(const Model *model, Buffer *out) {
  static const char *const stream_names[] = {"Outputs for Stream 0", "Outputs for Stream 1",
                                             "Outputs for Stream 2", "Outputs for Stream 3"};
  if (!ir_named_metadata(model->module, STRING("dx.viewIdState")))
    return;
  Dependencies state;
  model_dependencies(model, &state);
  const DependencyTable *streams = state.streams;
  bool geometry = model->stage == STAGE_GEOMETRY;
  const char *patch_outputs = model->stage == STAGE_HULL   ? "PCOutputs"
                              : model->stage == STAGE_MESH ? "Primitive Outputs"
                                                           : nullptr;
  listing_format(out, ";\n; ViewId state:\n;\n; Number of inputs: %u", streams[0].input_count);
  if (geometry)
    listing_format(out, ", outputs per stream: { %u, %u, %u, %u }", streams[0].output_count,
                   streams[1].output_count, streams[2].output_count, streams[3].output_count);
  else
    listing_format(out, ", outputs: %u", streams[0].output_count);
  if (patch_outputs || model->stage == STAGE_DOMAIN)
    listing_format(out, ", %s: %u", model->stage == STAGE_MESH ? "primitive outputs" : "patchconst",
                   patch_outputs ? state.patch.output_count : state.patch.input_count);
  buffer_char(out, '\n');
  for (unsigned i = 0; i < STREAM_COUNT; i++)
    if (geometry ? streams[i].output_count != 0 : i == 0)
      list_view_id_outputs(&streams[i], geometry ? stream_names[i] : "Outputs", out);
  if (patch_outputs)
    list_view_id_outputs(&state.patch, patch_outputs, out);
  for (unsigned i = 0; i < STREAM_COUNT; i++)
    if (geometry ? streams[i].output_count != 0 : i == 0)
      list_contributions(&streams[i], "Inputs", geometry ? stream_names[i] : "Outputs", out);
  if (patch_outputs)
    list_contributions(&state.patch, "Inputs", patch_outputs, out);
  else if (model->stage == STAGE_DOMAIN)
    list_contributions(&state.patch, "PCInputs", "Outputs", out);
  buffer_text(out, ";\n");
}

static void list_subobject_flags(const ModelSubobject *subobject, Buffer *out) {
  static const char *const state_flags[] = {
      "STATE_OBJECT_FLAG_ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS",
      "STATE_OBJECT_FLAG_ALLOW_EXTERNAL_DEPENDENCIES_ON_LOCAL_DEFINITIONS",
      "STATE_OBJECT_FLAG_ALLOW_STATE_OBJECT_ADDITIONS"};
  static const char *const pipeline_flags[] = {[8] = "RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES",
                                               "RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES",
                                               "RAYTRACING_PIPELINE_FLAG_ALLOW_OPACITY_MICROMAPS"};
  if (!subobject->flags)
    buffer_char(out, '0');
  for (uint32_t flags = subobject->flags; flags; flags &= flags - 1) {
    unsigned bit = trailing_zeros(flags);
    listing_format(out, "%s%s", flags == subobject->flags ? "" : " | ",
                   subobject->kind == SUBOBJECT_STATE_OBJECT_CONFIG
                       ? WORD_OR(state_flags, bit, "<invalid StateObjectFlag>")
                       : WORD_OR(pipeline_flags, bit, "<invalid RaytracingPipelineFlags>"));
  }
}

static void list_subobject(const ModelSubobject *subobject, Buffer *out) {
  const char *kind = subobject_kind_name(subobject->kind),
             *group = hit_group_type_name(subobject->hit_group_type);
  listing_format(out, ";  %s %.*s = { ", kind ? kind : "<invalid kind>", WHOLE(subobject->name));
  switch (subobject->kind) {
  case SUBOBJECT_STATE_OBJECT_CONFIG: list_subobject_flags(subobject, out); break;
  case SUBOBJECT_GLOBAL_ROOT_SIGNATURE:
  case SUBOBJECT_LOCAL_ROOT_SIGNATURE:
    listing_format(out, "<%u bytes>", (unsigned)subobject->root_signature.size);
    if (subobject->root_signature_text.size)
      listing_format(out, ", \"%.*s\"", WHOLE(subobject->root_signature_text));
    break;
  case SUBOBJECT_ASSOCIATION:
    listing_format(out, "\"%.*s\", { ", WHOLE(subobject->associated));
    for (uint32_t i = 0; i < subobject->export_count && WITHIN_LIMIT(out->context, PRINTED_TEXT, out->size);
         i++)
      listing_format(out, "%s\"%.*s\"", i ? ", " : "", WHOLE(subobject->exports[i]));
    buffer_text(out, " } ");
    break;
  case SUBOBJECT_SHADER_CONFIG:
    listing_format(out, "MaxPayloadSizeInBytes = %u, MaxAttributeSizeInBytes = %u",
                   subobject->max_payload_size, subobject->max_attribute_size);
    break;
  case SUBOBJECT_PIPELINE_CONFIG:
    listing_format(out, "MaxTraceRecursionDepth = %u", subobject->max_recursion_depth);
    break;
  case SUBOBJECT_PIPELINE_CONFIG_1:
    listing_format(out, "MaxTraceRecursionDepth = %u, Flags = ", subobject->max_recursion_depth);
    list_subobject_flags(subobject, out);
    break;
  case SUBOBJECT_HIT_GROUP:
    listing_format(out,
                   "HitGroupType = %s, Anyhit = \"%.*s\", Closesthit = \"%.*s\", Intersection = \"%.*s\"",
                   group ? group : "<invalid HitGroupType>", WHOLE(subobject->any_hit),
                   WHOLE(subobject->closest_hit), WHOLE(subobject->intersection));
    break;
  default: break;
  }
  buffer_text(out, " };\n");
}

static void list_subobjects(Model *model, const Part *runtime_data, Buffer *out) {
  // Those of RDAT replace those of the metadata, which a debug module still has.
  uint32_t own = model->subobjects.count;
  Problem ignored;
  if (runtime_data && !package_read_subobjects(model, runtime_data->data, &ignored))
    buffer_text(out, "; error occurred while loading Subobjects from RDAT.\n");
  uint32_t first = model->subobjects.count > own ? own : 0;
  if (!model->subobjects.count)
    return;
  buffer_text(out, ";\n; Subobjects:\n;\n");
  for (uint32_t i = first; i < model->subobjects.count && WITHIN_LIMIT(out->context, PRINTED_TEXT, out->size);
       i++)
    list_subobject(&model->subobjects.items[i], out);
  buffer_text(out, ";\n");
}

bool listing_header(const OpenShader *shader, IrModule *module, Buffer *out) {
  Context *context = module->context;
  buffer_reserve(out, MINIMUM(shader->program.bitcode.size, SMALL_PROGRAM) * TEXT_PER_BYTE + COMMENTS_SIZE);
  listing_parts(context, shader, out);
  Model model, reflected;
  if (!ir_named_metadata(module, STRING("dx.version")) || !model_read(&model, module))
    return context_ok(context);
  if (shader->reflection.size) {
    IrModule *statistics = bitcode_read(context, shader->reflection, "STAT",
                                        BITCODE_TOLERANT | BITCODE_SKIP_BODIES | BITCODE_SKIP_LINKAGE);
    if (!statistics || !model_read(&reflected, statistics))
      return false;
  } else {
    reflected = model;
  }
  if (!model_is_library(&model)) {
    const ModelSignature *signatures = model_entry(&model)->signatures;
    bool mesh = model.stage == STAGE_MESH;
    list_elements(&signatures[SIGNATURE_INPUT], "Input", out);
    list_elements(&signatures[SIGNATURE_OUTPUT], mesh ? "Vertex Output" : "Output", out);
    list_elements(&signatures[SIGNATURE_PATCH], mesh ? "Primitive Output" : "Patch Constant", out);
  }
  listing_buffers(&reflected, out);
  list_bindings(&reflected, out);
  list_view_id_state(&reflected, out);
  list_subobjects(&model, container_find(&shader->container, PART_RDAT), out);
  return context_ok(context);
}
