// Executes a compute shader on the CPU, on memory that the caller owns.
#ifndef DXILKIT_RUN_H
#define DXILKIT_RUN_H

#include "dxilkit/core.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dxk_view_kind {
  DXK_VIEW_STRUCTURED, // its stride is the one that the shader declares
  DXK_VIEW_RAW,
  DXK_VIEW_TYPED,
  DXK_VIEW_TEXTURE,
  DXK_VIEW_CONSTANTS // a constant buffer, or root constants
} dxk_view_kind;

typedef enum dxk_view_place {
  DXK_AT_REGISTER,      // `index` and `space` name a register: b for constants, u if writable, otherwise t
  DXK_AT_HEAP,          // `index` is into ResourceDescriptorHeap
  DXK_AT_ROOT_PARAMETER // `index` counts the parameters of the shader's root signature
} dxk_view_place;

typedef enum dxk_channel_type {
  DXK_CHANNEL_DECLARED, // the type that the shader declares
  DXK_CHANNEL_UINT,
  DXK_CHANNEL_SINT,
  DXK_CHANNEL_FLOAT,
  DXK_CHANNEL_UNORM,
  DXK_CHANNEL_SNORM
} dxk_channel_type;

// Memory as a shader sees it. The data is little-endian and may have any alignment.
typedef struct dxk_view {
  const char *name; // for messages, or NULL
  dxk_view_kind kind;
  bool writable;
  dxk_view_place place;
  uint32_t index, space;
  void *data; // written only through a writable view
  size_t size;
  size_t unmapped_size; // of a reserved resource: this many bytes at its end have no memory behind them
  uint32_t *counter;    // of a writable structured buffer, or NULL

  // Of a typed buffer or texture. Zero means what the shader declares.
  dxk_channel_type channel_type;
  uint32_t channel_bits, channel_count;

  // Of a texture, where zero counts as one. `depth` is also the layers of an array or cube. The data has no
  // padding, and runs through samples, columns, rows, a volume's slices, mip levels and then layers, as
  // Direct3D's subresources do.
  uint32_t width, height, depth, mip_levels, samples;
  const char *shape; // such as "Texture2DArray", without RW, which the shader must declare; NULL allows any
} dxk_view;

enum { DXK_DEFAULT_WAVE_SIZE = 32, DXK_DEFAULT_STEP_LIMIT = 200000000 };

typedef struct dxk_run_options {
  const dxk_allocator *allocator;
  const dxk_view *views;
  size_t view_count;
  uint32_t wave_size;  // a power of two from 4 to 128; zero means the shader's choice, or else the default
  uint64_t step_limit; // for each thread group; a step is about one instruction of one wave
} dxk_run_options;

// Validates the container and dispatches x * y * z thread groups. The results are then in the views' memory.
//
// A missing or mismatched view, an out-of-bounds access to groupshared or local memory, and a barrier that
// only part of a group reaches give DXK_INVALID; the step limit gives DXK_LIMIT. What the shader wrote up to
// then stays written.
DXK_API dxk_result dxk_run(dxk_bytes container, uint32_t x, uint32_t y, uint32_t z,
                           const dxk_run_options *options);

#ifdef __cplusplus
}
#endif
#endif
