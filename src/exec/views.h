// The caller's views: finds them by register, and checks them against what the shader declares.
#ifndef DXK_EXEC_VIEWS_H
#define DXK_EXEC_VIEWS_H

#include "exec/exec.h"

typedef struct View {
  dxk_view given;
  uint8_t *data;
  uint32_t size, mapped_size;

  // Set by views_adopt(), from the caller's description and the shader's declaration.
  ResourceProperties declared;
  uint32_t stride; // of a structure or a texel
  uint32_t channel_type, channel_bits, channel_count;
  uint64_t layer_texels; // in all mip levels of one layer, or of a volume
} View;

// A handle is an index into `items`. Item 0 is empty: reads give zeros and writes are dropped.
typedef struct Views {
  Context *context;
  View *items;
  uint32_t count;
  NumberMap by_register[RESOURCE_CLASS_COUNT], by_heap_index;
} Views;

bool views_begin(Views *views, Context *context, const RootSignature *root, const dxk_run_options *options);

// These store a handle and return NULL, or else return what is wrong. `index` is a register's number.
const char *views_find(Views *views, const Model *model, const ModelResource *resource, uint32_t index,
                       uint32_t *handle);
const char *views_find_in_heap(Views *views, uint32_t index, uint32_t *handle);

// Prepares a view for use as the shader declares it. Returns NULL, or why it is not such a resource.
const char *views_adopt(Views *views, uint32_t handle, ResourceProperties declared);

// How messages call a view.
COLD const char *views_name(const Views *views, const View *view);

typedef struct Extent {
  uint32_t width, height, depth;
} Extent;

// The texels of one mip level. Layers count as depth.
Extent view_extent(const View *view, uint32_t level);

// How many texels stand before a mip level of layer `z`, or before slice `z` of that level of a volume.
uint64_t view_slice_start(const View *view, uint32_t level, uint32_t z);

#endif
