#include "dxilkit/rebind.h"

#include "api/result.h"
#include "bitcode/bitcode.h"
#include "container/small_parts.h"
#include "ir/verify.h"
#include "model/rebind.h"
#include "package/package.h"
#include "validate/validate.h"

// The program, and the copies of it that keep debug information and reflection.
enum { PROGRAM, DEBUG_PROGRAM, REFLECTION, MODULE_COUNT };
static const uint32_t module_parts[MODULE_COUNT] = {PART_DXIL, PART_ILDB, PART_STAT};

typedef struct Shader {
  Context *context;
  Container container;
  Program programs[MODULE_COUNT];
  Model models[MODULE_COUNT]; // without a module where the part is missing
} Shader;

typedef struct Registers {
  uint32_t resource_class; // RESOURCE_CLASS_COUNT if no register is given
  uint32_t number, space;
  bool has_space;
} Registers;

static bool take_number(String *text, uint32_t *number) {
  uint64_t value = 0;
  size_t digits = 0;
  for (; digits < text->size && text->data[digits] >= '0' && text->data[digits] <= '9' && value < UINT32_MAX;
       digits++)
    value = value * 10 + (uint64_t)(text->data[digits] - '0');
  *number = (uint32_t)value;
  *text = string_skip(*text, digits);
  return digits && value < UINT32_MAX;
}

static bool take_word(String *text, String word) {
  while (string_starts_with(*text, STRING(" ")))
    *text = string_skip(*text, 1);
  bool found = string_equal_ignoring_case((String){text->data, MINIMUM(text->size, word.size)}, word);
  *text = string_skip(*text, found ? word.size : 0);
  return found;
}

// Reads "t3", "space1" or "t3,space1".
static bool parse_registers(String text, Registers *registers) {
  *registers = (Registers){.resource_class = RESOURCE_CLASS_COUNT};
  if (!(registers->has_space = take_word(&text, STRING("space")))) {
    for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT && text.size; resource_class++)
      if (ascii_lower(text.data[0]) == resource_register_letter(resource_class))
        registers->resource_class = resource_class;
    text = string_skip(text, 1);
    if (registers->resource_class == RESOURCE_CLASS_COUNT || !take_number(&text, &registers->number))
      return false;
    if (!text.size)
      return true;
    registers->has_space = take_word(&text, STRING(",")) && take_word(&text, STRING("space"));
  }
  return registers->has_space && take_number(&text, &registers->space) && !text.size;
}

static bool same_bindings(const Model *one, const Model *other) {
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++) {
    const ModelResources *left = &one->resources[resource_class];
    const ModelResources *right = &other->resources[resource_class];
    if (left->count != right->count)
      return false;
    for (uint32_t index = 0; index < left->count; index++)
      if (left->items[index].space != right->items[index].space ||
          left->items[index].lower_bound != right->items[index].lower_bound)
        return false;
  }
  return true;
}

static bool read_module(Shader *shader, unsigned which) {
  Context *context = shader->context;
  const Part *part = container_find(&shader->container, module_parts[which]);
  PartName name = part_name(module_parts[which]);
  Model *model = &shader->models[which];
  if (!part && which == PROGRAM)
    return context_fail(context, DXK_UNSUPPORTED, "the container holds %s",
                        container_is_legacy(&shader->container) ? "DXBC code, not DXIL" : "no DXIL program");
  if (!part)
    return true;
  if (!program_decode(context, part, &shader->programs[which], nullptr))
    return false;
  IrModule *module = bitcode_read(context, shader->programs[which].bitcode, name.text, 0);
  if (!module || (which != REFLECTION && !ir_verify_or_fail(module)) || !model_read(model, module))
    return false;
  if (model->passed_over.size)
    return context_fail(context, DXK_UNSUPPORTED, "%s has metadata that would be lost: %s", name.text,
                        model->passed_over.data);
  return same_bindings(model, &shader->models[PROGRAM]) ||
         context_fail(context, DXK_INVALID,
                      "the resources in %s are not the program's; strip that part first", name.text);
}

// A compiler leaves the names to the other modules.
static String name_of(const Shader *shader, uint32_t resource_class, uint32_t position) {
  for (unsigned which = PROGRAM; which < MODULE_COUNT; which++)
    if (shader->models[which].module &&
        shader->models[which].resources[resource_class].items[position].name.size)
      return shader->models[which].resources[resource_class].items[position].name;
  return STRING("");
}

static bool refuse_unknown(const Shader *shader, String wanted) {
  enum { MOST_LISTED = 16 };
  Buffer list = {.context = shader->context};
  uint32_t count = 0;
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++) {
    const ModelResources *resources = &shader->models[PROGRAM].resources[resource_class];
    for (uint32_t index = 0; index < resources->count && count++ < MOST_LISTED; index++) {
      String name = name_of(shader, resource_class, index);
      buffer_format(&list, "%s%.*s%s", list.size ? "; " : "", SHOW(name), name.size ? " at " : "");
      if (resources->items[index].lower_bound == REGISTER_UNBOUND)
        buffer_text(&list, "no register");
      else
        buffer_format(&list, "%c%u,space%u", resource_register_letter(resource_class),
                      resources->items[index].lower_bound, resources->items[index].space);
    }
  }
  buffer_text(&list, count > MOST_LISTED ? "; and more" : count ? "" : "none");
  return context_fail(shader->context, DXK_INVALID, "there is no resource '%.*s'; the shader has %s",
                      SHOW(wanted), arena_string(&shader->context->arena, buffer_as_string(&list)).data);
}

// A resource whose name looks like a register comes before the one at that register.
static bool find_resource(const Shader *shader, String wanted, Rebinding *move) {
  Registers at;
  bool is_register = parse_registers(wanted, &at);
  uint32_t found[2] = {}; // by name, and by register
  Rebinding places[2] = {};
  for (uint32_t resource_class = 0; resource_class < RESOURCE_CLASS_COUNT; resource_class++) {
    const ModelResources *resources = &shader->models[PROGRAM].resources[resource_class];
    for (uint32_t index = 0; index < resources->count; index++) {
      const ModelResource *resource = &resources->items[index];
      bool named = wanted.size && string_equal(name_of(shader, resource_class, index), wanted);
      if (!named && !(is_register && at.resource_class == resource_class &&
                      at.number == resource->lower_bound && at.space == resource->space))
        continue;
      found[!named]++;
      places[!named] = (Rebinding){resource_class, index, resource->space, resource->lower_bound};
    }
  }
  unsigned way = !found[0];
  *move = places[way];
  if (found[way] > 1)
    return context_fail(shader->context, DXK_INVALID, "'%.*s' fits %u resources; give a %s instead",
                        SHOW(wanted), found[way], way ? "name" : "register");
  return found[way] || refuse_unknown(shader, wanted);
}

static bool resolve_move(const Shader *shader, const dxk_move *asked, Rebinding *move) {
  String from = string_from(asked->from);
  String to = string_from(asked->to);
  Registers target;
  if (!parse_registers(to, &target))
    return context_fail(shader->context, DXK_MISUSE, "'%.*s' is not a place like t5, space2 or t5,space2",
                        SHOW(to));
  if (!find_resource(shader, from, move))
    return false;
  if (target.resource_class != RESOURCE_CLASS_COUNT && target.resource_class != move->resource_class)
    return context_fail(shader->context, DXK_INVALID, "'%.*s' needs a %c register, not '%.*s'", SHOW(from),
                        resource_register_letter(move->resource_class), SHOW(to));
  if (target.resource_class != RESOURCE_CLASS_COUNT)
    move->lower_bound = target.number;
  // A library's resource may have no space yet.
  if (target.has_space || move->space == REGISTER_UNBOUND)
    move->space = target.space;
  uint32_t size = shader->models[PROGRAM].resources[move->resource_class].items[move->position].range_size;
  return size == RANGE_UNBOUNDED || move->lower_bound == REGISTER_UNBOUND ||
         (uint64_t)move->lower_bound + size <= UINT32_MAX ||
         context_fail(shader->context, DXK_INVALID, "at '%.*s', '%.*s' would run past the last register",
                      SHOW(to), SHOW(from));
}

static const Rebinding *resolve_moves(const Shader *shader, const dxk_rebind_options *options) {
  Context *context = shader->context;
  Rebinding *moves = NEW(context, Rebinding, options->move_count);
  NumberMap moved = {};
  for (size_t index = 0;
       moves && index < options->move_count && resolve_move(shader, &options->moves[index], &moves[index]);
       index++) {
    uint64_t key = key_of_pair(moves[index].resource_class, moves[index].position);
    if (number_map_get(&moved, key))
      context_fail(context, DXK_MISUSE, "'%.*s' is moved twice",
                   SHOW(string_from(options->moves[index].from)));
    number_map_set(context, &moved, key, 1);
  }
  return context_ok(context) ? moves : nullptr;
}

static void replace(Shader *shader, uint32_t name, const Buffer *content) {
  if (context_ok(shader->context))
    container_set(shader->context, &shader->container, name, buffer_as_bytes(content));
}

static void write_module(Shader *shader, unsigned which) {
  Buffer bitcode = {.context = shader->context};
  Buffer part = {.context = shader->context};
  if (!bitcode_write(shader->models[which].module, &bitcode))
    return;
  shader->programs[which].bitcode = buffer_as_bytes(&bitcode);
  program_encode(&shader->programs[which], &part);
  replace(shader, module_parts[which], &part);
}

static void derive_bindings(Shader *shader) {
  Model *model = &shader->models[PROGRAM];
  const Part *rdat = container_find(&shader->container, PART_RDAT);
  Buffer part = {.context = shader->context};
  ModelAnalysis analysis;
  if (!model_analyse(model, &analysis))
    return;
  if (!model_is_library(model))
    package_psv(model, &part);
  else if (!rdat || model->subobjects.count || package_read_subobjects(model, rdat->data, nullptr))
    package_rdat(model, &analysis, &part);
  replace(shader, model_is_library(model) ? PART_RDAT : PART_PSV0, &part);
}

static void derive_hash(Shader *shader) {
  const Part *original = container_find(&shader->container, PART_HASH);
  ShaderHash hash;
  if (!original || !shader_hash_decode(shader->context, original->data, &hash, nullptr))
    return;
  if (!shader->models[DEBUG_PROGRAM].module)
    hash.flags &= ~(uint32_t)SHADER_HASH_INCLUDES_SOURCE;
  md5_of(shader->programs[hash.flags & SHADER_HASH_INCLUDES_SOURCE ? DEBUG_PROGRAM : PROGRAM].bitcode,
         hash.digest);
  Buffer part = {.context = shader->context};
  shader_hash_encode(&hash, &part);
  replace(shader, PART_HASH, &part);
}

static void rebind(Context *context, Bytes bytes, const dxk_rebind_options *options, Buffer *output) {
  Shader shader = {.context = context};
  if (!options->move_count || !options->moves) {
    context_fail(context, DXK_MISUSE, "there is nothing to move");
    return;
  }
  bool read = container_read(context, bytes, &shader.container, nullptr);
  for (unsigned which = PROGRAM; read && which < MODULE_COUNT; which++)
    read = read_module(&shader, which);
  const Rebinding *moves = read ? resolve_moves(&shader, options) : nullptr;
  if (!moves)
    return;
  for (unsigned which = PROGRAM; which < MODULE_COUNT; which++)
    if (shader.models[which].module && model_rebind(&shader.models[which], moves, options->move_count))
      write_module(&shader, which);
  derive_bindings(&shader);
  derive_hash(&shader);
  if (!context_ok(context) || !container_write(&shader.container, output))
    return;
  if (!options->no_validate)
    validate_and_sign(context, output->data, output->size, (ValidateOptions){.errors_only = true});
  // What follows the container in its file is not ours to drop.
  buffer_append(output, bytes.data + shader.container.bytes.size, bytes.size - shader.container.bytes.size);
}

dxk_result dxk_rebind(dxk_bytes container, const dxk_rebind_options *options) {
  static const dxk_rebind_options defaults = {};
  options = options ? options : &defaults;
  Context context;
  Buffer output = {.context = &context};
  if (api_begin(&context, options->allocator, container))
    rebind(&context, container, options, &output);
  return api_finish(&context, &output);
}
