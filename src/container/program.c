// The header in front of the bitcode in DXIL, ILDB and STAT.
#include "container/container.h"

// The bitcode's offset counts from the magic number, which follows two words.
enum { MAGIC_OFFSET = 8 };

bool program_decode(Context *context, const Part *part, Program *program, Problem *problem) {
  *program = (Program){};
  Bytes bytes = part->data;
  PartName name = part_name(part->name);
  if (bytes.size < PROGRAM_HEADER_SIZE)
    return container_problem(context, problem, name.text, 0,
                             "the part has %u bytes, too few for the %d-byte program header",
                             (unsigned)bytes.size, PROGRAM_HEADER_SIZE);
  uint32_t version = load_u32(bytes.data), dxil_version = load_u32(bytes.data + 12);
  *program = (Program){.kind = version >> 16,
                       .major = version >> 4 & 15,
                       .minor = version & 15,
                       .dxil_major = dxil_version >> 8,
                       .dxil_minor = dxil_version & 255,
                       .size_in_words = load_u32(bytes.data + 4),
                       .bitcode_offset = load_u32(bytes.data + 16)};
  uint32_t size = load_u32(bytes.data + 20);
  if (load_u32(bytes.data + MAGIC_OFFSET) != PART_DXIL)
    return container_problem(context, problem, name.text, MAGIC_OFFSET,
                             "the program header lacks the magic number \"DXIL\"");
  if (program->size_in_words > bytes.size / 4)
    return container_problem(context, problem, name.text, 4,
                             "the program claims %u words, but the part has %u bytes", program->size_in_words,
                             (unsigned)bytes.size);
  if (!size)
    return container_problem(context, problem, name.text, 20, "the bitcode's size is 0");
  if (!bytes_hold(bytes, (uint64_t)MAGIC_OFFSET + program->bitcode_offset, size))
    return container_problem(context, problem, name.text, 16,
                             "%u bytes of bitcode at offset %u do not fit in a part of %u bytes", size,
                             program->bitcode_offset, (unsigned)bytes.size);
  program->bitcode = (Bytes){bytes.data + MAGIC_OFFSET + program->bitcode_offset, size};
  return true;
}

void program_encode(const Program *program, Buffer *output) {
  size_t padded = (size_t)align_up(program->bitcode.size, 4);
  buffer_u32(output, program->kind << 16 | (program->major & 15) << 4 | (program->minor & 15));
  buffer_u32(output, (uint32_t)((PROGRAM_HEADER_SIZE + padded) / 4));
  buffer_u32(output, PART_DXIL);
  buffer_u32(output, program->dxil_major << 8 | (program->dxil_minor & 255));
  buffer_u32(output, PROGRAM_HEADER_SIZE - MAGIC_OFFSET);
  buffer_u32(output, (uint32_t)program->bitcode.size);
  buffer_append(output, program->bitcode.data, program->bitcode.size);
  buffer_fill(output, 0, padded - program->bitcode.size);
}
