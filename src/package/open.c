#include "package/open.h"

#include "bitcode/bitcode.h"

// A debug file (.pdb) is a multi-stream file: fixed-size blocks, and a directory that lists the blocks of
// each stream. DXC keeps a container in one of the streams.
#define DEBUG_FILE_MAGIC STRING("Microsoft C/C++ MSF 7.00\r\n\032DS\0\0\0")

enum {
  BLOCK_SIZE_AT = 32,
  DIRECTORY_SIZE_AT = 44,
  DIRECTORY_MAP_AT = 52,
  DEBUG_HEADER_SIZE = 56,
  CONTAINER_STREAM = 5
};

// The stream of `size` bytes whose block numbers stand at `offset` in `list`; NULL `data` if it is damaged.
static Bytes gather_stream(Context *context, Bytes file, Bytes list, uint64_t offset, uint32_t size) {
  uint32_t block_size = load_u32(file.data + BLOCK_SIZE_AT);
  uint8_t *stream = block_size && size <= file.size ? NEW(context, uint8_t, size) : nullptr;
  for (uint64_t done = 0; stream && done < size; done += block_size, offset += 4) {
    uint64_t piece = MINIMUM(block_size, size - done);
    uint64_t start =
        bytes_hold(list, offset, 4) ? (uint64_t)load_u32(list.data + offset) * block_size : file.size;
    if (!bytes_hold(file, start, piece))
      return (Bytes){nullptr, 0};
    memcpy(stream + done, file.data + start, (size_t)piece);
  }
  return (Bytes){stream, stream ? size : 0};
}

static Bytes container_in_debug_file(Context *context, Bytes file) {
  if (file.size < DEBUG_HEADER_SIZE)
    return (Bytes){nullptr, 0};
  uint64_t block_size = load_u32(file.data + BLOCK_SIZE_AT);
  Bytes directory = gather_stream(context, file, file, block_size * load_u32(file.data + DIRECTORY_MAP_AT),
                                  load_u32(file.data + DIRECTORY_SIZE_AT));
  if (!bytes_hold(directory, 4 + 4 * CONTAINER_STREAM, 4) || load_u32(directory.data) <= CONTAINER_STREAM)
    return (Bytes){nullptr, 0};
  const uint8_t *sizes = directory.data + 4;
  uint64_t offset = 4 + 4 * (uint64_t)load_u32(directory.data);
  for (size_t i = 0; i < CONTAINER_STREAM; i++)
    offset += 4 * ((load_u32(sizes + 4 * i) + block_size - 1) / block_size);
  return gather_stream(context, file, directory, offset, load_u32(sizes + 4 * (size_t)CONTAINER_STREAM));
}

static bool open_container(Context *context, Bytes input, unsigned options, OpenShader *shader) {
  Container *container = &shader->container;
  if (!container_read(context, input, container, nullptr))
    return false;
  const Part *part = container_find(container, PART_DXIL), *debug_part = container_find(container, PART_ILDB);
  if (debug_part && (options & OPEN_DEBUG_PROGRAM || !part))
    part = debug_part;
  if (!part && options & OPEN_WITHOUT_PROGRAM)
    return true;
  if (!part && container_is_legacy(container))
    return context_fail(context, DXK_UNSUPPORTED,
                        "the container holds DXBC code (shader model 4 or 5), not DXIL");
  if (!part)
    return context_fail(context, DXK_UNSUPPORTED, "the container has no DXIL part%s",
                        container_find(container, PART_RTS0) ? "; it holds a root signature" : "");
  shader->part = part == debug_part ? "ILDB" : "DXIL";
  const Part *statistics = container_find(container, PART_STAT);
  Program reflection;
  Problem ignored;
  if (statistics && program_decode(context, statistics, &reflection, &ignored))
    shader->reflection = reflection.bitcode;
  return program_decode(context, part, &shader->program, nullptr);
}

bool package_open(Context *context, Bytes input, unsigned options, OpenShader *shader) {
  *shader = (OpenShader){.container = CONTAINER_EMPTY};
  if (string_starts_with(bytes_as_string(input), DEBUG_FILE_MAGIC)) {
    input = container_in_debug_file(context, input);
    if (!container_has_magic(input))
      return context_fail(context, DXK_MALFORMED, "the debug file has no container in stream %d",
                          CONTAINER_STREAM);
  }
  if (container_has_magic(input))
    return open_container(context, input, options, shader);
  if (bitcode_has_magic(input)) {
    shader->program.bitcode = input;
    return true;
  }
  if (input.size >= PROGRAM_HEADER_SIZE && load_u32(input.data + 8) == PART_DXIL)
    return program_decode(context, &(Part){PART_DXIL, input, 0}, &shader->program, nullptr);
  return context_fail(context, DXK_MALFORMED, "%s",
                      input.size
                          ? "not a shader: it starts with neither \"DXBC\" nor the magic number of bitcode"
                          : "the input is empty");
}
