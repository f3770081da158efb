// Turns a container into a tree, with no more said about each part's layout than its bytes call for.
#include "container/signature.h"
#include "container/tree.h"
#include "container/tree_envelope.h"

static bool is_zero(Bytes bytes) {
  return !bytes.size || (!bytes.data[0] && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

// Writes the part's fields and reads them back, in a context of its own, since either may fail.
static bool rehearse(Context *context, PartMapping mapping, Detail detail, Buffer *content) {
  const PartKind *kind = tree_part_kind(mapping.part.name);
  Context trial;
  context_begin(&trial, &context->allocator);
  Buffer output = {.context = &trial};
  Mapper mapper = mapper_for_writing(&trial, &trial.arena, detail);
  bool fine = map_content(&mapper, nullptr, kind, &mapping);
  const dxk_tree_node *root = mapper_finish(&mapper);
  if (fine && root) {
    mapping = (PartMapping){.part.name = kind->name, .output = &output};
    mapper = mapper_for_reading(&trial, root);
    map_content(&mapper, nullptr, kind, &mapping);
  }
  fine = fine && context_ok(&trial);
  content->size = 0;
  buffer_append(content, output.data, fine ? output.size : 0);
  if (trial.status == DXK_OUT_OF_MEMORY)
    context_fail(context, trial.status, "out of memory");
  context_end(&trial);
  return fine && context_ok(context);
}

bool tree_same_content(Context *context, uint32_t name, Bytes first, Bytes second) {
  const PartKind *kind = tree_part_kind(name);
  if (kind && kind->schema == tree_signature)
    return signature_same_parameters(context, first, second);
  Buffer a = {.context = context}, b = {.context = context};
  return kind && rehearse(context, (PartMapping){.part = {name, first}}, DETAIL_CONTENT, &a) &&
         rehearse(context, (PartMapping){.part = {name, second}}, DETAIL_CONTENT, &b) &&
         bytes_equal(buffer_as_bytes(&a), buffer_as_bytes(&b));
}

// The number of bytes of `part` that have bits which `content`, padded with zeros, lacks; SIZE_MAX if setting
// bits cannot make them equal.
static size_t count_unknown(Bytes content, Bytes part) {
  if (content.size > part.size)
    return SIZE_MAX;
  size_t count = 0,
         same = content.size && memcmp(content.data, part.data, content.size) == 0 ? content.size : 0;
  for (size_t at = same; at < part.size; at++) {
    uint8_t known = at < content.size ? content.data[at] : 0;
    if (known & ~part.data[at])
      return SIZE_MAX;
    count += known != part.data[at];
  }
  return count;
}

// How a part is written.
typedef struct Plan {
  bool has_fields;
  Detail detail;
  Buffer content; // what its fields give
  uint32_t size;
} Plan;

// Takes the least detail that leaves the fewest bits unexplained.
static void plan_lossless(Context *context, PartMapping mapping, Plan *plan) {
  Buffer content = {.context = context};
  size_t fewest = SIZE_MAX;
  for (Detail detail = DETAIL_CONTENT;
       tree_part_kind(mapping.part.name) && detail <= DETAIL_EXPLICIT && fewest; detail++) {
    size_t unknown = rehearse(context, mapping, detail, &content)
                         ? count_unknown(buffer_as_bytes(&content), mapping.part.data)
                         : SIZE_MAX;
    // Zeros that follow a short layout are more likely the end of a longer one.
    size_t cost = unknown == SIZE_MAX ? unknown : unknown + (mapping.part.data.size - content.size);
    if (cost >= fewest)
      continue;
    fewest = cost;
    Buffer spare = plan->content;
    *plan = (Plan){true, detail, content, plan->size};
    content = spare;
  }
  buffer_free(&content);
}

static COLD void report_loss(Context *context, uint32_t name, const char *what) {
  context_report(context, DXK_WARNING, nullptr,
                 (Place){.name = arena_string(&context->arena, string_from(part_name(name).text))}, "%s",
                 what);
}

static void plan_for_llvm(Context *context, PartMapping mapping, Plan *plan) {
  const PartKind *kind = tree_part_kind(mapping.part.name);
  Bytes data = mapping.part.data;
  plan->detail = DETAIL_LLVM;

  plan->has_fields = kind && kind->known_to_llvm && rehearse(context, mapping, DETAIL_LLVM, &plan->content);
  Bytes content = buffer_as_bytes(&plan->content);
  plan->size = (uint32_t)MAXIMUM(data.size, align_up(content.size, content.size > data.size ? 4 : 1));
  // yaml2obj writes no zeros for a part that it knows but gets no fields for.
  if (kind && kind->known_to_llvm && !plan->has_fields)
    plan->size = kind->schema == tree_signature ? SIGNATURE_HEADER_SIZE : 0;

  if (kind && kind->known_to_llvm && !plan->has_fields)
    report_loss(context, kind->name, "left out the whole content, which does not decode");
  else if (!plan->has_fields && !is_zero(data))
    report_loss(context, mapping.part.name,
                "left out the whole content, for which LLVM's schema has no place; it becomes zeros");
  else if (!count_unknown(content, data))
    return;
  else if (kind && kind->has_strings && tree_same_content(context, kind->name, content, data))
    report_loss(context, kind->name, "left out the layout of strings and padding; LLVM uses its own");
  else
    report_loss(context, mapping.part.name,
                "left out fields, values or offsets that LLVM's schema has no place for");
}

static void write_unknown_bits(Mapper *mapper, Bytes content, Bytes part) {
  uint32_t count = 0;
  uint8_t *bits = count_unknown(content, part) ? arena_copy(mapper->arena, part.data, part.size, 1) : nullptr;
  if (!bits || !map_open_list(mapper, "UnknownBits", OPTIONAL, &count))
    return;
  for (size_t at = 0; at < content.size; at++)
    bits[at] ^= content.data[at];
  for (uint32_t start = 0, end; start < part.size; start = end + 1) {
    // A run goes on across short stretches of zeros.
    end = start;
    for (uint32_t at = start; bits[start] && at < part.size && at < end + 32; at++)
      end = bits[at] ? at + 1 : end;
    Bytes run = {bits + start, end - start};
    if (run.size && map_open(mapper, nullptr, OPTIONAL)) {
      map_number(mapper, "Offset", REQUIRED, &start, UINT32_MAX);
      map_bytes(mapper, "Bits", REQUIRED, &run, false);
      map_close(mapper);
    }
  }
  map_close(mapper);
}

static void write_part(Mapper *mapper, PartMapping mapping, Plan *plan, Bytes gap) {
  const PartKind *kind = tree_part_kind(mapping.part.name);
  bool is_lossless = plan->detail != DETAIL_LLVM;
  uint8_t *letters = arena_allocate(mapper->arena, 4, 1);
  if (!letters || !map_open(mapper, nullptr, OPTIONAL))
    return;
  store_u32(letters, mapping.part.name);
  String name = {(const char *)letters, 4};
  mapper->detail = plan->detail;
  map_string(mapper, "Name", REQUIRED, &name);
  map_number(mapper, "Size", OPTIONAL, &plan->size, UINT32_MAX);
  map_bytes(mapper, "Before", only_if(is_lossless && !is_zero(gap)), &gap, false);
  if (plan->has_fields)
    map_content(mapper, kind->key, kind, &mapping);
  if (plan->has_fields && is_lossless)
    write_unknown_bits(mapper, buffer_as_bytes(&plan->content), mapping.part.data);
  map_bytes(mapper, "Data", only_if(is_lossless && !plan->has_fields), &mapping.part.data, false);
  map_close(mapper);
  buffer_free(&plan->content);
}

static size_t end_of(const Container *container, uint32_t parts) {
  const Part *last = parts ? &container->parts.items[parts - 1] : nullptr;
  return last ? last->offset + PART_HEADER_SIZE + last->data.size
              : CONTAINER_HEADER_SIZE + (size_t)container->parts.count * 4;
}

static bool is_in_order(const Container *container) {
  for (uint32_t index = 0; index < container->parts.count; index++)
    if (container->parts.items[index].offset < end_of(container, index))
      return false;
  return true;
}

static uint32_t stage_of(Context *context, const Container *container) {
  const Part *code = container_find(container, PART_DXIL);
  Program program = {};
  Problem problem;
  if (code)
    program_decode(context, code, &program, &problem);
  return MINIMUM(program.kind, UINT8_MAX);
}

// For LLVM, parts may grow and are packed, because yaml2obj misplaces what follows a gap.
static bool plan_parts(Context *context, const Container *container, bool for_llvm, Plan *plans,
                       Header *header) {
  uint32_t count = container->parts.count, stage = stage_of(context, container),
           *offsets = NEW(context, uint32_t, count);
  uint64_t end = end_of(container, 0);
  for (uint32_t index = 0; offsets && index < count; index++) {
    PartMapping mapping = {.part = container->parts.items[index], .stage = stage};
    plans[index] = (Plan){
        .detail = DETAIL_CONTENT, .content.context = context, .size = (uint32_t)mapping.part.data.size};
    (for_llvm ? plan_for_llvm : plan_lossless)(context, mapping, &plans[index]);
    offsets[index] = for_llvm ? (uint32_t)end : mapping.part.offset;
    end = (uint64_t)offsets[index] + PART_HEADER_SIZE + plans[index].size;
  }
  *header = (Header){.major = container->major,
                     .minor = container->minor,
                     .size = (uint32_t)(for_llvm ? end : container->bytes.size),
                     .offsets = words_from(context, offsets, offsets ? count : 0)};
  memcpy(header->digest, container->bytes.data + CONTAINER_DIGEST_OFFSET, MD5_SIZE);
  return context_ok(context) && WITHIN_LIMIT(context, YAML_CONTAINER, end);
}

static void write_container(Mapper *mapper, const Container *container, Bytes file, bool for_llvm) {
  Context *context = mapper->context;
  uint32_t count = container->parts.count, stage = stage_of(context, container);
  Plan *plans = NEW(context, Plan, count);
  Header header;
  if (!plans || !plan_parts(context, container, for_llvm, plans, &header))
    return;
  map_header(mapper, &header, count);
  size_t end = end_of(container, count);
  Bytes trailing = {file.data + end, file.size - end};
  bool has_gaps = trailing.size > 0;
  if (map_open_list(mapper, "Parts", REQUIRED, &count)) {
    for (uint32_t index = 0; index < count; index++) {
      const Part *part = &container->parts.items[index];
      Bytes gap = {file.data + end_of(container, index), part->offset - end_of(container, index)};
      has_gaps |= gap.size > 0;
      write_part(mapper, (PartMapping){.part = *part, .stage = stage}, &plans[index], gap);
    }
    map_close(mapper);
  }
  map_bytes(mapper, "Trailing", only_if(trailing.size && !for_llvm), &trailing, false);
  if (for_llvm && has_gaps)
    context_report(context, DXK_WARNING, nullptr, (Place){},
                   "left out the bytes between and after the parts");
  if (for_llvm && mapper->changed_values)
    context_report(context, DXK_WARNING, nullptr, (Place){},
                   "replaced values that LLVM has no name for, or bytes that are not UTF-8");
}

const dxk_tree_node *tree_from_container(Context *context, Bytes bytes, bool for_llvm) {
  Container container;
  if (!container_read(context, bytes, &container, nullptr))
    return nullptr;
  Mapper mapper = mapper_for_writing(context, &context->kept, for_llvm ? DETAIL_LLVM : DETAIL_CONTENT);
  if (!map_open(&mapper, nullptr, OPTIONAL))
    return nullptr;
  if (is_in_order(&container)) {
    write_container(&mapper, &container, bytes, for_llvm);
  } else if (for_llvm) {
    context_fail(context, DXK_UNSUPPORTED,
                 "the parts overlap or are out of order, which LLVM's schema cannot express");
  } else {
    context_report(context, DXK_WARNING, nullptr, (Place){},
                   "the parts overlap or are out of order, so the container is written as raw bytes");
    map_bytes(&mapper, "Data", OPTIONAL, &bytes, false);
  }
  map_close(&mapper);
  return mapper_finish(&mapper);
}
