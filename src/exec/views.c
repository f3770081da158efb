// The caller's views: finds them by register, and checks them against what the shader declares.
#include "exec/views.h"

enum { LARGEST_TEXTURE = 1 << 16, MOST_MIP_LEVELS = 17, MOST_SAMPLES = 32 };

const char *views_name(const Views *views, const View *view) {
  Arena *arena = &views->context->arena;
  return view->given.name ? arena_format(arena, "'%.*s'", SHOW(string_from(view->given.name))).data
                          : arena_format(arena, "view %u", (unsigned)(view - views->items - 1)).data;
}

static const char *kind_text(dxk_view_kind kind, bool writable) {
  static const char *const names[][2] = {
      [DXK_VIEW_STRUCTURED] = {"StructuredBuffer", "RWStructuredBuffer"},
      [DXK_VIEW_RAW] = {"ByteAddressBuffer", "RWByteAddressBuffer"},
      [DXK_VIEW_TYPED] = {"Buffer", "RWBuffer"},
      [DXK_VIEW_TEXTURE] = {"Texture", "RWTexture"},
      [DXK_VIEW_CONSTANTS] = {"ConstantBuffer", "writable ConstantBuffer"},
  };
  return names[kind][writable];
}

static ResourceClass class_of(const dxk_view *given) {
  return given->kind == DXK_VIEW_CONSTANTS ? CLASS_CBUFFER : given->writable ? CLASS_UAV : CLASS_SRV;
}

// NULL if the description is one that could be used.
static const char *flaw_in(const dxk_view *given) {
  unsigned bits = given->channel_bits;
  if ((unsigned)given->kind > DXK_VIEW_CONSTANTS || (unsigned)given->place > DXK_AT_ROOT_PARAMETER ||
      (unsigned)given->channel_type > DXK_CHANNEL_SNORM)
    return "has an unknown kind, place or channel type";
  if (given->size && !given->data)
    return "has a size but no data";
  if (given->size > INT32_MAX)
    return "is larger than 2 GiB - 1";
  if (given->unmapped_size > given->size)
    return "has more unmapped bytes than bytes";
  if (given->kind == DXK_VIEW_CONSTANTS && given->writable)
    return "holds constants and cannot be writable";
  if (given->channel_count > 4 || (bits && (bits < 8 || bits > 64 || bits & (bits - 1))))
    return "needs one to four channels of 8, 16, 32 or 64 bits";
  if (MAXIMUM(MAXIMUM(given->width, given->height), given->depth) > LARGEST_TEXTURE ||
      given->mip_levels > MOST_MIP_LEVELS || given->samples > MOST_SAMPLES)
    return "has more than 65536 texels on a side, 17 mip levels or 32 samples";
  return nullptr;
}

// Turns a root parameter's number into its register.
static bool resolve_root_parameter(Views *views, View *view, const RootSignature *root) {
  static const ResourceClass classes[] = {[ROOT_TABLE] = RESOURCE_CLASS_COUNT,
                                          [ROOT_CONSTANTS] = CLASS_CBUFFER,
                                          [ROOT_CBV] = CLASS_CBUFFER,
                                          [ROOT_SRV] = CLASS_SRV,
                                          [ROOT_UAV] = CLASS_UAV};
  dxk_view *given = &view->given;
  if (!root || given->index >= root->parameter_count)
    return context_fail(views->context, DXK_INVALID, "%s is root parameter %u, but the shader has %s",
                        views_name(views, view), given->index,
                        root ? "fewer root parameters" : "no root signature");
  const RootParameter *parameter = &root->parameters[given->index];
  if (parameter->type >= COUNT_OF(classes) || classes[parameter->type] != class_of(given))
    return context_fail(views->context, DXK_INVALID, "%s is a %s, which root parameter %u does not take",
                        views_name(views, view), kind_text(given->kind, given->writable), given->index);
  given->index = parameter->shader_register;
  given->space = parameter->space;
  return true;
}

static bool add_view(Views *views, uint32_t handle, const dxk_view *given, const RootSignature *root) {
  View *view = &views->items[handle];
  *view = (View){.given = *given,
                 .data = given->data,
                 .size = (uint32_t)given->size,
                 .mapped_size = (uint32_t)(given->size - given->unmapped_size)};
  const char *flaw = flaw_in(given);
  if (flaw)
    return context_fail(views->context, DXK_MISUSE, "%s %s", views_name(views, view), flaw);
  if (given->place == DXK_AT_ROOT_PARAMETER && !resolve_root_parameter(views, view, root))
    return false;
  uint32_t *counts[] = {&view->given.width, &view->given.height, &view->given.depth, &view->given.mip_levels,
                        &view->given.samples};
  for (size_t i = 0; i < COUNT_OF(counts); i++)
    *counts[i] = given->kind == DXK_VIEW_TEXTURE ? MAXIMUM(*counts[i], 1) : 1;

  uint32_t *slot = given->place == DXK_AT_HEAP
                       ? number_map_slot(views->context, &views->by_heap_index, given->index)
                       : number_map_slot(views->context, &views->by_register[class_of(given)],
                                         key_of_pair(view->given.space, view->given.index));
  if (slot && *slot)
    return context_fail(views->context, DXK_INVALID, "%s and %s are bound to the same place",
                        views_name(views, &views->items[*slot]), views_name(views, view));
  if (slot)
    *slot = handle;
  return slot != nullptr;
}

bool views_begin(Views *views, Context *context, const RootSignature *root, const dxk_run_options *options) {
  *views = (Views){.context = context};
  if (options->view_count && !options->views)
    return context_fail(context, DXK_MISUSE, "the options have a view count but no views");
  if (!WITHIN_LIMIT(context, TABLE_SIZE, options->view_count))
    return false;
  views->count = (uint32_t)options->view_count + 1;
  views->items = NEW(context, View, views->count);
  for (uint32_t i = 0; i < options->view_count && context_ok(context); i++)
    add_view(views, i + 1, &options->views[i], root);
  return context_ok(context);
}

static bool is_volume(const View *view) {
  return properties_kind(view->declared) == RESOURCE_TEXTURE_3D;
}

Extent view_extent(const View *view, uint32_t level) {
  const dxk_view *given = &view->given;
  if (given->kind != DXK_VIEW_TEXTURE)
    return (Extent){view->stride ? view->size / view->stride : 0, 1, 1};
  return (Extent){MAXIMUM(given->width >> level, 1), MAXIMUM(given->height >> level, 1),
                  is_volume(view) ? MAXIMUM(given->depth >> level, 1) : given->depth};
}

// The texels in the first `levels` mip levels of a volume or of one layer.
static uint64_t texels_in(const View *view, uint32_t levels) {
  uint64_t texels = 0;
  for (uint32_t level = 0; level < levels; level++) {
    Extent extent = view_extent(view, level);
    texels += (uint64_t)extent.width * extent.height * (is_volume(view) ? extent.depth : 1);
  }
  return texels;
}

uint64_t view_slice_start(const View *view, uint32_t level, uint32_t z) {
  uint64_t pitch = view->layer_texels;
  if (is_volume(view)) {
    Extent extent = view_extent(view, level);
    pitch = (uint64_t)extent.width * extent.height;
  }
  return texels_in(view, level) + z * pitch;
}

static dxk_channel_type declared_channel_type(uint32_t component) {
  if (component_is_float(component))
    return DXK_CHANNEL_FLOAT;
  bool is_signed = component == COMPONENT_I16 || component == COMPONENT_I32 || component == COMPONENT_I64;
  return is_signed ? DXK_CHANNEL_SINT : DXK_CHANNEL_UINT;
}

static const char *adopt_format(Views *views, View *view) {
  const dxk_view *given = &view->given;
  uint32_t component = properties_component_type(view->declared);
  uint32_t declared_count = properties_component_count(view->declared);
  view->channel_type = given->channel_type ? given->channel_type : declared_channel_type(component);
  view->channel_bits = given->channel_bits ? given->channel_bits : MAXIMUM(component_bits(component), 16);
  view->channel_count = given->channel_count ? given->channel_count : declared_count ? declared_count : 4;
  view->stride = view->channel_bits / 8 * view->channel_count;

  // Direct3D has no 64-bit channels: shaders move such values as pairs of 32-bit ones.
  if (view->channel_bits == 64) {
    view->channel_type = DXK_CHANNEL_UINT;
    view->channel_bits = 32;
    view->channel_count *= 2;
  }
  Arena *arena = &views->context->arena;
  if (view->channel_count > 4 || (view->channel_type == DXK_CHANNEL_FLOAT && view->channel_bits == 8))
    return arena_format(arena, "%s has a format that Direct3D lacks", views_name(views, view)).data;
  view->layer_texels = texels_in(view, given->mip_levels);
  uint64_t needed = view->layer_texels * (is_volume(view) ? 1 : given->depth) * given->samples * view->stride;
  if (needed > view->size)
    return arena_format(arena, "%s has %u bytes, but its dimensions need %llu", views_name(views, view),
                        view->size, (unsigned long long)needed)
        .data;
  return nullptr;
}

static dxk_view_kind kind_for(uint32_t resource_kind) {
  switch (resource_kind) {
  case RESOURCE_STRUCTURED_BUFFER: return DXK_VIEW_STRUCTURED;
  case RESOURCE_RAW_BUFFER: return DXK_VIEW_RAW;
  case RESOURCE_CBUFFER: return DXK_VIEW_CONSTANTS;
  default: return resource_is_texture(resource_kind) ? DXK_VIEW_TEXTURE : DXK_VIEW_TYPED;
  }
}

const char *views_adopt(Views *views, uint32_t handle, ResourceProperties declared) {
  View *view = &views->items[handle];
  if (!handle || (view->declared.basic == declared.basic && view->declared.detail == declared.detail))
    return nullptr;
  dxk_view_kind kind = kind_for(properties_kind(declared));
  bool writable = properties_class(declared) == CLASS_UAV;
  if (kind != view->given.kind || writable != view->given.writable)
    return arena_format(&views->context->arena, "%s is bound as a %s, but the shader declares a %s",
                        views_name(views, view), kind_text(view->given.kind, view->given.writable),
                        kind_text(kind, writable))
        .data;
  const char *shape = resource_kind_name(properties_kind(declared));
  if (kind == DXK_VIEW_TEXTURE && view->given.shape && strcmp(view->given.shape, shape) != 0)
    return arena_format(&views->context->arena, "%s is bound as a %.*s, but the shader declares a %s",
                        views_name(views, view), SHOW(string_from(view->given.shape)), shape)
        .data;
  view->declared = declared;
  view->stride = kind == DXK_VIEW_STRUCTURED ? MAXIMUM(declared.detail, 1) : 1;
  return kind == DXK_VIEW_TYPED || kind == DXK_VIEW_TEXTURE ? adopt_format(views, view) : nullptr;
}

const char *views_find(Views *views, const Model *model, const ModelResource *resource, uint32_t index,
                       uint32_t *handle) {
  ResourceProperties declared = model_resource_properties(model->module, resource);
  uint64_t key = key_of_pair(resource->space, index);
  bool in_range = index >= resource->lower_bound && index <= model_upper_bound(resource);
  *handle = in_range ? number_map_get(&views->by_register[resource->resource_class], key) : 0;
  const char *problem = *handle    ? views_adopt(views, *handle, declared)
                        : in_range ? "nothing is bound there"
                                   : "that is outside the array";
  if (!problem)
    return nullptr;
  const char *kind = kind_text(kind_for(resource->kind), resource->resource_class == CLASS_UAV);
  return arena_format(&views->context->arena, "needs the %s %.*s%sat %c%u, space %u: %s", kind,
                      SHOW(resource->name), resource->name.size ? " " : "",
                      resource_register_letter(resource->resource_class), index, resource->space, problem)
      .data;
}

const char *views_find_in_heap(Views *views, uint32_t index, uint32_t *handle) {
  *handle = number_map_get(&views->by_heap_index, index);
  if (*handle)
    return nullptr;
  return arena_format(&views->context->arena, "needs ResourceDescriptorHeap[%u]: nothing is bound there",
                      index)
      .data;
}
