#include "dxilkit/edit.h"

#include "api/result.h"
#include "container/small_parts.h"
#include "validate/validate.h"

typedef enum Freedom {
  BOUND,     // adding or removing the part calls for validation
  REMOVABLE, // only adding it does
  FREE,
  FREE_IN_LEGACY // in DXIL containers, only removable
} Freedom;

typedef struct PartKind {
  char name[5];
  Freedom freedom;
  unsigned stripped_by;
  const char *description;
} PartKind;

static const PartKind KINDS[] = {{"DXIL", BOUND, 0, "program"},
                                 {"HASH", BOUND, 0, "shader hash"},
                                 {"ILDB", FREE, DXK_STRIP_DEBUG, "program with debug information"},
                                 {"ILDN", FREE, 0, "name of the debug file"},
                                 {"ISG1", BOUND, 0, "input signature"},
                                 {"OSG1", BOUND, 0, "output signature"},
                                 {"PDBI", REMOVABLE, DXK_STRIP_DEBUG, "sources and arguments"},
                                 {"PRIV", FREE, DXK_STRIP_PRIVATE, "private data"},
                                 {"PSG1", BOUND, 0, "patch constant or primitive signature"},
                                 {"PSV0", BOUND, 0, "pipeline state validation"},
                                 {"RDAT", BOUND, 0, "library runtime data"},
                                 {"RTS0", REMOVABLE, DXK_STRIP_ROOT_SIGNATURE, "root signature"},
                                 {"SFI0", BOUND, 0, "feature flags"},
                                 {"SRCI", REMOVABLE, DXK_STRIP_DEBUG, "sources and arguments"},
                                 {"STAT", FREE, DXK_STRIP_REFLECTION, "reflection"},
                                 {"VERS", BOUND, 0, "compiler version"},
                                 {"ISGN", BOUND, 0, "legacy input signature"},
                                 {"OSG5", BOUND, 0, "legacy output signature"},
                                 {"OSGN", BOUND, 0, "legacy output signature"},
                                 {"PCSG", BOUND, 0, "legacy patch constant signature"},
                                 {"RDEF", FREE, DXK_STRIP_REFLECTION, "legacy reflection"},
                                 {"SDBG", FREE_IN_LEGACY, DXK_STRIP_DEBUG, "legacy debug information"},
                                 {"SHDR", BOUND, 0, "shader model 4 program"},
                                 {"SHEX", BOUND, 0, "shader model 5 program"},
                                 {"SPDB", FREE_IN_LEGACY, DXK_STRIP_DEBUG, "legacy debug information"}};

static const PartKind *kind_of(const char *name) {
  static const PartKind unknown = {"", BOUND, 0, ""};
  for (size_t index = 0; name && index < COUNT_OF(KINDS); index++)
    if (strcmp(KINDS[index].name, name) == 0)
      return &KINDS[index];
  return &unknown;
}

const char *dxk_part_description(const char *name) {
  return kind_of(name)->description;
}

static bool read_name(Context *context, const char *text, uint32_t *name) {
  *name = text && strlen(text) == 4 ? load_u32((const uint8_t *)text) : 0;
  return *name || context_fail(context, DXK_MISUSE, "a part's name has four characters, unlike \"%.*s\"",
                               SHOW(string_from(text)));
}

static bool report_absence(Context *context, const Container *container, uint32_t name) {
  Buffer names = {.context = context};
  for (uint32_t index = 0; index < MINIMUM(container->parts.count, 32); index++)
    buffer_format(&names, " %s", part_name(container->parts.items[index].name).text);
  buffer_text(&names, container->parts.count ? "" : " none");
  return context_fail(context, DXK_INVALID, "the container has no %s part; it has%.*s", part_name(name).text,
                      SHOW(buffer_as_string(&names)));
}

dxk_result dxk_list_parts(dxk_bytes container, const dxk_part_options *options, const dxk_part **parts,
                          size_t *count) {
  Context context;
  Container read = CONTAINER_EMPTY;
  bool fine = api_begin(&context, options ? options->allocator : nullptr, container);
  if (!parts || !count) {
    context_fail(&context, DXK_MISUSE, "there is nowhere to store the parts");
    return api_finish(&context, nullptr);
  }
  fine = fine && container_read(&context, container, &read, nullptr);
  dxk_part *list = fine ? ARENA_NEW(&context.kept, dxk_part, read.parts.count) : nullptr;
  *parts = list;
  *count = list ? read.parts.count : 0;
  for (size_t index = 0; index < *count; index++) {
    const Part *part = &read.parts.items[index];
    list[index] = (dxk_part){.offset = part->offset, .data = part->data};
    store_u32((uint8_t *)list[index].name, part->name);
  }
  return api_finish(&context, nullptr);
}

static bool extract(Context *context, Bytes bytes, const char *text, bool bitcode, Buffer *output) {
  Container container;
  uint32_t name;
  if (!read_name(context, text, &name) || !container_read(context, bytes, &container, nullptr))
    return false;
  const Part *part = container_find(&container, name);
  if (!part)
    return report_absence(context, &container, name);
  Program program = {.bitcode = part->data};
  if (bitcode && !program_decode(context, part, &program, nullptr))
    return false;
  buffer_append(output, program.bitcode.data, program.bitcode.size);
  return true;
}

dxk_result dxk_extract_part(dxk_bytes container, const char *name, const dxk_part_options *options) {
  Context context;
  Buffer output = {.context = &context};
  if (api_begin(&context, options ? options->allocator : nullptr, container))
    extract(&context, container, name, options && options->bitcode, &output);
  return api_finish(&context, &output);
}

typedef struct Editor {
  Context *context;
  Container container;
  bool changed, needs_validation;
} Editor;

// Parts that are added without validation must still have their form, and leave later parts aligned.
static bool has_its_form(Editor *editor, const Part *part) {
  Program program;
  DebugName name;
  Problem problem;
  if (part->name == PART_PRIV)
    return true;
  if (part->data.size % 4)
    return false;
  if (part->name == PART_ILDN)
    return debug_name_decode(editor->context, part->data, &name, &problem);
  return part->name == PART_RDEF || container_is_legacy(&editor->container) ||
         program_decode(editor->context, part, &program, &problem);
}

static bool apply(Editor *editor, const dxk_part_edit *edit, bool no_validate) {
  Context *context = editor->context;
  Part part = {.data = edit->data};
  if (!read_name(context, edit->name, &part.name))
    return false;
  Freedom freedom = kind_of(edit->name)->freedom;
  editor->changed = true;
  if (edit->remove) {
    editor->needs_validation |= freedom == BOUND;
    return container_remove(&editor->container, part.name) ||
           report_absence(context, &editor->container, part.name);
  }
  if (!part.data.data && part.data.size)
    return context_fail(context, DXK_MISUSE, "the new %s part has a size but no data", edit->name);
  bool is_free = freedom == FREE || (freedom == FREE_IN_LEGACY && container_is_legacy(&editor->container));
  if (is_free && !has_its_form(editor, &part)) {
    if (!no_validate)
      return context_fail(context, DXK_MALFORMED, "the %lu bytes given are not a whole %s part (%s)",
                          (unsigned long)part.data.size, edit->name, dxk_part_description(edit->name));
    is_free = false;
  }
  editor->needs_validation |= !is_free;
  return container_set(context, &editor->container, part.name, part.data);
}

// The program is untouched, so the validation that its digest stands for still holds.
static void carry_digest_over(Context *context, Bytes original, Buffer *output) {
  DigestState state = digest_state(original);
  uint8_t *digest = output->data + CONTAINER_DIGEST_OFFSET;
  if (state == DIGEST_MATCHES)
    digest_compute(buffer_as_bytes(output), digest);
  else if (state == DIGEST_MISMATCH)
    context_report(context, DXK_WARNING, nullptr, (Place){},
                   "the container's digest was wrong, so the result is unsigned");
  else
    memcpy(digest, original.data + CONTAINER_DIGEST_OFFSET, MD5_SIZE);
}

static void edit(Context *context, Bytes bytes, const dxk_edit_options *options, Buffer *output) {
  Editor editor = {.context = context};
  if (options->edit_count && !options->edits)
    context_fail(context, DXK_MISUSE, "the edits have a count but no data");
  if (!context_ok(context) || !container_read(context, bytes, &editor.container, nullptr))
    return;
  for (size_t index = 0; index < COUNT_OF(KINDS); index++)
    if (KINDS[index].stripped_by & options->strip)
      editor.changed |= container_remove(&editor.container, load_u32((const uint8_t *)KINDS[index].name)) > 0;
  for (size_t index = 0; options->edits && index < options->edit_count; index++)
    if (!apply(&editor, &options->edits[index], options->no_validate))
      return;
  if (!editor.changed) {
    buffer_append(output, bytes.data, bytes.size);
    return;
  }
  if (!container_write(&editor.container, output))
    return;
  if (!editor.needs_validation)
    carry_digest_over(context, editor.container.bytes, output);
  else if (!options->no_validate)
    validate_and_sign(context, output->data, output->size, (ValidateOptions){.errors_only = true});
  // What follows the container in its file is not ours to drop.
  buffer_append(output, bytes.data + editor.container.bytes.size, bytes.size - editor.container.bytes.size);
}

dxk_result dxk_edit(dxk_bytes container, const dxk_edit_options *options) {
  dxk_edit_options chosen = options ? *options : (dxk_edit_options){};
  Context context;
  Buffer output = {.context = &context};
  if (api_begin(&context, chosen.allocator, container))
    edit(&context, container, &chosen, &output);
  return api_finish(&context, &output);
}
