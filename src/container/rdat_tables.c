// The layout of every record in RDAT.
#include "container/rdat.h"
#include "spec/dxil.h"
#include "spec/flags.h"
#include "spec/semantics.h"

static NAMES(resource_flag_name, "UAVGloballyCoherent", "UAVCounter", "UAVRasterizerOrderedView",
             "DynamicIndexing", "Atomics64Use", "UAVReorderCoherent");

static NAMES(function_flag_name, "NodeProgramEntry", "OutputPositionPresent", "DepthOutput",
             "SampleFrequency", "UsesViewID");

static NAMES(node_attribute_name, "None", "ID", "NumThreads", "ShareInputOf", "DispatchGrid",
             "MaxRecursionDepth", "LocalRootArgumentsTableIndex", "MaxDispatchGrid");

static NAMES(io_attribute_name, "None", "OutputID", "MaxRecords", "MaxRecordsSharedWith", "RecordSizeInBytes",
             "RecordDispatchGrid", "OutputArraySize", "AllowSparseNodes", "RecordAlignmentInBytes");

static const char *kind_name(uint32_t stage) {
  return stage < STAGE_COUNT ? stage_name(stage) : nullptr;
}

static const char *low_feature_name(uint32_t bit) {
  const ShaderFlagInfo *info = shader_feature_info(bit);
  return info ? info->feature_name : nullptr;
}

static const char *high_feature_name(uint32_t bit) {
  return low_feature_name(bit + 32);
}

#define KIND(name) (1U << RDAT_##name)

#define RESOURCE(...) FIELD(RdatResource, __VA_ARGS__)
static const Field RESOURCES[] = {RESOURCE(resource_class, "Class", 0, 4, FIELD_ENUM, 0, resource_class_name),
                                  RESOURCE(kind, "Kind", 4, 4, FIELD_ENUM, 0, resource_kind_name),
                                  RESOURCE(id, "ID", 8, 4, FIELD_NUMBER),
                                  RESOURCE(space, "Space", 12, 4, FIELD_NUMBER),
                                  RESOURCE(lower_bound, "LowerBound", 16, 4, FIELD_NUMBER),
                                  RESOURCE(upper_bound, "UpperBound", 20, 4, FIELD_NUMBER),
                                  RESOURCE(name, "Name", 24, 4, FIELD_STRING),
                                  RESOURCE(flags, "Flags", 28, 4, FIELD_FLAGS, 0, resource_flag_name),
                                  {0}};

#define FUNCTION(...) FIELD(RdatFunction, __VA_ARGS__)
static const Field FUNCTIONS[] = {
    FUNCTION(name, "Name", 0, 4, FIELD_STRING),
    FUNCTION(unmangled_name, "UnmangledName", 4, 4, FIELD_STRING),
    FUNCTION(resources, "Resources", 8, 4, FIELD_NUMBERS),
    FUNCTION(dependencies, "FunctionDependencies", 12, 4, FIELD_STRINGS),
    FUNCTION(kind, "ShaderKind", 16, 4, FIELD_ENUM, 0, kind_name),
    FUNCTION(payload_size, "PayloadSizeInBytes", 20, 4, FIELD_NUMBER),
    FUNCTION(attribute_size, "AttributeSizeInBytes", 24, 4, FIELD_NUMBER),
    FUNCTION(features_low, "FeatureInfo1", 28, 4, FIELD_FLAGS, 0, low_feature_name),
    FUNCTION(features_high, "FeatureInfo2", 32, 4, FIELD_FLAGS, 0, high_feature_name),
    FUNCTION(stage_mask, "ShaderStageFlag", 36, 4, FIELD_HEX),
    FUNCTION(minimum_target, "MinShaderTarget", 40, 4, FIELD_HEX),
    FUNCTION(minimum_wave_lanes, "MinimumExpectedWaveLaneCount", 44, 1, FIELD_NUMBER),
    FUNCTION(maximum_wave_lanes, "MaximumExpectedWaveLaneCount", 45, 1, FIELD_NUMBER),
    FUNCTION(flags, "ShaderFlags", 46, 2, FIELD_FLAGS, 0, function_flag_name),
    FUNCTION(stage_record, "ShaderInfo", 48, 4, FIELD_RECORD),
    {0}};

#define SUBOBJECT(...) FIELD(RdatSubobject, __VA_ARGS__)
#define ROOT_SIGNATURES (KIND(GLOBAL_ROOT_SIGNATURE) | KIND(LOCAL_ROOT_SIGNATURE))
static const Field SUBOBJECTS[] = {
    SUBOBJECT(kind, "Kind", 0, 4, FIELD_ENUM, 0, subobject_kind_name),
    SUBOBJECT(name, "Name", 4, 4, FIELD_STRING),
    SUBOBJECT(flags, "Flags", 8, 4, FIELD_HEX, KIND(STATE_OBJECT_CONFIG)),
    SUBOBJECT(root_signature.offset, "RootSignature", 8, 4, FIELD_BYTES, ROOT_SIGNATURES),
    SUBOBJECT(root_signature.size, "size", 12, 4, FIELD_DERIVED, ROOT_SIGNATURES),
    SUBOBJECT(subobject, "Subobject", 8, 4, FIELD_STRING, KIND(ASSOCIATION)),
    SUBOBJECT(exports, "Exports", 12, 4, FIELD_STRINGS, KIND(ASSOCIATION)),
    SUBOBJECT(max_payload_size, "MaxPayloadSizeInBytes", 8, 4, FIELD_NUMBER, KIND(SHADER_CONFIG)),
    SUBOBJECT(max_attribute_size, "MaxAttributeSizeInBytes", 12, 4, FIELD_NUMBER, KIND(SHADER_CONFIG)),
    SUBOBJECT(max_recursion_depth, "MaxTraceRecursionDepth", 8, 4, FIELD_NUMBER,
              KIND(PIPELINE_CONFIG) | KIND(PIPELINE_CONFIG1)),
    SUBOBJECT(flags, "Flags", 12, 4, FIELD_HEX, KIND(PIPELINE_CONFIG1)),
    SUBOBJECT(hit_group_type, "Type", 8, 4, FIELD_ENUM, KIND(HIT_GROUP), hit_group_type_name),
    SUBOBJECT(any_hit, "AnyHit", 12, 4, FIELD_STRING, KIND(HIT_GROUP)),
    SUBOBJECT(closest_hit, "ClosestHit", 16, 4, FIELD_STRING, KIND(HIT_GROUP)),
    SUBOBJECT(intersection, "Intersection", 20, 4, FIELD_STRING, KIND(HIT_GROUP)),
    {0}};

static const Field NODE_IDS[] = {FIELD(RdatNodeId, name, "Name", 0, 4, FIELD_STRING),
                                 FIELD(RdatNodeId, index, "Index", 4, 4, FIELD_NUMBER),
                                 {0}};

#define ATTRIBUTE(...) FIELD(RdatAttribute, __VA_ARGS__)
#define NODE_RECORDS (KIND(NODE_ID) | KIND(SHARE_INPUT_OF))
#define NODE_ARRAYS (KIND(NODE_THREADS) | KIND(DISPATCH_GRID) | KIND(MAX_DISPATCH_GRID))
static const Field NODE_ATTRIBUTES[] = {
    ATTRIBUTE(kind, "Kind", 0, 4, FIELD_ENUM, 0, node_attribute_name),
    ATTRIBUTE(value, "NodeID", 4, 4, FIELD_RECORD, NODE_RECORDS),
    ATTRIBUTE(value, "Values", 4, 4, FIELD_NUMBERS, NODE_ARRAYS),
    ATTRIBUTE(value, "Value", 4, 4, FIELD_NUMBER, ~(NODE_RECORDS | NODE_ARRAYS)),
    {0}};

static const Field IO_ATTRIBUTES[] = {
    ATTRIBUTE(kind, "Kind", 0, 4, FIELD_ENUM, 0, io_attribute_name),
    ATTRIBUTE(value, "NodeID", 4, 4, FIELD_RECORD, KIND(OUTPUT_ID)),
    ATTRIBUTE(value, "Value", 4, 4, FIELD_NUMBER, ~(KIND(OUTPUT_ID) | KIND(RECORD_DISPATCH_GRID))),
    ATTRIBUTE(grid_offset, "ByteOffset", 4, 2, FIELD_NUMBER, KIND(RECORD_DISPATCH_GRID)),
    BIT_FIELD(RdatAttribute, grid_components, "NumComponents", 6, 0, 2, FIELD_NUMBER,
              KIND(RECORD_DISPATCH_GRID)),
    BIT_FIELD(RdatAttribute, grid_component_type, "ComponentType", 6, 2, 14, FIELD_ENUM,
              KIND(RECORD_DISPATCH_GRID), component_type_name),
    {0}};

static const Field IO_NODES[] = {FIELD(RdatIoNode, flags_and_kind, "IOFlagsAndKind", 0, 4, FIELD_HEX),
                                 FIELD(RdatIoNode, attributes, "Attribs", 4, 4, FIELD_NUMBERS),
                                 {0}};

#define NODE(...) FIELD(RdatNodeShader, __VA_ARGS__)
static const Field NODE_SHADERS[] = {NODE(launch_type, "LaunchType", 0, 4, FIELD_ENUM, 0, node_launch_name),
                                     NODE(group_shared_bytes, "GroupSharedBytesUsed", 4, 4, FIELD_NUMBER),
                                     NODE(attributes, "Attribs", 8, 4, FIELD_NUMBERS),
                                     NODE(outputs, "Outputs", 12, 4, FIELD_NUMBERS),
                                     NODE(inputs, "Inputs", 16, 4, FIELD_NUMBERS),
                                     {0}};

#define ELEMENT(...) FIELD(RdatElement, __VA_ARGS__)
static const Field ELEMENTS[] = {
    ELEMENT(name, "SemanticName", 0, 4, FIELD_STRING),
    ELEMENT(indices, "SemanticIndices", 4, 4, FIELD_NUMBERS),
    ELEMENT(kind, "SemanticKind", 8, 1, FIELD_ENUM, 0, semantic_name),
    ELEMENT(component_type, "ComponentType", 9, 1, FIELD_ENUM, 0, component_type_name),
    ELEMENT(interpolation, "InterpolationMode", 10, 1, FIELD_ENUM, 0, interpolation_mode_name),
    ELEMENT(start_row, "StartRow", 11, 1, FIELD_NUMBER),
    BIT_FIELD(RdatElement, columns_minus_one, "ColsMinusOne", 12, 0, 2, FIELD_NUMBER),
    BIT_FIELD(RdatElement, start_column, "StartCol", 12, 2, 2, FIELD_NUMBER),
    BIT_FIELD(RdatElement, stream, "Stream", 12, 4, 2, FIELD_NUMBER),
    BIT_FIELD(RdatElement, usage_mask, "UsageMask", 13, 0, 4, FIELD_HEX),
    BIT_FIELD(RdatElement, dynamic_mask, "DynamicMask", 13, 4, 4, FIELD_HEX),
    {0}};

#define NUMBER(member, name, at, bytes) FIELD(RdatStage, member, name, at, bytes, FIELD_NUMBER)
#define ARRAY(member, name, at) FIELD(RdatStage, member, name, at, 4, FIELD_NUMBERS)
#define MASKS(member, name, at)                                                                              \
  FIELD(RdatStage, member.offset, name, at, 4, FIELD_BYTES),                                                 \
      FIELD(RdatStage, member.size, "size", (at) + 4, 4, FIELD_DERIVED)
#define SIGNATURES ARRAY(inputs, "SigInputElements", 0), ARRAY(outputs, "SigOutputElements", 4)

static const Field VERTEX_SHADERS[] = {SIGNATURES, MASKS(view_id_outputs, "ViewIDOutputMask", 8), {0}};
static const Field PIXEL_SHADERS[] = {SIGNATURES, {0}};

static const Field HULL_SHADERS[] = {SIGNATURES,
                                     ARRAY(patch_or_primitive, "SigPatchConstOutputElements", 8),
                                     MASKS(view_id_outputs, "ViewIDOutputMask", 12),
                                     MASKS(view_id_patch_or_primitive, "ViewIDPatchConstOutputMask", 20),
                                     MASKS(input_to_outputs, "InputToOutputMasks", 28),
                                     MASKS(input_to_patch, "InputToPatchConstOutputMasks", 36),
                                     NUMBER(input_control_points, "InputControlPointCount", 44, 1),
                                     NUMBER(output_control_points, "OutputControlPointCount", 45, 1),
                                     NUMBER(tessellator_domain, "TessellatorDomain", 46, 1),
                                     NUMBER(tessellator_primitive, "TessellatorOutputPrimitive", 47, 1),
                                     {0}};

static const Field DOMAIN_SHADERS[] = {SIGNATURES,
                                       ARRAY(patch_or_primitive, "SigPatchConstInputElements", 8),
                                       MASKS(view_id_outputs, "ViewIDOutputMask", 12),
                                       MASKS(input_to_outputs, "InputToOutputMasks", 20),
                                       MASKS(patch_to_output, "PatchConstInputToOutputMasks", 28),
                                       NUMBER(input_control_points, "InputControlPointCount", 36, 1),
                                       NUMBER(tessellator_domain, "TessellatorDomain", 37, 1),
                                       {0}};

static const Field GEOMETRY_SHADERS[] = {SIGNATURES,
                                         MASKS(view_id_outputs, "ViewIDOutputMask", 8),
                                         MASKS(input_to_outputs, "InputToOutputMasks", 16),
                                         NUMBER(input_primitive, "InputPrimitive", 24, 1),
                                         NUMBER(output_topology, "OutputTopology", 25, 1),
                                         NUMBER(max_vertex_count, "MaxVertexCount", 26, 1),
                                         NUMBER(stream_mask, "OutputStreamMask", 27, 1),
                                         {0}};

static const Field MESH_SHADERS[] = {
    ARRAY(outputs, "SigOutputElements", 0),
    ARRAY(patch_or_primitive, "SigPrimOutputElements", 4),
    MASKS(view_id_outputs, "ViewIDOutputMask", 8),
    MASKS(view_id_patch_or_primitive, "ViewIDPrimOutputMask", 16),
    ARRAY(threads, "NumThreads", 24),
    NUMBER(group_shared_bytes, "GroupSharedBytesUsed", 28, 4),
    NUMBER(view_id_group_shared_bytes, "GroupSharedBytesDependentOnViewID", 32, 4),
    NUMBER(payload_size, "PayloadSizeInBytes", 36, 4),
    NUMBER(max_output_vertices, "MaxOutputVertices", 40, 2),
    NUMBER(max_output_primitives, "MaxOutputPrimitives", 42, 2),
    NUMBER(mesh_topology, "MeshOutputTopology", 44, 1),
    {0}};

// A compute shader's record ends before the payload.
static const Field GROUP_SHADERS[] = {ARRAY(threads, "NumThreads", 0),
                                      NUMBER(group_shared_bytes, "GroupSharedBytesUsed", 4, 4),
                                      NUMBER(payload_size, "PayloadSizeInBytes", 8, 4),
                                      {0}};

const RdatTable RDAT_TABLES[RDAT_SECTIONS] = {
    [RDAT_STRINGS] = {"StringBuffer"},
    [RDAT_ARRAYS] = {"IndexArrays"},
    [RDAT_BYTES] = {"RawBytes"},
    [RDAT_RESOURCES] = {"Resources", RESOURCES, 32, sizeof(RdatResource)},
    [RDAT_FUNCTIONS] = {"Functions", FUNCTIONS, 52, sizeof(RdatFunction)},
    [RDAT_SUBOBJECTS] = {"Subobjects", SUBOBJECTS, 24, sizeof(RdatSubobject), true},
    [RDAT_NODE_IDS] = {"NodeIDs", NODE_IDS, 8, sizeof(RdatNodeId)},
    [RDAT_IO_ATTRIBUTES] = {"NodeIOAttribs", IO_ATTRIBUTES, 8, sizeof(RdatAttribute), true},
    [RDAT_NODE_ATTRIBUTES] = {"NodeFuncAttribs", NODE_ATTRIBUTES, 8, sizeof(RdatAttribute), true},
    [RDAT_IO_NODES] = {"IONodes", IO_NODES, 8, sizeof(RdatIoNode)},
    [RDAT_NODE_SHADERS] = {"NodeShaders", NODE_SHADERS, 20, sizeof(RdatNodeShader)},
    [RDAT_ELEMENTS] = {"SignatureElements", ELEMENTS, 16, sizeof(RdatElement)},
    [RDAT_VERTEX_SHADERS] = {"VertexShaders", VERTEX_SHADERS, 16, sizeof(RdatStage)},
    [RDAT_PIXEL_SHADERS] = {"PixelShaders", PIXEL_SHADERS, 8, sizeof(RdatStage)},
    [RDAT_HULL_SHADERS] = {"HullShaders", HULL_SHADERS, 48, sizeof(RdatStage)},
    [RDAT_DOMAIN_SHADERS] = {"DomainShaders", DOMAIN_SHADERS, 40, sizeof(RdatStage)},
    [RDAT_GEOMETRY_SHADERS] = {"GeometryShaders", GEOMETRY_SHADERS, 28, sizeof(RdatStage)},
    [RDAT_COMPUTE_SHADERS] = {"ComputeShaders", GROUP_SHADERS, 8, sizeof(RdatStage)},
    [RDAT_MESH_SHADERS] = {"MeshShaders", MESH_SHADERS, 48, sizeof(RdatStage)},
    [RDAT_AMPLIFICATION_SHADERS] = {"AmplificationShaders", GROUP_SHADERS, 12, sizeof(RdatStage)}};
