// Rules on PSV0, which must say what the module does but may lay out its two tables in any order.
#include "container/psv.h"

#include "model/dependencies.h"
#include "package/package.h"
#include "validate/families.h"

#define FINDING(rule, ...)                                                                                   \
  finding_in(validator, RULE_CONTAINER_##rule, place_of_part(validator, PART_PSV0), __VA_ARGS__)

static bool outgrows(const DependencyTable *table, const ModelSignature *inputs) {
  return table->output_count && table->input_count > 4 * model_signature_rows(inputs, 0);
}

static void check_dependencies(Validator *validator) {
  const Model *model = validator->model;
  const ModelSignature *signatures = model_entry(model)->signatures;
  Dependencies dependencies;
  if (!model_dependencies(model, &dependencies))
    FINDING(CONTENT_MATCHES,
            "the dependency tables cannot be derived: dx.viewIdState is too short for its own counts");
  else if (outgrows(&dependencies.streams[0], &signatures[SIGNATURE_INPUT]) ||
           outgrows(&dependencies.patch,
                    &signatures[model->stage == STAGE_DOMAIN ? SIGNATURE_PATCH : SIGNATURE_INPUT]))
    FINDING(CONTENT_MATCHES, "the dependency tables cannot be derived: dx.viewIdState counts more inputs "
                             "than their signature has");
}

// The part's counts are single bytes, and it has one semantic index for each row.
static void check_expressible(Validator *validator, uint32_t version) {
  const ModelEntry *entry = model_entry(validator->model);
  if (version > 0)
    check_dependencies(validator);
  if (version >= 3 && entry->name.size && memchr(entry->name.data, 0, entry->name.size))
    FINDING(CONTENT_MATCHES, "EntryName cannot hold the module's, which has a NUL in it");
  for (unsigned kind = 0; version > 0 && kind < SIGNATURE_KIND_COUNT; kind++) {
    const ModelSignature *signature = &entry->signatures[kind];
    if (signature->count > UINT8_MAX)
      FINDING(CONTENT_MATCHES, "%s cannot hold the module's %u elements", PSV_SIGNATURE_NAMES[kind],
              (unsigned)signature->count);
    for (uint32_t index = 0; index < signature->count; index++) {
      const ModelElement *element = &signature->items[index];
      if (element->index_count != (uint8_t)element->rows)
        FINDING(CONTENT_MATCHES,
                "the module gives %s %u rows but %u semantic indices, which the part cannot express",
                place_of_element(validator, entry, element).data, (unsigned)element->rows,
                (unsigned)element->index_count);
    }
  }
}

static bool check_size(Validator *validator, const char *what, uint32_t expected, uint32_t found) {
  if (found != expected)
    FINDING(CONTENT_MATCHES, "%s is %u bytes, but validator %u.%u calls for %u", what, (unsigned)found,
            SHOW_VERSION(validator->model->validator_version), (unsigned)expected);
  return found == expected;
}

static bool check_shape(Validator *validator, const Psv *expected, const Psv *found) {
  const uint32_t *counts = found->info.element_counts;
  Psv sizes = psv_begin(expected->version, validator->model->stage);
  if (!check_size(validator, "the runtime info", sizes.info_size, found->info_size) ||
      (found->resource_count &&
       !check_size(validator, "a resource's record", sizes.resource_size, found->resource_size)) ||
      ((counts[0] || counts[1] || counts[2]) &&
       !check_size(validator, "a signature element's record", sizes.element_size, found->element_size)))
    return false;
  if (found->trailing.size)
    FINDING(CONTENT_INVALID, "%zu bytes follow the end of its content", found->trailing.size);
  else if (found->strings.size % 4)
    FINDING(CONTENT_INVALID, "the string table has %zu bytes, which is not a multiple of 4",
            found->strings.size);
  else if (found->strings.size && found->strings.data[found->strings.size - 1])
    FINDING(CONTENT_INVALID, "the string table does not end in a NUL");
  else
    return true;
  return false;
}

typedef struct Usage {
  bool *strings; // by offset: whether a name starts there
  bool *indices;
} Usage;

// False if the offset is outside the table.
static bool use_string(const Psv *psv, Usage *usage, uint32_t offset) {
  if (offset < psv->strings.size)
    usage->strings[offset] = true;
  return offset < psv->strings.size;
}

static void use_element(Validator *validator, const Psv *psv, Usage *usage, unsigned kind, uint32_t index) {
  const PsvElement *element = &psv->elements[kind][index];
  uint32_t count = words_count(psv->indices);
  if (!use_string(psv, usage, element->name_offset))
    FINDING(CONTENT_INVALID, "%s[%u].Name is at offset %u of a string table of %zu bytes",
            PSV_SIGNATURE_NAMES[kind], (unsigned)index, (unsigned)element->name_offset, psv->strings.size);
  if (!count || (uint64_t)element->indices_offset + element->rows > count)
    FINDING(CONTENT_INVALID, "%s[%u].Indices are %u entries from entry %u of a table of %u",
            PSV_SIGNATURE_NAMES[kind], (unsigned)index, (unsigned)element->rows,
            (unsigned)element->indices_offset, (unsigned)count);
  else
    memset(usage->indices + element->indices_offset, true, element->rows);
}

static void check_unused(Validator *validator, const Psv *psv, const Usage *usage) {
  const uint8_t *text = psv->strings.data;
  size_t end = psv->strings.size;
  while (end && psv->strings.size - end < 3 && !text[end - 1]) // padding
    end--;
  // DXC starts the table with an empty string, used or not.
  for (size_t offset = 0; offset < end; offset++)
    if ((offset ? !text[offset - 1] : text[0] != 0) && !usage->strings[offset])
      FINDING(UNUSED_ITEM_IN_TABLE, "nothing refers to \"%.*s\" at offset %zu of the string table",
              SHOW(pool_string(psv->strings, (uint32_t)offset)), offset);
  for (uint32_t index = 0; index < words_count(psv->indices); index++)
    if (!usage->indices[index])
      FINDING(UNUSED_ITEM_IN_TABLE, "nothing refers to entry %u of the semantic index table",
              (unsigned)index);
}

static void check_tables(Validator *validator, const Psv *psv) {
  Usage usage = {NEW(validator->context, bool, psv->strings.size),
                 NEW(validator->context, bool, psv->indices.size / 4)};
  if (!usage.strings || !usage.indices)
    return;
  for (unsigned kind = 0; kind < PSV_SIGNATURES; kind++)
    for (uint32_t index = 0; index < psv->info.element_counts[kind]; index++)
      use_element(validator, psv, &usage, kind, index);
  if (psv->version >= 3 && !use_string(psv, &usage, psv->info.entry_name_offset))
    FINDING(CONTENT_INVALID, "EntryName is at offset %u of a string table of %zu bytes",
            (unsigned)psv->info.entry_name_offset, psv->strings.size);
  check_unused(validator, psv, &usage);
}

// A system value is known by its kind, whatever name it is given.
static void ignore_system_names(const Psv *expected, Psv *found) {
  for (unsigned kind = 0; kind < PSV_SIGNATURES; kind++) {
    uint32_t count = MINIMUM(expected->info.element_counts[kind], found->info.element_counts[kind]);
    for (uint32_t index = 0; index < count; index++)
      if (expected->elements[kind][index].kind != SEMANTIC_ARBITRARY)
        found->elements[kind][index].name = expected->elements[kind][index].name;
  }
}

static void check_same_bytes(Validator *validator, Bytes stored, const uint8_t *expected,
                             const uint8_t *found, size_t size) {
  for (size_t at = 0; at < size; at++)
    if (expected[at] != found[at])
      FINDING(CONTENT_MATCHES, "byte %zu is 0x%02X, but must be 0x%02X: its unused bits are zero",
              (size_t)(found - stored.data) + at, found[at], expected[at]);
}

// Once all fields agree, any other difference lies in bits that no field covers. Offsets are left out.
static void check_unused_bits(Validator *validator, Bytes stored, const Psv *expected, const Psv *found) {
  enum { INFO_BEFORE_NAME = 48, ELEMENT_OFFSETS = 8 };
  const uint32_t *counts = found->info.element_counts;
  check_same_bytes(validator, stored, expected->info_bytes.data, found->info_bytes.data,
                   MINIMUM(found->info_size, INFO_BEFORE_NAME));
  for (uint32_t index = 0;
       found->indices.size && expected->indices.size && index < counts[0] + counts[1] + counts[2]; index++) {
    // The elements follow the index table and the word that gives their size.
    size_t offset = 4 + index * PSV_ELEMENT_SIZE + ELEMENT_OFFSETS;
    check_same_bytes(validator, stored, expected->indices.data + expected->indices.size + offset,
                     found->indices.data + found->indices.size + offset, PSV_ELEMENT_SIZE - ELEMENT_OFFSETS);
  }
}

static void check_content(Validator *validator, Bytes derived, Bytes stored) {
  Psv expected, found;
  Problem problem = {};
  Differences differences = {.context = validator->context};
  if (!psv_decode(validator->context, stored, validator->model->stage, &found, &problem) ||
      !psv_decode(validator->context, derived, validator->model->stage, &expected, &problem)) {
    report_problem(validator, RULE_CONTAINER_CONTENT_INVALID, PART_PSV0, &problem);
  } else if (check_shape(validator, &expected, &found)) {
    ignore_system_names(&expected, &found);
    if (psv_compare(&differences, &expected, &found))
      check_unused_bits(validator, stored, &expected, &found);
    else
      report_differences(validator, RULE_CONTAINER_CONTENT_MATCHES, PART_PSV0, &differences);
    check_tables(validator, &found);
  }
}

void validate_psv(Validator *validator, const Part *part, Psv *derived) {
  Model model = *validator->model;
  Buffer expected = {.context = validator->context};
  // Compilers that state validator 1.10 have shipped both version 3 and version 4.
  if (package_psv_version(&model) == 4 && words_at(part->data, 0) == psv_begin(3, model.stage).info_size)
    model.validator_version = VERSION(1, 9);
  check_expressible(validator, package_psv_version(&model));
  if (package_describe_psv(&model, derived) && psv_lay_out(validator->context, derived))
    psv_encode(derived, &expected);
  if (context_ok(validator->context) && !bytes_equal(buffer_as_bytes(&expected), part->data))
    check_content(validator, buffer_as_bytes(&expected), part->data);
  buffer_free(&expected);
}
