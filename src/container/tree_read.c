// Builds a container from a tree, computing the sizes and offsets that it leaves out.
#include "container/signature.h"
#include "container/tree.h"
#include "container/tree_envelope.h"

static bool pad_to(Mapper *mapper, Buffer *output, uint64_t size) {
  if (!mapper_may_build(mapper, MAXIMUM(size, output->size)))
    return false;
  buffer_fill(output, 0, size > output->size ? (size_t)size - output->size : 0);
  return context_ok(output->context);
}

static void read_unknown_bits(Mapper *mapper, size_t start, Buffer *output) {
  uint32_t count = 0;
  if (!map_open_list(mapper, "UnknownBits", OPTIONAL, &count))
    return;
  for (; count && map_open(mapper, nullptr, REQUIRED); count--) {
    uint32_t offset = 0;
    Bytes bits = {};
    map_number(mapper, "Offset", REQUIRED, &offset, UINT32_MAX);
    map_bytes(mapper, "Bits", REQUIRED, &bits, false);
    bool fits = pad_to(mapper, output, (uint64_t)start + offset + bits.size);
    for (size_t at = 0; fits && at < bits.size; at++)
      output->data[start + offset + at] |= bits.data[at];
    map_close(mapper);
  }
  map_close(mapper);
}

// Appends the part's header and content.
static void read_part(Mapper *mapper, bool dxc_layout, Buffer *output) {
  String name = STRING("????");
  if (map_string(mapper, "Name", REQUIRED, &name) && name.size != 4)
    mapper_fail(mapper, mapper->last, "a part's Name has four bytes, unlike '%.*s'", SHOW(name));
  if (!context_ok(mapper->context))
    return;
  PartMapping mapping = {
      .part.name = load_u32(string_as_bytes(name).data), .output = output, .dxc_layout = dxc_layout};
  const PartKind *kind = tree_part_kind(mapping.part.name);
  buffer_u32(output, mapping.part.name);
  buffer_u32(output, 0);
  size_t start = output->size;
  uint32_t size = UNSTATED;
  map_number(mapper, "Size", OPTIONAL, &size, INT32_MAX);
  bool has_fields = kind && map_content(mapper, kind->key, kind, &mapping);
  if (has_fields && kind->has_strings && dxc_layout)
    size = UNSTATED;
  Bytes data = {};
  bool has_data = map_bytes(mapper, "Data", OPTIONAL, &data, false);
  if (kind && kind->schema == tree_signature && !has_fields && !has_data)
    signature_encode(&(Signature){}, false, output);
  if (has_data && has_fields)
    mapper_fail(mapper, mapper_peek(mapper, "Data"), "a part has either Data or %s, not both", kind->key);
  buffer_append(output, data.data, data.size);
  uint64_t natural_end = (uint64_t)output->size + mapping.padding;
  read_unknown_bits(mapper, start, output);
  if (output->size - start > size)
    mapper_fail(mapper, mapper_peek(mapper, "Size"),
                "Size is %u, too small for the %u bytes of %s; leave it out to have it computed", size,
                (unsigned)(output->size - start), part_name(mapping.part.name).text);
  if (pad_to(mapper, output, size == UNSTATED ? natural_end : (uint64_t)start + size))
    store_u32(output->data + start - 4, (uint32_t)(output->size - start));
}

// Fills the gap before a part, and enters its offset in the header.
static void place_part(Mapper *mapper, const Header *header, uint32_t index, Buffer *output) {
  Bytes gap = {};
  map_bytes(mapper, "Before", OPTIONAL, &gap, false);
  buffer_append(output, gap.data, gap.size);
  uint32_t offset = words_at(header->offsets, index);
  if (header->offsets_node && offset < output->size)
    mapper_fail(mapper, &header->offsets_node->items[index],
                "the offset %u is too small, as what precedes the part ends at %u; leave PartOffsets out to "
                "have them computed",
                offset, (unsigned)output->size);
  if (pad_to(mapper, output, offset))
    store_u32(output->data + CONTAINER_HEADER_SIZE + (size_t)index * 4, (uint32_t)output->size);
}

static void read_container(Mapper *mapper, bool dxc_layout, Buffer *output) {
  const dxk_tree_node *parts = mapper_peek(mapper, "Parts");
  uint32_t count = parts && parts->kind == DXK_TREE_LIST ? parts->size : 0;
  Header header = {.major = 1};
  // Without the list, its absence or a misspelt key is the error to report.
  if (parts)
    map_header(mapper, &header, count);
  else
    map_skip(mapper, "Header");
  if (dxc_layout)
    header = (Header){.major = header.major, .minor = header.minor};
  if (!container_write(&(Container){.major = (uint16_t)header.major, .minor = (uint16_t)header.minor},
                       output) ||
      !pad_to(mapper, output, CONTAINER_HEADER_SIZE + (uint64_t)count * 4))
    return;
  if (map_open_list(mapper, "Parts", REQUIRED, &count)) {
    for (uint32_t index = 0; index < count && map_open(mapper, nullptr, REQUIRED); index++) {
      place_part(mapper, &header, index, output);
      read_part(mapper, dxc_layout, output);
      map_close(mapper);
    }
    map_close(mapper);
  }
  size_t end = output->size;
  Bytes trailing = {};
  map_bytes(mapper, "Trailing", OPTIONAL, &trailing, false);
  buffer_append(output, trailing.data, trailing.size);
  if (header.size_node && header.size < end)
    mapper_fail(mapper, header.size_node,
                "FileSize is %u, too small for the %u bytes of the header and the parts; leave it out to "
                "have it computed",
                header.size, (unsigned)end);
  else if (header.size_node && header.size > output->size)
    context_report(mapper->context, DXK_WARNING, nullptr,
                   (Place){.line = header.size_node->line, .column = header.size_node->column},
                   "FileSize is %u, but there are only %u bytes, so the container will seem truncated; leave "
                   "it out to have it computed",
                   header.size, (unsigned)output->size);
  if (!context_ok(mapper->context))
    return;
  memcpy(output->data + CONTAINER_DIGEST_OFFSET, header.digest, MD5_SIZE);
  store_u32(output->data + CONTAINER_SIZE_OFFSET, header.size_node ? header.size : (uint32_t)end);
  store_u32(output->data + CONTAINER_SIZE_OFFSET + 4, count);
}

bool tree_to_container(Context *context, const dxk_tree_node *root, bool dxc_layout, Buffer *output) {
  Mapper mapper = mapper_for_reading(context, root);
  if (root->kind != DXK_TREE_MAP)
    return mapper_fail(&mapper, root, "a container is a map with the keys Header and Parts");
  if (!map_open(&mapper, nullptr, REQUIRED))
    return false;
  Bytes whole = {};
  if (map_bytes(&mapper, "Data", OPTIONAL, &whole, false))
    buffer_append(output, whole.data, whole.size);
  else
    read_container(&mapper, dxc_layout, output);
  map_close(&mapper);
  return context_ok(context);
}
