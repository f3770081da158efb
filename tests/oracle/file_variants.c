// Variants with one change to a container's bytes or parts, to a record of its bitcode, or to its metadata.
#include "file_variants.h"

#include "bitcode/bitcode.h"
#include "container/container.h"
#include "ir/metadata.h"

uint64_t random_number(Random *random, uint64_t old) {
  static const uint64_t edges[] = {
      0,         1,   2,   3,    4,    8,    16,   31,    32,    33,        64,
      128,       255, 256, 1024, 1025, 2048, 4096, 65536, 65537, INT32_MAX, UINT32_MAX - 1,
      UINT32_MAX};
  switch (random_below(random, 6)) {
  case 0: return old + 1;
  case 1: return old - 1;
  case 2: return old ^ UINT64_C(1) << random_below(random, random_below(random, 4) ? 8 : 44);
  case 3: return random_below(random, 2 * MINIMUM(old, 1 << 20) + 8);
  case 4: return random_below(random, 34);
  default: return edges[random_below(random, COUNT_OF(edges))];
  }
}

// The header, or any one part with its own header; the program more often than the others.
static Bytes choose_region(Random *random, const Container *container) {
  uint32_t choice = random_below(random, container->parts.count + 4);
  const Part *part = choice < container->parts.count ? &container->parts.items[choice]
                                                     : container_find(container, PART_DXIL);
  if (!part || choice == container->parts.count)
    return (Bytes){container->bytes.data, CONTAINER_HEADER_SIZE + 4 * container->parts.count};
  size_t size =
      part->name == PART_STAT || part->name == PART_HASH ? 0 : part->data.size; // nothing checks these
  return (Bytes){part->data.data - PART_HEADER_SIZE, size + PART_HEADER_SIZE};
}

static const char *change_bytes(Random *random, const Container *container, Buffer *variant) {
  Bytes region = choose_region(random, container);
  buffer_append(variant, container->bytes.data, container->bytes.size);
  uint8_t *start = variant->data + (region.data - container->bytes.data);
  uint8_t *byte = start + random_below(random, region.size),
          *word = start + 4 * random_below(random, region.size / 4);
  switch (random_below(random, 4)) {
  case 0: *byte = (uint8_t)random_number(random, *byte); return "a byte";
  case 1: store_u32(word, (uint32_t)random_number(random, load_u32(word))); return "a word";
  default: *byte ^= (uint8_t)(1 << random_below(random, 8)); return "a bit";
  }
}

static const char *change_parts(Random *random, Container *container, Buffer *variant) {
  static const uint32_t names[] = {PART_DXIL, PART_HASH, PART_ILDB, PART_ILDN, PART_ISG1, PART_OSG1,
                                   PART_PDBI, PART_PRIV, PART_PSG1, PART_PSV0, PART_RDAT, PART_RDEF,
                                   PART_RTS0, PART_SFI0, PART_SHEX, PART_SRCI, PART_STAT, PART_VERS};
  Part *part = &container->parts.items[random_below(random, container->parts.count)], old = *part;
  Part *other = &container->parts.items[random_below(random, container->parts.count)];
  Buffer content = {.context = variant->context};
  uint32_t name = names[random_below(random, COUNT_OF(names))], amount = 1U << random_below(random, 6);
  switch (random_below(random, 7)) {
  case 0: container_remove(container, old.name); break;
  case 1:
    container_add(variant->context, container, random_below(random, 3) ? name : old.name, old.data);
    break;
  case 2: part->name = name; break;
  case 3:
    *part = *other;
    *other = old;
    break;
  case 4: part->data.size -= MINIMUM(amount, old.data.size); break;
  case 5: part->data = other->data; break;
  default:
    buffer_append(&content, old.data.data, old.data.size);
    buffer_fill(&content, (uint8_t)random_below(random, 2), amount);
    part->data = buffer_as_bytes(&content);
  }
  return container_write(container, variant) ? "the list of parts" : nullptr;
}

static IrMetadata some_metadata(Random *random, IrModule *module, IrMetadata old) {
  static const char *const words[] = {"",     "A",  "TEXCOORD", "texcoord", "SV_Target", "SV_Position",
                                      "main", "ps", "vs",       "cs",       "gs",        "hs",
                                      "ds",   "ms", "as",       "lib"};
  const IrConstant *constant = ir_constant(module, ir_md_as_value(module, old));
  uint32_t choice = random_below(random, 12);
  if (choice == 0)
    return 0;
  if (choice > 2 && constant->kind == IR_CONSTANT_INTEGER)
    return choice == 3
               ? ir_md_integer(module, IR_I1 + random_below(random, IR_I64 - IR_I1 + 1), constant->bits)
               : ir_md_integer(module, constant->type, random_number(random, constant->bits));
  if (choice > 2 && constant->kind == IR_CONSTANT_FLOAT)
    return ir_md_value(module, ir_float(module, constant->type, (double)random_number(random, 64) / 2));
  if (choice > 2 && ir_metadata(module, old)->kind == IR_METADATA_STRING)
    return ir_md_string(module, string_from(words[random_below(random, COUNT_OF(words))]));
  IrMetadata other = 0;
  for (unsigned tries = 0; tries < (choice == 1 ? 1 : 8) &&
                           (!tries || ir_metadata(module, other)->kind != ir_metadata(module, old)->kind);
       tries++)
    other = random_below(random, module->metadata.count);
  return other;
}

// Changes, drops or repeats one operand of a tuple, or appends a tag and a value.
static bool change_metadata(Random *random, IrModule *module) {
  IrMetadata id = 0;
  for (uint32_t seen = 0, node = 1; node < module->metadata.count; node++)
    if (ir_metadata(module, node)->kind == IR_METADATA_TUPLE) {
      uint32_t weight = MINIMUM(ir_md_count(module, node), 12);
      seen += weight;
      id = random_below(random, seen) < weight ? node : id;
    }
  IrMetadataNode tuple = *ir_metadata(module, id);
  IrMetadata *operands = NEW(module->context, IrMetadata, tuple.count + 2);
  if (!id || !operands)
    return false;
  memcpy(operands, tuple.operands, tuple.count * sizeof *operands);
  uint32_t at = random_below(random, tuple.count), choice = random_below(random, 16);
  if (choice == 0) {
    memmove(operands + at, operands + at + 1, (--tuple.count - at) * sizeof *operands);
  } else if (choice == 1) {
    operands[tuple.count++] = operands[at];
  } else if (choice == 2) {
    operands[tuple.count++] = ir_md_integer(module, IR_I32, random_below(random, 26));
    operands[tuple.count++] = some_metadata(random, module, operands[at]);
  } else {
    operands[at] = some_metadata(random, module, operands[at]);
  }
  tuple.operands = operands;
  ir_md_define(module, id, tuple);
  return true;
}

const char *make_variant(Context *context, Bytes original, uint64_t seed, Buffer *variant) {
  Random random = {seed};
  Container container = CONTAINER_EMPTY;
  Buffer bitcode = {.context = context};
  uint32_t choice = random_below(&random, 20);
  bool derive = random_below(&random, 4);
  if (!container_read(context, original, &container, nullptr) || !container.parts.count)
    return nullptr;
  if (choice < 6)
    return choice ? change_bytes(&random, &container, variant) : change_parts(&random, &container, variant);
  if (choice < 13) {
    const char *change = change_record(&random, bitcode_of(context, original), &bitcode);
    return change && replace_bitcode(original, buffer_as_bytes(&bitcode), derive, variant) ? change : nullptr;
  }
  IrModule *module = bitcode_read(context, bitcode_of(context, original), nullptr, 0);
  return module && change_metadata(&random, module) && bitcode_write(module, &bitcode) &&
                 replace_bitcode(original, buffer_as_bytes(&bitcode), derive, variant)
             ? "metadata"
             : nullptr;
}
