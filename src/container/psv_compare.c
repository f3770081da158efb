// Names the fields in which two PSV0 parts differ.
#include "container/psv.h"

bool psv_compare_info(Differences *differences, const Psv *expected, const Psv *found) {
  Shape shape = psv_info_shape(expected);
  shape.size = MINIMUM(shape.size, found->info_size);
  bool equal = record_compare(differences, shape, nullptr, 0, &expected->info, &found->info);
  if (expected->version >= 3 && found->version >= 3)
    equal &= name_compare(differences, nullptr, 0, "EntryName", expected->entry_name, found->entry_name);
  return equal;
}

bool psv_compare_resources(Differences *differences, const Psv *expected, const Psv *found) {
  if (!number_compare(differences, "number of Resources", expected->resource_count, found->resource_count))
    return false;
  Shape shape = {PSV_RESOURCE_FIELDS, MINIMUM(expected->resource_size, found->resource_size), 0};
  bool equal = true;
  for (uint32_t index = 0; index < found->resource_count; index++)
    equal &= record_compare(differences, shape, "Resources", index, &expected->resources[index],
                            &found->resources[index]);
  return equal;
}

static String indices_text(Context *context, Bytes indices) {
  Buffer text = {.context = context};
  buffer_char(&text, '[');
  for (uint32_t index = 0; index < words_count(indices); index++)
    buffer_format(&text, index ? ", %u" : "%u", words_at(indices, index));
  buffer_char(&text, ']');
  return buffer_as_string(&text);
}

static bool compare_element(Differences *differences, const char *list, uint32_t index,
                            const PsvElement *expected, const PsvElement *found) {
  Context *context = differences->context;
  bool equal = name_compare(differences, list, index, "Name", expected->name, found->name);
  if (!bytes_equal(expected->indices, found->indices) || (uint8_t)expected->rows != (uint8_t)found->rows) {
    differences_add(differences, indices_text(context, expected->indices),
                    found->indices.data ? indices_text(context, found->indices)
                                        : STRING("an offset outside the index table"),
                    "%s[%u].Indices", list, index);
    equal = false;
  }
  return record_compare(differences, (Shape){PSV_ELEMENT_FIELDS, PSV_ELEMENT_SIZE, 0}, list, index, expected,
                        found) &&
         equal;
}

bool psv_compare_elements(Differences *differences, const Psv *expected, const Psv *found) {
  static const char *const counted[] = {"number of SigInputElements", "number of SigOutputElements",
                                        "number of SigPatchOrPrimElements"};
  bool equal = true;
  for (uint32_t list = 0; expected->version && found->version && list < PSV_SIGNATURES; list++) {
    uint32_t count = expected->info.element_counts[list];
    if (!number_compare(differences, counted[list], count, found->info.element_counts[list])) {
      equal = false;
      continue;
    }
    for (uint32_t index = 0; index < count; index++)
      equal &= compare_element(differences, PSV_SIGNATURE_NAMES[list], index,
                               &expected->elements[list][index], &found->elements[list][index]);
  }
  return equal;
}

static bool compare_mask(Differences *differences, const Psv *expected, const Psv *found, PsvMask mask) {
  Arena *arena = &differences->context->arena;
  uint32_t count = psv_mask_words(expected, mask);
  if (count != psv_mask_words(found, mask))
    return number_compare(differences, arena_format(arena, "length of %s", psv_mask_name(mask)).data, count,
                          psv_mask_words(found, mask));
  for (uint32_t index = 0; index < count; index++) {
    uint32_t wanted = words_at(expected->masks[mask], index), actual = words_at(found->masks[mask], index);
    if (wanted != actual) {
      differences_add(differences, arena_format(arena, "0x%X", wanted), arena_format(arena, "0x%X", actual),
                      "%s[%u]", psv_mask_name(mask), index);
      return false;
    }
  }
  return true;
}

bool psv_compare_masks(Differences *differences, const Psv *expected, const Psv *found) {
  bool equal = true;
  for (uint32_t mask = 0; mask < PSV_MASKS; mask++)
    equal &= compare_mask(differences, expected, found, mask);
  return equal;
}

bool psv_compare(Differences *differences, const Psv *expected, const Psv *found) {
  bool equal = number_compare(differences, "Version", expected->version, found->version);
  equal &= psv_compare_info(differences, expected, found);
  equal &= psv_compare_resources(differences, expected, found);
  equal &= psv_compare_elements(differences, expected, found);
  return psv_compare_masks(differences, expected, found) && equal;
}
