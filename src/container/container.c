#include "container/container.h"

bool container_problem(Context *context, Problem *problem, const char *what, uint64_t offset,
                       const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  String text = arena_format_list(&context->arena, format, arguments);
  va_end(arguments);
  if (problem) {
    *problem = (Problem){(uint32_t)offset, text};
    return false;
  }
  Place place = {.name = arena_format(&context->arena, "%s, offset %lu", what, (unsigned long)offset)};
  return context_fail_at(context, DXK_MALFORMED, place, "%s", text.data);
}

PartName part_name(uint32_t name) {
  PartName result = {{0}};
  for (unsigned index = 0; index < 4; index++) {
    uint8_t byte = (uint8_t)(name >> 8 * index);
    result.text[index] = (char)(byte >= ' ' && byte <= '~' ? byte : '?');
  }
  return result;
}

bool container_has_magic(Bytes bytes) {
  return bytes.size >= 4 && load_u32(bytes.data) == CONTAINER_MAGIC;
}

static bool read_part(Context *context, Container *container, uint32_t index, Problem *problem) {
  Bytes bytes = container->bytes;
  size_t entry = CONTAINER_HEADER_SIZE + (size_t)index * 4;
  uint32_t offset = load_u32(bytes.data + entry);
  if (!bytes_hold(bytes, offset, PART_HEADER_SIZE))
    return container_problem(context, problem, "container", entry,
                             "part %u starts at %u, past the end of the %u-byte container", index, offset,
                             (unsigned)bytes.size);
  uint32_t name = load_u32(bytes.data + offset), size = load_u32(bytes.data + offset + 4);
  if (!bytes_hold(bytes, (uint64_t)offset + PART_HEADER_SIZE, size))
    return container_problem(context, problem, "container", offset,
                             "part %s claims %u bytes, but only %u remain", part_name(name).text, size,
                             (unsigned)bytes.size - offset - PART_HEADER_SIZE);
  return VECTOR_PUSH(context, &container->parts,
                     (Part){name, {bytes.data + offset + PART_HEADER_SIZE, size}, offset});
}

// Names the part that the end of a truncated file falls in.
static COLD bool report_truncation(Context *context, Bytes bytes, Problem *problem) {
  uint32_t size = load_u32(bytes.data + CONTAINER_SIZE_OFFSET),
           count = load_u32(bytes.data + CONTAINER_SIZE_OFFSET + 4);
  const char *where = "";
  for (size_t at = CONTAINER_HEADER_SIZE; count && bytes_hold(bytes, at, 4) && !*where; count--, at += 4) {
    uint64_t offset = load_u32(bytes.data + at);
    if (bytes_hold(bytes, offset, PART_HEADER_SIZE) &&
        !bytes_hold(bytes, offset + PART_HEADER_SIZE, load_u32(bytes.data + offset + 4)))
      where = arena_format(&context->arena, ", inside part %s", part_name(load_u32(bytes.data + offset)).text)
                  .data;
  }
  return container_problem(context, problem, "container", bytes.size,
                           "the header claims %u bytes, but the input is truncated after %u%s", size,
                           (unsigned)bytes.size, where);
}

bool container_read(Context *context, Bytes bytes, Container *container, Problem *problem) {
  *container = CONTAINER_EMPTY;
  if (!container_has_magic(bytes))
    return container_problem(context, problem, "container", 0,
                             "not a shader container: it does not start with \"DXBC\"");
  if (bytes.size < CONTAINER_HEADER_SIZE)
    return container_problem(context, problem, "container", bytes.size,
                             "the input is truncated inside the %d-byte header", CONTAINER_HEADER_SIZE);
  uint32_t size = load_u32(bytes.data + CONTAINER_SIZE_OFFSET),
           count = load_u32(bytes.data + CONTAINER_SIZE_OFFSET + 4);
  if (size > bytes.size)
    return report_truncation(context, bytes, problem);
  bytes.size = size;
  if (!bytes_hold(bytes, CONTAINER_HEADER_SIZE, (uint64_t)count * 4))
    return container_problem(context, problem, "container", CONTAINER_SIZE_OFFSET,
                             "a container of %u bytes cannot hold its header and the offsets of %u parts",
                             size, count);
  container->bytes = bytes;
  container->major = load_u16(bytes.data + 20);
  container->minor = load_u16(bytes.data + 22);
  bool fine = VECTOR_RESERVE(context, &container->parts, count);
  for (uint32_t index = 0; fine && index < count; index++)
    fine = read_part(context, container, index, problem);
  return fine;
}

bool container_check_layout(Context *context, const Container *container, Problem *problem) {
  if (container->major != 1)
    return container_problem(context, problem, "container", 20, "the container's major version is %u, not 1",
                             container->major);
  size_t next = CONTAINER_HEADER_SIZE + (size_t)container->parts.count * 4;
  for (uint32_t index = 0; index < container->parts.count; index++) {
    const Part *part = &container->parts.items[index];
    if (part->offset != next)
      return container_problem(context, problem, "container", part->offset,
                               "part %s starts at %u, but what precedes it ends at %u",
                               part_name(part->name).text, part->offset, (unsigned)next);
    next += PART_HEADER_SIZE + part->data.size;
  }
  return next == container->bytes.size ||
         container_problem(context, problem, "container", next,
                           "the parts end at %u, but the container has %u bytes", (unsigned)next,
                           (unsigned)container->bytes.size);
}

const Part *container_find(const Container *container, uint32_t name) {
  for (uint32_t index = 0; index < container->parts.count; index++)
    if (container->parts.items[index].name == name)
      return &container->parts.items[index];
  return nullptr;
}

bool container_is_legacy(const Container *container) {
  return !container_find(container, PART_DXIL) &&
         (container_find(container, PART_SHDR) || container_find(container, PART_SHEX));
}

bool container_add(Context *context, Container *container, uint32_t name, Bytes data) {
  return VECTOR_PUSH(context, &container->parts, (Part){name, data, 0});
}

// Private data has any length, so it comes last. Unknown parts come just before it.
static size_t rank_of(uint32_t name) {
  static const uint32_t order[] = {PART_SFI0, PART_ISG1, PART_OSG1, PART_PSG1, PART_VERS,
                                   PART_RDAT, PART_PSV0, PART_RTS0, PART_ILDB, PART_STAT,
                                   PART_ILDN, PART_HASH, PART_DXIL};
  size_t rank = 0;
  while (rank < COUNT_OF(order) && order[rank] != name)
    rank++;
  return rank + (name == PART_PRIV);
}

bool container_set(Context *context, Container *container, uint32_t name, Bytes data) {
  const Part *existing = container_find(container, name);
  if (existing) {
    container->parts.items[existing - container->parts.items].data = data;
    return true;
  }
  if (!container_add(context, container, name, data))
    return false;
  Part *parts = container->parts.items;
  uint32_t at = container->parts.count - 1;
  for (; at && rank_of(parts[at - 1].name) > rank_of(name); at--)
    parts[at] = parts[at - 1];
  parts[at] = (Part){name, data, 0};
  return true;
}

uint32_t container_remove(Container *container, uint32_t name) {
  uint32_t count = container->parts.count;
  container->parts.count = 0;
  for (uint32_t index = 0; index < count; index++)
    if (container->parts.items[index].name != name)
      container->parts.items[container->parts.count++] = container->parts.items[index];
  return count - container->parts.count;
}

bool container_write(const Container *container, Buffer *output) {
  uint32_t count = container->parts.count;
  uint64_t offset = CONTAINER_HEADER_SIZE + (uint64_t)count * 4, size = offset;
  for (uint32_t index = 0; index < count; index++)
    size += PART_HEADER_SIZE + container->parts.items[index].data.size;
  if (!WITHIN_LIMIT(output->context, OUTPUT_SIZE, size) || !buffer_reserve(output, (size_t)size))
    return false;
  buffer_u32(output, CONTAINER_MAGIC);
  buffer_fill(output, 0, MD5_SIZE);
  buffer_u16(output, container->major);
  buffer_u16(output, container->minor);
  buffer_u32(output, (uint32_t)size);
  buffer_u32(output, count);
  for (uint32_t index = 0; index < count; index++) {
    buffer_u32(output, (uint32_t)offset);
    offset += PART_HEADER_SIZE + container->parts.items[index].data.size;
  }
  for (uint32_t index = 0; index < count; index++) {
    const Part *part = &container->parts.items[index];
    buffer_u32(output, part->name);
    buffer_u32(output, (uint32_t)part->data.size);
    buffer_append(output, part->data.data, part->data.size);
  }
  return context_ok(output->context);
}
