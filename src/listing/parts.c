// The comments that come from a container's parts: features, signatures, names and pipeline state.
#include "container/psv.h"
#include "container/signature.h"
#include "container/small_parts.h"
#include "listing/comments.h"

enum { FIRST_OPTIONAL_FEATURE = 40, SYSTEM_VALUE_PRIMITIVE_ID = 7 };

// By bit of SFI0, in the listing's words.
static const char *const features[] = {
    "Double-precision floating point",
    "Raw and Structured buffers",
    "UAVs at every shader stage",
    "64 UAV slots",
    "Minimum-precision data types",
    "Double-precision extensions for 11.1",
    "Shader extensions for 11.1",
    "Comparison filtering for feature level 9",
    "Tiled resources",
    "PS Output Stencil Ref",
    "PS Inner Coverage",
    "Typed UAV Load Additional Formats",
    "Raster Ordered UAVs",
    "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
    "Wave level operations",
    "64-Bit integer",
    "View Instancing",
    "Barycentrics",
    "Use native low precision",
    "Shading Rate",
    "Raytracing tier 1.1 features",
    "Sampler feedback",
    "64-bit Atomics on Typed Resources",
    "64-bit Atomics on Group Shared",
    "Derivatives in mesh and amplification shaders",
    "Resource descriptor heap indexing",
    "Sampler descriptor heap indexing",
    "Wave Matrix",
    "64-bit Atomics on Heap Resources",
    "Advanced Texture Ops",
    "Writeable MSAA Textures",
    "SampleCmp with gradient or bias",
    "Extended command info",
    [FIRST_OPTIONAL_FEATURE] = "Function uses derivatives",
    "Function requires visible group"};

static void list_feature_range(Buffer *out, const char *title, uint64_t bits, size_t first, size_t end) {
  buffer_text(out, title);
  for (size_t bit = first; bit < end; bit++)
    if (bits >> bit & 1 && features[bit])
      listing_format(out, ";       %s\n", features[bit]);
  buffer_text(out, ";\n");
}

static void list_features(Context *context, const Part *part, Buffer *out) {
  uint64_t bits = 0;
  if (!part || !features_decode(context, part->data, &bits, nullptr) || !bits)
    return;
  list_feature_range(out, ";\n; Note: shader requires additional functionality:\n", bits, 0,
                     FIRST_OPTIONAL_FEATURE);
  if (bits >> FIRST_OPTIONAL_FEATURE)
    list_feature_range(out, "; Note: shader has optional feature flags set:\n", bits, FIRST_OPTIONAL_FEATURE,
                       COUNT_OF(features));
}

static void list_mask(Buffer *out, uint32_t mask) {
  char text[] = "       ";
  for (unsigned i = 0; i < 4; i++)
    if (mask >> i & 1)
      text[3 + i] = "xyzw"[i];
  buffer_append(out, text, sizeof text - 1);
}

static const char *special_register(const SignatureParameter *parameter) {
  static const char *const registers[][2] = {{"SV_Depth", "oDepth"},
                                             {"SV_DepthGreaterEqual", "oDepthGE"},
                                             {"SV_DepthLessEqual", "oDepthLE"},
                                             {"SV_Coverage", "oMask"},
                                             {"SV_StencilRef", "    oStencilRef"}};
  for (size_t i = 0; i < COUNT_OF(registers); i++)
    if (string_equal_ignoring_case(parameter->name, string_from(registers[i][0])))
      return registers[i][1];
  return parameter->system_value == SYSTEM_VALUE_PRIMITIVE_ID ? "primID" : "special";
}

static void list_parameter(const SignatureParameter *parameter, bool input, bool streams, Buffer *out) {
  static const char *const system_values[] = {
      nullptr,  "POS",      "CLIPDST", "CULLDST",        "RTINDEX",    "VPINDEX",  "VERTID",
      "PRIMID", "INSTID",   "FFACE",   "SAMPLE",         "QUADEDGE",   "QUADINT",  "TRIEDGE",
      "TRIINT", "LINEDET",  "LINEDEN", [23] = "BARYCEN", "SHDINGRATE", "CULLPRIM", [64] = "TARGET",
      "DEPTH",  "COVERAGE", "DEPTHGE", "DEPTHLE",        "STENCILREF", "INNERCOV"};
  static const char *const formats[] = {nullptr, "uint", "int",    "float", "uint16",
                                        "int16", "fp16", "uint64", "int64", "double"};
  bool placed = parameter->row != UINT32_MAX;
  if (streams)
    listing_format(out, "; m%u:%-17.*s %5u", parameter->stream, WHOLE(parameter->name),
                   parameter->semantic_index);
  else
    listing_format(out, "; %-20.*s %5u", WHOLE(parameter->name), parameter->semantic_index);
  if (placed) {
    list_mask(out, parameter->mask);
    listing_format(out, " %8u", parameter->row);
  } else {
    listing_format(out, "    N/A%9s", special_register(parameter));
  }
  listing_format(out, "%9s%8s", WORD_OR(system_values, parameter->system_value, "NONE"),
                 WORD_OR(formats, parameter->component_type, "unknown"));
  uint32_t used = (input ? parameter->exclusive_mask : ~parameter->exclusive_mask) & 0xFF;
  if (placed)
    list_mask(out, used);
  else
    buffer_text(out, used ? "    YES" : "     NO");
  buffer_char(out, '\n');
}

static void list_signature(Context *context, const Part *part, const char *title, Buffer *out) {
  Signature signature;
  if (!part || !signature_decode(context, part, &signature, nullptr))
    return;
  listing_format(out,
                 ";\n; %s signature:\n;\n"
                 "; Name                 Index   Mask Register SysValue  Format   Used\n"
                 "; -------------------- ----- ------ -------- -------- ------- ------\n",
                 title);
  bool streams = false;
  for (uint32_t i = 0; i < signature.count; i++)
    streams |= signature.parameters[i].stream != 0;
  for (uint32_t i = 0; i < signature.count && WITHIN_LIMIT(context, PRINTED_TEXT, out->size); i++)
    list_parameter(&signature.parameters[i], part->name == PART_ISG1, streams, out);
  buffer_text(out, signature.count ? ";\n" : "; no parameters\n");
}

static void list_identity(Context *context, const Container *container, Buffer *out) {
  const Part *part = container_find(container, PART_ILDN);
  DebugName name;
  Problem ignored;
  if (part && !debug_name_decode(context, part->data, &name, &ignored))
    buffer_text(out, "; shader debug name present; corruption detected\n");
  else if (part && name.name.size)
    listing_format(out, "; shader debug name: %.*s\n", WHOLE(name.name));

  ShaderHash hash;
  part = container_find(container, PART_HASH);
  if (!part || !shader_hash_decode(context, part->data, &hash, nullptr))
    return;
  listing_format(out, "; shader hash: %s%s\n", md5_text(hash.digest).text,
                 hash.flags & SHADER_HASH_INCLUDES_SOURCE ? " (includes source)" : "");
}

static void list_geometry(const PsvInfo *info, Buffer *out) {
  static const char *const inputs[] = {nullptr, "point", "line",    "triangle",
                                       nullptr, nullptr, "lineadj", "triangleadj"};
  static const char *const topologies[] = {nullptr, "point", nullptr, "line", nullptr, "triangle"};
  buffer_text(out, "; Geometry Shader\n; InputPrimitive=");
  if (info->input_primitive >= PRIMITIVE_PATCH_1 && info->input_primitive <= PRIMITIVE_PATCH_32)
    listing_format(out, "patch%u", info->input_primitive - PRIMITIVE_PATCH_1 + 1);
  else
    buffer_text(out, WORD_OR(inputs, info->input_primitive, "invalid"));
  listing_format(out, "\n; OutputTopology=%s\n; OutputStreamMask=%u\n",
                 WORD_OR(topologies, info->output_topology, "invalid"), info->stream_mask);
}

static void list_stage(const Psv *psv, uint32_t stage, Buffer *out) {
  static const char *const domains[] = {nullptr, "isoline", "tri", "quad"};
  static const char *const primitives[] = {nullptr, "point", "line", "triangle_cw", "triangle_ccw"};
  static const char *const topologies[] = {"undefined", "line", "triangle"};
  const PsvInfo *info = &psv->info;
  switch (stage) {
  case STAGE_VERTEX: buffer_text(out, "; Vertex Shader\n"); break;
  case STAGE_COMPUTE: buffer_text(out, "; Compute Shader\n"); break;
  case STAGE_AMPLIFICATION: buffer_text(out, "; Amplification Shader\n"); break;
  case STAGE_GEOMETRY: list_geometry(info, out); break;
  case STAGE_DOMAIN:
    listing_format(out, "; Domain Shader\n; InputControlPointCount=%u\n", info->input_control_points);
    break;
  case STAGE_HULL:
    listing_format(out,
                   "; Hull Shader\n; InputControlPointCount=%u\n; OutputControlPointCount=%u\n; Domain=%s\n; "
                   "OutputPrimitive=%s\n",
                   info->input_control_points, info->output_control_points,
                   WORD_OR(domains, info->tessellator_domain, "invalid"),
                   WORD_OR(primitives, info->tessellator_primitive, "invalid"));
    break;
  case STAGE_PIXEL:
    listing_format(out, "; Pixel Shader\n; DepthOutput=%u\n; SampleFrequency=%u\n", info->depth_output != 0,
                   info->sample_frequency != 0);
    break;
  case STAGE_MESH:
    buffer_text(out, "; Mesh Shader\n");
    if (psv->version >= 1)
      listing_format(out, "; MeshOutputTopology=%s\n", WORD_OR(topologies, info->mesh_topology, "invalid"));
    break;
  default: break;
  }
  if (stage_in(stage, STAGE_BIT(VERTEX) | STAGE_BIT(DOMAIN) | STAGE_BIT(GEOMETRY)))
    listing_format(out, "; OutputPositionPresent=%u\n", info->output_position_present != 0);
  bool grouped = stage_in(stage, STAGES_THREAD_GROUP & ~STAGE_BIT(NODE));
  if (grouped && psv->version >= 2)
    listing_format(out, "; NumThreads=(%u,%u,%u)\n", info->threads[0], info->threads[1], info->threads[2]);
  if (grouped && psv->version >= 4)
    listing_format(out, "; NumBytesGroupSharedMemory: %u\n", info->total_group_shared_bytes);
}

static void list_pipeline_state(Context *context, const Part *part, uint32_t stage, Buffer *out) {
  Psv psv;
  if (!part || !psv_decode(context, part->data, stage, &psv, nullptr))
    return;
  const PsvInfo *info = &psv.info;
  buffer_text(out, ";\n; Pipeline Runtime Information: \n;\n;PSVRuntimeInfo:\n");
  list_stage(&psv, psv.version >= 1 ? info->stage : stage, out);
  if (info->minimum_wave_lanes == info->maximum_wave_lanes)
    listing_format(out, "; WaveSize=%u\n", info->minimum_wave_lanes);
  else
    listing_format(out, "; MinimumExpectedWaveLaneCount: %u\n; MaximumExpectedWaveLaneCount: %u\n",
                   info->minimum_wave_lanes, info->maximum_wave_lanes);
  if (psv.version >= 1) {
    listing_format(out,
                   "; UsesViewID: %s\n; SigInputElements: %u\n; SigOutputElements: %u\n"
                   "; SigPatchConstOrPrimElements: %u\n; SigInputVectors: %u\n",
                   info->uses_view_id ? "true" : "false", info->element_counts[PSV_INPUT],
                   info->element_counts[PSV_OUTPUT], info->element_counts[PSV_PATCH_OR_PRIMITIVE],
                   info->input_vectors);
    for (unsigned stream = 0; stream < PSV_STREAMS; stream++)
      listing_format(out, "; SigOutputVectors[%u]: %u\n", stream, info->output_vectors[stream]);
  }
  if (psv.version >= 3)
    listing_format(out, "; EntryFunctionName: %.*s\n", WHOLE(psv.entry_name));
  buffer_text(out, ";\n");
}

void listing_parts(Context *context, const OpenShader *shader, Buffer *out) {
  const Container *container = &shader->container;
  list_features(context, container_find(container, PART_SFI0), out);
  list_signature(context, container_find(container, PART_ISG1), "Input", out);
  list_signature(context, container_find(container, PART_OSG1), "Output", out);
  list_signature(context, container_find(container, PART_PSG1), "Patch Constant", out);
  list_identity(context, container, out);
  list_pipeline_state(context, container_find(container, PART_PSV0), shader->program.kind, out);
}
