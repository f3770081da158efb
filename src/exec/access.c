// The steps that read and write views.
#include "exec/access.h"

#include "exec/combine.h"
#include "exec/kernels.h"

#include <math.h>

constexpr uint64_t OUTSIDE = UINT64_MAX;

// Whatever a register holds, the result is a view, and for a store one that may be written.
static const View *view_of(const Wave *wave, const Step *step, uint32_t lane, bool to_write) {
  const Views *views = &wave->machine->views;
  uint32_t handle = step_input(wave, step, ACCESS_HANDLE)[lane];
  bool usable = handle < views->count && (!to_write || views->items[handle].given.writable);
  return &views->items[usable ? handle : 0];
}

static bool has_texels(const View *view) {
  return view->given.kind == DXK_VIEW_TYPED || view->given.kind == DXK_VIEW_TEXTURE;
}

static uint64_t word_address(const View *view, uint32_t element, uint64_t offset, uint32_t bytes) {
  uint64_t start = (uint64_t)element * view->stride;
  if (view->given.kind == DXK_VIEW_STRUCTURED &&
      (offset + bytes > view->stride || start + view->stride > view->size))
    return OUTSIDE;
  return start + offset + bytes <= view->size ? start + offset : OUTSIDE;
}

static uint64_t texel_address(const View *view, const Wave *wave, const Step *step, uint32_t lane) {
  uint32_t x = step_input(wave, step, ACCESS_X)[lane], y = step_input(wave, step, ACCESS_Y)[lane];
  uint32_t z = step_input(wave, step, ACCESS_Z)[lane], level = step_input(wave, step, ACCESS_LEVEL)[lane];
  uint32_t sample = 0;
  if (resource_is_multisampled(properties_kind(view->declared))) {
    sample = level;
    level = 0;
  }
  if (!has_texels(view) || level >= view->given.mip_levels || sample >= view->given.samples)
    return OUTSIDE;
  Extent extent = view_extent(view, level);
  if (x >= extent.width || y >= extent.height || z >= extent.depth)
    return OUTSIDE;
  uint64_t texel = view_slice_start(view, level, z) + (uint64_t)y * extent.width + x;
  return (texel * view->given.samples + sample) * view->stride;
}

static uint64_t address_of(const View *view, const Wave *wave, const Step *step, uint32_t lane,
                           uint32_t bytes) {
  return has_texels(view) ? texel_address(view, wave, step, lane)
                          : word_address(view, step_input(wave, step, ACCESS_X)[lane],
                                         step_input(wave, step, ACCESS_Y)[lane], bytes);
}

// Every access outside the fast paths gets its pointer here.
static uint8_t *memory_at(const View *view, uint64_t address, uint32_t bytes) {
  return address < view->mapped_size && bytes <= view->mapped_size - address ? view->data + address : nullptr;
}

static uint64_t read_bytes(const uint8_t *at, uint32_t bytes) {
  return !at ? 0 : bytes == 4 ? load_u32(at) : bytes == 2 ? load_u16(at) : bytes == 8 ? load_u64(at) : *at;
}

static void write_bytes(uint8_t *at, uint32_t bytes, uint64_t value) {
  for (uint32_t i = 0; at && i < bytes; i++)
    at[i] = (uint8_t)(value >> 8 * i);
}

uint32_t exec_read_word(const View *view, uint32_t element, uint64_t offset, uint32_t bytes) {
  return (uint32_t)read_bytes(memory_at(view, word_address(view, element, offset, bytes), bytes), bytes);
}

// The usual case: one view, 32-bit words, and all `bytes` of every active lane inside it. Stores the
// addresses, with 0 for inactive lanes.
static bool find_plain_addresses(const Wave *wave, const Step *step, const View *view, uint32_t bytes,
                                 uint32_t *restrict addresses) {
  bool is_structured = view->given.kind == DXK_VIEW_STRUCTURED;
  uint32_t stride = view->stride, room = is_structured ? stride : bytes;
  if (step->detail != 4 || !stride || bytes > room || room > view->mapped_size)
    return false;
  const uint32_t *elements = step_input(wave, step, ACCESS_X), *offsets = step_input(wave, step, ACCESS_Y);
  uint32_t last_element = (view->mapped_size - room) / stride, last_offset = room - bytes, signs = 0;
  EACH_LANE(lane, wave->width) {
    uint32_t element = elements[lane] & wave->active[lane], offset = offsets[lane] & wave->active[lane];
    signs |= element | (last_element - element) | offset | (last_offset - offset);
    addresses[lane] = element * stride + offset;
  }
  return signs >> 31 == 0;
}

VECTORISED const Step *exec_load_words(Wave *wave, const Step *step) {
  const View *view = &wave->machine->views.items[step->other];
  uint32_t addresses[LARGEST_WAVE];
  if (find_plain_addresses(wave, step, view, 4 * step->out_count, addresses)) {
    for (uint32_t i = 0; i < step->out_count; i++) {
      uint32_t *out = step_output(wave, step, i);
      const uint8_t *data = view->data + 4 * i;
      EACH_LANE(lane, wave->width) {
        out[lane] = load_u32(data + addresses[lane]);
      }
    }
    return step + 1;
  }
  EACH_ACTIVE_LANE(lane, wave) {
    view = view_of(wave, step, lane, false);
    uint64_t offset = step_input(wave, step, ACCESS_Y)[lane];
    for (uint32_t i = 0; i < step->out_count; i++, offset += step->detail)
      step_output(wave, step, i)[lane] =
          exec_read_word(view, step_input(wave, step, ACCESS_X)[lane], offset, step->detail);
  }
  return step + 1;
}

VECTORISED const Step *exec_store_words(Wave *wave, const Step *step) {
  const View *view = &wave->machine->views.items[step->other];
  uint32_t addresses[LARGEST_WAVE], count = step->in_count - ACCESS_INPUTS;
  if (view->given.writable && find_plain_addresses(wave, step, view, 4 * count, addresses)) {
    for (uint32_t i = 0; i < count; i++) {
      const uint32_t *values = step_input(wave, step, ACCESS_INPUTS + i);
      uint8_t *data = view->data + 4 * i;
      EACH_LANE(lane, wave->width) {
        if (wave->active[lane])
          store_u32(data + addresses[lane], values[lane]);
      }
    }
    return step + 1;
  }
  EACH_ACTIVE_LANE(lane, wave) {
    view = view_of(wave, step, lane, true);
    uint64_t offset = step_input(wave, step, ACCESS_Y)[lane];
    for (uint32_t i = 0; i < count; i++, offset += step->detail) {
      uint64_t address = word_address(view, step_input(wave, step, ACCESS_X)[lane], offset, step->detail);
      write_bytes(memory_at(view, address, step->detail), step->detail,
                  step_input(wave, step, ACCESS_INPUTS + i)[lane]);
    }
  }
  return step + 1;
}

static uint32_t decode_channel(const View *view, uint64_t stored) {
  uint32_t bits = view->channel_bits;
  double highest = (double)low_bits(UINT64_MAX, bits - (view->channel_type == DXK_CHANNEL_SNORM));
  switch (view->channel_type) {
  case DXK_CHANNEL_SINT: return (uint32_t)sign_extend(stored, bits);
  case DXK_CHANNEL_FLOAT: return (uint32_t)(bits == 16 ? float_convert(stored, 16, 32) : stored);
  case DXK_CHANNEL_UNORM: return float_to_bits((float)((double)stored / highest));
  case DXK_CHANNEL_SNORM: return float_to_bits((float)fmax((double)sign_extend(stored, bits) / highest, -1));
  default: return (uint32_t)stored;
  }
}

// What does not fit the format is clamped to it.
static uint64_t encode_channel(const View *view, uint32_t value, uint32_t width) {
  uint32_t bits = view->channel_bits;
  int64_t highest = (int64_t)low_bits(UINT64_MAX, bits), highest_signed = highest / 2;
  double real = isnan(float_from_bits(value)) ? 0 : fmin(float_from_bits(value), 1);
  switch (view->channel_type) {
  case DXK_CHANNEL_SINT:
    return (uint64_t)MAXIMUM(MINIMUM(sign_extend(value, width), highest_signed), -highest_signed - 1);
  case DXK_CHANNEL_FLOAT: return bits == 16 ? exec_half_towards_zero(value) : value;
  case DXK_CHANNEL_UNORM: return (uint64_t)llround(fmax(real, 0) * (double)highest);
  case DXK_CHANNEL_SNORM: return (uint64_t)llround(fmax(real, -1) * (double)highest_signed);
  default: return (uint64_t)MINIMUM(value, highest);
  }
}

const Step *exec_load_texel(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    const View *view = view_of(wave, step, lane, false);
    const uint8_t *texel = memory_at(view, texel_address(view, wave, step, lane), view->stride);
    uint32_t bytes = view->channel_bits / 8,
             one = view->channel_type <= DXK_CHANNEL_SINT ? 1 : float_to_bits(1);

    // The channels that the format lacks read as (0, 0, 0, 1), even out of bounds.
    for (uint32_t i = 0; i < 4; i++)
      step_output(wave, step, i)[lane] = i >= view->channel_count ? (i == 3 ? one : 0)
                                         : texel ? decode_channel(view, read_bytes(texel + i * bytes, bytes))
                                                 : 0;
  }
  return step + 1;
}

const Step *exec_store_texel(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    const View *view = view_of(wave, step, lane, true);
    uint8_t *texel = memory_at(view, texel_address(view, wave, step, lane), view->stride);
    for (uint32_t i = 0, bytes = view->channel_bits / 8; texel && i < view->channel_count; i++)
      write_bytes(texel + i * bytes, bytes,
                  encode_channel(view, step_input(wave, step, ACCESS_INPUTS + i)[lane], step->detail));
  }
  return step + 1;
}

// An access out of bounds touches no unmapped tile.
const Step *exec_is_mapped(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    const View *view = view_of(wave, step, lane, false);
    uint32_t bytes = has_texels(view) ? view->stride : step->detail;
    uint64_t address = address_of(view, wave, step, lane, bytes);
    step_output(wave, step, 0)[lane] = address == OUTSIDE || memory_at(view, address, bytes);
  }
  return step + 1;
}

const Step *exec_update_view(Wave *wave, const Step *step) {
  uint32_t bytes = step->other / 8;
  EACH_ACTIVE_LANE(lane, wave) {
    const View *view = view_of(wave, step, lane, true);
    uint8_t *at = memory_at(view, address_of(view, wave, step, lane, bytes), bytes);
    uint64_t old = read_bytes(at, bytes);
    write_bytes(at, bytes,
                exec_combine(step->detail, step->other, old, step_wide_input(wave, step, ACCESS_INPUTS, lane),
                             step_wide_input(wave, step, ACCESS_INPUTS + 2, lane)));
    step_set_wide_output(wave, step, lane, old);
  }
  return step + 1;
}

const Step *exec_update_counter(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    const View *view = view_of(wave, step, lane, true);
    uint32_t *counter = view->given.counter;
    if (!counter)
      return exec_fault(wave, step, lane, DXK_INVALID, "needs a counter, but %s is bound without one",
                        views_name(&wave->machine->views, view));
    step_output(wave, step, 0)[lane] = step->detail == 1 ? (*counter)++ : --*counter;
  }
  return step + 1;
}

const Step *exec_get_dimensions(Wave *wave, const Step *step) {
  EACH_ACTIVE_LANE(lane, wave) {
    const View *view = view_of(wave, step, lane, false);
    uint32_t kind = properties_kind(view->declared), level = step_input(wave, step, ACCESS_LEVEL)[lane];
    Extent extent = level < view->given.mip_levels ? view_extent(view, level) : (Extent){0, 0, 0};
    step_output(wave, step, 0)[lane] = extent.width;
    step_output(wave, step, 1)[lane] = kind == RESOURCE_TEXTURE_1D_ARRAY ? extent.depth : extent.height;
    step_output(wave, step, 2)[lane] = kind == RESOURCE_TEXTURE_CUBE_ARRAY ? extent.depth / 6 : extent.depth;
    step_output(wave, step, 3)[lane] =
        resource_is_multisampled(kind) ? view->given.samples : view->given.mip_levels;
  }
  return step + 1;
}
