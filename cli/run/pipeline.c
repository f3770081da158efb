// Reads a pipeline's bindings, dispatch size and results.
#include "run/reader.h"

#include "cli.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { TILE_BYTES = 1 << 16, MOST_GROUPS = 65535 };

typedef struct ResourceKind {
  const char *name;
  dxk_view_kind view;
  bool writable;
  bool is_unused; // only ops that cannot run would use it
} ResourceKind;

static const ResourceKind resource_kinds[] = {
    {"Buffer", DXK_VIEW_TYPED},
    {"RWBuffer", DXK_VIEW_TYPED, true},
    {"StructuredBuffer", DXK_VIEW_STRUCTURED},
    {"RWStructuredBuffer", DXK_VIEW_STRUCTURED, true},
    {"ByteAddressBuffer", DXK_VIEW_RAW},
    {"RWByteAddressBuffer", DXK_VIEW_RAW, true},
    {"Texture1D", DXK_VIEW_TEXTURE},
    {"RWTexture1D", DXK_VIEW_TEXTURE, true},
    {"Texture1DArray", DXK_VIEW_TEXTURE},
    {"RWTexture1DArray", DXK_VIEW_TEXTURE, true},
    {"Texture2D", DXK_VIEW_TEXTURE},
    {"RWTexture2D", DXK_VIEW_TEXTURE, true},
    {"Texture2DArray", DXK_VIEW_TEXTURE},
    {"RWTexture2DArray", DXK_VIEW_TEXTURE, true},
    {"Texture3D", DXK_VIEW_TEXTURE},
    {"RWTexture3D", DXK_VIEW_TEXTURE, true},
    {"TextureCube", DXK_VIEW_TEXTURE},
    {"TextureCubeArray", DXK_VIEW_TEXTURE},
    {"ConstantBuffer", DXK_VIEW_CONSTANTS},
    {"Sampler", .is_unused = true},
    {"SamplerComparison", .is_unused = true},
    {"AccelerationStructure", .is_unused = true},
};

static bool reserve_views(Reader *reader, const dxk_tree_node *node, size_t extra) {
  Pipeline *pipeline = reader->pipeline;
  size_t needed = pipeline->view_count + extra;
  if (needed > DXK_MOST_PIPELINE_VIEWS)
    READER_FAIL(reader, node, "a pipeline binds at most %d resources", DXK_MOST_PIPELINE_VIEWS);
  if (needed > reader->view_capacity && !reader->status) {
    dxk_view *views = realloc(pipeline->views, 2 * needed * sizeof *views);
    if (!views) {
      reader->status = cli_error("out of memory");
      return false;
    }
    pipeline->views = views;
    reader->view_capacity = 2 * needed;
  }
  return !reader->status;
}

static void check_extent(Reader *reader, const dxk_tree_node *node, const PipelineBuffer *buffer,
                         const char *shape) {
  bool is_array = strstr(shape, "Array"), is_cube = strstr(shape, "Cube");
  if (!buffer->width)
    READER_FAIL(reader, node, "a texture's buffer needs OutputProps");
  else if (buffer->height > 1 && strstr(shape, "1D"))
    READER_FAIL(reader, node, "a %s needs a Height of 1", shape);
  else if (buffer->depth > 1 && !strstr(shape, "3D"))
    READER_FAIL(reader, node, "a %s needs a Depth of 1; ArraySlices counts layers", shape);
  else if (is_array && is_cube && buffer->layers % 6)
    READER_FAIL(reader, node, "a %s needs ArraySlices to be a multiple of 6", shape);
  else if (!is_array && buffer->layers != (is_cube ? 6 : 1))
    READER_FAIL(reader, node, "a %s needs ArraySlices to be %d", shape, is_cube ? 6 : 1);
}

// Completes `view` for each element of the buffer that `node` names; they take consecutive places.
static void bind(Reader *reader, const dxk_tree_node *node, dxk_view view) {
  PipelineBuffer *buffer = reader_buffer(reader, document_find(node, "Name"));
  bool has_counter = reader_flag(reader, document_find(node, "HasCounter"));
  bool is_reserved = reader_flag(reader, document_find(node, "IsReserved"));
  uint64_t tiles = reader_number(reader, document_find(node, "TilesMapped"), 0, UINT32_MAX, UINT32_MAX);
  if (!buffer)
    return;
  bool has_texels = view.kind == DXK_VIEW_TYPED || view.kind == DXK_VIEW_TEXTURE;
  if (has_texels && buffer->channels > 4)
    READER_FAIL(reader, node, "a typed buffer or texture has at most 4 channels");
  if (view.shape)
    check_extent(reader, node, buffer, view.shape);
  if (buffer->array_size - 1 > (view.place == DXK_AT_ROOT_PARAMETER ? 0 : UINT32_MAX - view.index))
    READER_FAIL(reader, node, "an array of %u buffers does not fit there", buffer->array_size);
  if (has_counter && !buffer->counters)
    buffer->counters = reader_allocate(reader, buffer->array_size, sizeof *buffer->counters);
  if (!reserve_views(reader, node, buffer->array_size))
    return;
  view.name = buffer->name->text;
  view.size = buffer->size;
  view.unmapped_size =
      is_reserved && tiles * TILE_BYTES < view.size ? view.size - (size_t)tiles * TILE_BYTES : 0;
  view.channel_type = buffer->format->type;
  view.channel_bits = 8 * buffer->format->bytes;
  view.channel_count = has_texels ? buffer->channels : 0;
  view.width = buffer->width;
  view.height = buffer->height;
  view.depth = buffer->layers > 1 ? buffer->layers : buffer->depth;
  view.mip_levels = buffer->mip_levels;
  for (uint32_t i = 0; i < buffer->array_size; i++, view.index++) {
    view.data = buffer->data + i * buffer->size;
    view.counter = has_counter ? &buffer->counters[i] : nullptr;
    reader->pipeline->views[reader->pipeline->view_count++] = view;
  }
}

static void bind_resource(Reader *reader, const dxk_tree_node *node, dxk_view view) {
  const ResourceKind *kind =
      &resource_kinds[READER_CHOICE(reader, document_find(node, "Kind"), resource_kinds)];
  view.kind = kind->view;
  view.writable = kind->writable;
  view.shape = strstr(kind->name, "Texture");
  if (!kind->is_unused)
    bind(reader, node, view);
}

static void read_resource(Reader *reader, const dxk_tree_node *node) {
  reader_map(reader, node,
             "Name! Kind! DirectXBinding HeapIndex VulkanBinding HasCounter IsReserved TilesMapped");
  const dxk_tree_node *binding = document_find(node, "DirectXBinding"),
                      *heap_index = document_find(node, "HeapIndex");
  if (!binding == !heap_index)
    READER_FAIL(reader, node, "a resource needs either DirectXBinding or HeapIndex");
  reader_map(reader, binding, "Register! Space!");
  dxk_view view = {.place = binding ? DXK_AT_REGISTER : DXK_AT_HEAP};
  view.index =
      reader_number(reader, binding ? document_find(binding, "Register") : heap_index, 0, UINT32_MAX, 0);
  view.space = reader_number(reader, document_find(binding, "Space"), 0, UINT32_MAX, 0);
  bind_resource(reader, node, view);
}

static void read_descriptor_sets(Reader *reader, const dxk_tree_node *list) {
  NodeList sets = reader_list(reader, list);
  for (size_t i = 0; i < sets.count && !reader->status; i++) {
    reader_map(reader, &sets.items[i], "Resources!");
    NodeList resources = reader_list(reader, document_find(&sets.items[i], "Resources"));
    for (size_t j = 0; j < resources.count; j++)
      read_resource(reader, &resources.items[j]);
  }
}

// A descriptor table only holds its place in the list, since its resources name their own registers.
static void read_root_parameters(Reader *reader, const dxk_tree_node *settings) {
  enum { TABLE, CONSTANT, DESCRIPTOR };
  static const struct {
    const char *name, *keys;
  } kinds[] = {
      {"DescriptorTable", "Kind!"}, {"Constant", "Kind! Name!"}, {"RootDescriptor", "Kind! Resource!"}};
  const dxk_tree_node *direct3d = document_find(settings, "DirectX");
  reader_map(reader, settings, "DirectX");
  reader_map(reader, direct3d, "RootParameters");
  NodeList parameters = reader_list(reader, document_find(direct3d, "RootParameters"));
  for (uint32_t i = 0; i < parameters.count; i++) {
    const dxk_tree_node *node = &parameters.items[i], *resource = document_find(node, "Resource");
    size_t kind = READER_CHOICE(reader, document_find(node, "Kind"), kinds);
    reader_map(reader, node, kinds[kind].keys);
    reader_map(reader, resource, "Name! Kind!");
    dxk_view view = {.kind = DXK_VIEW_CONSTANTS, .place = DXK_AT_ROOT_PARAMETER, .index = i};
    if (kind == CONSTANT)
      bind(reader, node, view);
    else if (kind == DESCRIPTOR)
      bind_resource(reader, resource, view);
  }
}

static void read_shaders(Reader *reader, const dxk_tree_node *list) {
  static const char *const stages[] = {"Compute"};
  NodeList shaders = reader_list(reader, list);
  for (size_t i = 0; i < shaders.count; i++) {
    reader_map(reader, &shaders.items[i], "Stage! Entry SpecializationConstants");
    READER_CHOICE(reader, document_find(&shaders.items[i], "Stage"), stages);
  }
  if (shaders.count > 1)
    READER_FAIL(reader, &shaders.items[1], "a compute pipeline has one shader");
}

static void read_dispatch(Reader *reader, const dxk_tree_node *node) {
  reader_map(reader, node, "DispatchGroupCount");
  const dxk_tree_node *list = document_find(node, "DispatchGroupCount");
  NodeList counts = reader_list(reader, list);
  if (list && counts.count != 3)
    READER_FAIL(reader, list, "expected three numbers of groups");
  for (size_t i = 0; i < 3; i++)
    reader->pipeline->groups[i] =
        reader_number(reader, i < counts.count ? &counts.items[i] : nullptr, 0, MOST_GROUPS, 1);
}

static void read_result(Reader *reader, PipelineResult *result, const dxk_tree_node *node) {
  static const struct {
    const char *name, *keys;
  } rules[] = {
      [RULE_EXACT] = {"BufferExact", "Result! Rule! Actual! Expected!"},
      [RULE_ULP] = {"BufferFloatULP", "Result! Rule! Actual! Expected! ULPT! DenormMode ZeroTolerance"},
      [RULE_EPSILON] = {"BufferFloatEpsilon", "Result! Rule! Actual! Expected! Epsilon! DenormMode"}};
  static const char *const denormal_modes[] = {"Any", "FTZ", "Preserve"};
  result->rule = (Rule)READER_CHOICE(reader, document_find(node, "Rule"), rules);
  reader_map(reader, node, rules[result->rule].keys);
  result->name = document_find(node, "Result");
  reader_text(reader, result->name);
  result->actual = reader_buffer(reader, document_find(node, "Actual"));
  result->expected = reader_buffer(reader, document_find(node, "Expected"));
  result->ulps = reader_number(reader, document_find(node, "ULPT"), 0, UINT32_MAX, 0);
  result->epsilon = reader_real(reader, document_find(node, "Epsilon"));
  result->zero_tolerance = reader_real(reader, document_find(node, "ZeroTolerance"));
  result->may_flush = READER_CHOICE(reader, document_find(node, "DenormMode"), denormal_modes) == 0;
  if (result->actual && result->expected && result->rule != RULE_EXACT &&
      (result->actual->format != result->expected->format ||
       result->actual->format->type != DXK_CHANNEL_FLOAT))
    READER_FAIL(reader, node, "%s needs two buffers of the same floating-point format",
                rules[result->rule].name);
}

static void read_results(Reader *reader, const dxk_tree_node *list) {
  Pipeline *pipeline = reader->pipeline;
  NodeList nodes = reader_list(reader, list);
  pipeline->results = reader_allocate(reader, nodes.count, sizeof(PipelineResult));
  for (size_t i = 0; i < nodes.count && !reader->status; i++)
    read_result(reader, &pipeline->results[pipeline->result_count++], &nodes.items[i]);
}

// LLVM's YAML reader lets a comma between numbers be doubled, and pipelines exist that rely on it.
static void blank_doubled_commas(uint8_t *text, size_t size) {
  for (size_t i = 2; i < size; i++)
    if (text[i] == ',' && text[i - 1] == ',' && isdigit(text[i - 2]))
      text[i] = ' ';
}

int pipeline_read(const char *path, Pipeline *pipeline) {
  *pipeline = (Pipeline){.path = path};
  dxk_bytes text;
  int status = cli_read(path, &text);
  if (status)
    return status;
  blank_doubled_commas((uint8_t *)text.data, text.size);
  Reader reader = {.pipeline = pipeline, .status = document_parse(path, text, &pipeline->document)};
  cli_release(&text);
  if (reader.status)
    return reader.status;
  const dxk_tree_node *root = &pipeline->document.root;
  read_shaders(&reader, document_find(root, "Shaders"));
  reader_map(
      &reader, root,
      "Shaders Buffers! DescriptorSets Results DispatchParameters RuntimeSettings Samplers PushConstants "
      "AccelerationStructures");
  reader_buffers(&reader, document_find(root, "Buffers"));
  read_descriptor_sets(&reader, document_find(root, "DescriptorSets"));
  read_root_parameters(&reader, document_find(root, "RuntimeSettings"));
  read_dispatch(&reader, document_find(root, "DispatchParameters"));
  read_results(&reader, document_find(root, "Results"));
  return reader.status;
}

void pipeline_free(Pipeline *pipeline) {
  for (size_t i = 0; i < pipeline->buffer_count; i++) {
    free(pipeline->buffers[i].data);
    free(pipeline->buffers[i].counters);
  }
  free(pipeline->buffers);
  free(pipeline->buffers_by_name);
  free(pipeline->results);
  free(pipeline->views);
  document_free(&pipeline->document);
}
