#include "ir/body.h"

uint32_t ir_block_of(const IrBody *body, IrValue instruction) {
  uint32_t low = 0, high = body->blocks.count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(body->blocks.items[middle].first <= instruction ? &low : &high) = middle;
  }
  return low;
}

// The position of the first attachment that does not sort before (instruction, kind).
static uint32_t attachment_position(const IrBody *body, IrValue instruction, uint32_t kind) {
  uint32_t low = 0, high = body->attachments.count;
  if (!high || key_of_pair(body->attachments.items[high - 1].instruction,
                           body->attachments.items[high - 1].kind) < key_of_pair(instruction, kind))
    return high;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    const IrAttachment *attachment = &body->attachments.items[middle];
    if (key_of_pair(attachment->instruction, attachment->kind) < key_of_pair(instruction, kind))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static bool is_attachment(const IrBody *body, uint32_t position, IrValue instruction, uint32_t kind) {
  return position < body->attachments.count && body->attachments.items[position].instruction == instruction &&
         body->attachments.items[position].kind == kind;
}

const IrAttachment *ir_attachments(const IrBody *body, IrValue instruction, uint32_t *count) {
  uint32_t first = attachment_position(body, instruction, 0), end = first;
  while (end < body->attachments.count && body->attachments.items[end].instruction == instruction)
    end++;
  *count = end - first;
  return *count ? body->attachments.items + first : nullptr;
}

IrMetadata ir_attachment(const IrBody *body, IrValue instruction, uint32_t kind) {
  uint32_t position = attachment_position(body, instruction, kind);
  return is_attachment(body, position, instruction, kind) ? body->attachments.items[position].node : 0;
}

void ir_attach(Context *context, IrBody *body, IrValue instruction, uint32_t kind, IrMetadata node) {
  uint32_t position = attachment_position(body, instruction, kind);
  if (!is_attachment(body, position, instruction, kind)) {
    if (!VECTOR_RESERVE(context, &body->attachments, 1))
      return;
    IrAttachment *gap = body->attachments.items + position;
    if (position < body->attachments.count++)
      memmove(gap + 1, gap, (body->attachments.count - 1 - position) * sizeof *gap);
  }
  body->attachments.items[position] = (IrAttachment){instruction, kind, node};
}

#define SET_SIDE_ENTRY(context, vector, index, entry)                                                        \
  do {                                                                                                       \
    if ((index) < (vector)->count || VECTOR_RESIZE(context, vector, (uint64_t)(index) + 1))                  \
      (vector)->items[index] = (entry);                                                                      \
  } while (0)

void ir_set_name(Context *context, IrBody *body, IrValue local, String name) {
  SET_SIDE_ENTRY(context, &body->names, local, name);
}

void ir_set_block_name(Context *context, IrBody *body, uint32_t block, String name) {
  SET_SIDE_ENTRY(context, &body->block_names, block, name);
}

void ir_set_location(Context *context, IrBody *body, IrValue instruction, IrMetadata location) {
  SET_SIDE_ENTRY(context, &body->locations, instruction, location);
}

void ir_body_free(Context *context, IrBody *body) {
  void *arrays[] = {body->instructions.items, body->operands.items,    body->blocks.items,
                    body->names.items,        body->block_names.items, body->locations.items,
                    body->attachments.items,  body->use_orders.items,  body->forwards.items};
  for (size_t index = 0; index < COUNT_OF(arrays); index++)
    memory_free(context, arrays[index]);
  *body = (IrBody){};
}
