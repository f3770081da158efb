// Reads the module-wide metadata: versions, subobjects, the root signature and the ViewID state.
#include "model/reader.h"

static Version read_version(ModelReader *reader, String name, bool required) {
  static const TupleShape shape = {"a version", "major, minor", 2, 2};
  Tuple named = tuple_named(reader, name, 1, 1, required);
  if (!named.count)
    return VERSION(1, 0);
  Tuple version = tuple_open(&named, 0, &shape);
  uint32_t major = tuple_u32(&version, 0);
  return VERSION(major, tuple_u32(&version, 1));
}

static Profile read_profile(ModelReader *reader) {
  static const TupleShape shape = {"the shader model", "stage, major, minor", 3, 3};
  Tuple named = tuple_named(reader, STRING("dx.shaderModel"), 1, 1, true);
  Tuple node = tuple_open(&named, 0, &shape);
  String prefix = tuple_string(&node, 0);
  uint32_t major = tuple_u32(&node, 1);
  Profile profile = {stage_from_prefix(prefix), VERSION(major, tuple_u32(&node, 2))};
  if (profile.shader_model == SHADER_MODEL_PREVIEW && profile.stage != STAGE_INVALID)
    reader->failed = !profile_require(reader->context, profile);
  else if (!profile_exists(profile))
    reader_fault(reader, "there is no shader model %.*s_%u_%u", SHOW(prefix),
                 SHOW_VERSION(profile.shader_model));
  return profile;
}

static void read_intermediate_options(ModelReader *reader) {
  static const TupleShape shape = {"an intermediate option", "tag, flags", 2, 2};
  Tuple named = tuple_named(reader, STRING("dx.intermediateOptions"), 0, ANY_COUNT, false);
  for (uint32_t index = 0; index < named.count; index++) {
    Tuple option = tuple_open(&named, index, &shape);
    if (tuple_u32(&option, 0) != 0)
      tuple_mismatch(&option, 0, "0");
    reader->model->intermediate_options = tuple_u32(&option, 1);
  }
}

static void read_association(const Tuple *node, ModelSubobject *subobject) {
  static const TupleShape shape = {"an association's exports", "name", 0, ANY_COUNT};
  subobject->associated = tuple_string(node, 2);
  Tuple list = tuple_open(node, 3, &shape);
  String *exports = tuple_array(&list, sizeof *exports);
  for (uint32_t index = 0; index < list.count; index++)
    exports[index] = tuple_string(&list, index);
  subobject->exports = exports;
  subobject->export_count = list.count;
}

static uint32_t read_subobject_flags(const Tuple *node, uint32_t index, uint32_t known) {
  uint32_t flags = tuple_u32(node, index);
  if (flags & ~known)
    reader_fault(node->reader, "the subobject's flags 0x%x must lie within 0x%x", flags, known);
  return flags;
}

static ModelSubobject read_subobject(const Tuple *node) {
  ModelSubobject subobject = {.name = tuple_string(node, 0)};
  switch (subobject.kind = tuple_u32(node, 1)) {
  case SUBOBJECT_STATE_OBJECT_CONFIG:
    subobject.flags = read_subobject_flags(node, 2, STATE_OBJECT_FLAGS);
    break;
  case SUBOBJECT_GLOBAL_ROOT_SIGNATURE:
  case SUBOBJECT_LOCAL_ROOT_SIGNATURE:
    subobject.root_signature = tuple_root_signature(node, 2);
    subobject.root_signature_text = tuple_string(node, 3);
    if (subobject.root_signature.size % 4)
      reader_fault(node->reader, "the root signature's size must be a multiple of 4");
    break;
  case SUBOBJECT_ASSOCIATION: read_association(node, &subobject); break;
  case SUBOBJECT_SHADER_CONFIG:
    subobject.max_payload_size = tuple_u32(node, 2);
    subobject.max_attribute_size = tuple_u32(node, 3);
    break;
  case SUBOBJECT_PIPELINE_CONFIG: subobject.max_recursion_depth = tuple_u32(node, 2); break;
  case SUBOBJECT_PIPELINE_CONFIG_1:
    subobject.max_recursion_depth = tuple_u32(node, 2);
    subobject.flags = read_subobject_flags(node, 3, RAYTRACING_PIPELINE_FLAGS);
    break;
  case SUBOBJECT_HIT_GROUP:
    subobject.hit_group_type = tuple_u32(node, 2);
    subobject.intersection = tuple_string(node, 3);
    subobject.any_hit = tuple_string(node, 4);
    subobject.closest_hit = tuple_string(node, 5);
    break;
  default: reader_fault(node->reader, "there is no subobject kind %u", subobject.kind);
  }
  return subobject;
}

static void read_subobjects(ModelReader *reader) {
  static const TupleShape shape = {"a subobject", "name, kind, field", 2, ANY_COUNT};
  Tuple named = tuple_named(reader, STRING("dx.subobjects"), 0, ANY_COUNT, false);
  StringMap names = {};
  reader->item = "subobject";
  for (reader->position = 0; reader->position < named.count && !reader->failed; reader->position++) {
    Tuple node = tuple_open(&named, reader->position, &shape);
    ModelSubobject subobject = read_subobject(&node);
    if (!subobject.name.size || string_map_get(&names, subobject.name))
      reader_fault(reader, "the subobject's name \"%.*s\" is empty or taken", SHOW(subobject.name));
    string_map_set(reader->context, &names, subobject.name, 1);
    VECTOR_PUSH(reader->context, &reader->model->subobjects, subobject);
  }
  string_map_free(reader->context, &names);
}

static void read_view_id_state(ModelReader *reader) {
  static const TupleShape shape = {"the ViewID state", "words", 1, 1};
  Tuple named = tuple_named(reader, STRING("dx.viewIdState"), 1, 1, false);
  if (!named.count)
    return;
  Tuple node = tuple_open(&named, 0, &shape);
  if (ir_constant(reader->module, tuple_constant(&node, 0))->kind != IR_CONSTANT_NULL)
    reader->model->view_id_state = tuple_data(&node, IR_I32, &reader->model->view_id_state_count);
}

static bool read_model(Model *model, IrModule *module, bool lenient) {
  ModelReader reader = {.model = model, .module = module, .context = module->context};
  Version validator = read_version(&reader, STRING("dx.valver"), false);
  model_begin(model, module, read_profile(&reader), validator);
  reader.lenient = lenient;
  model->dxil_version = read_version(&reader, STRING("dx.version"), true);
  read_intermediate_options(&reader);
  model_read_entries(&reader);
  if (model_is_library(model))
    read_subobjects(&reader);
  Tuple root_signature = tuple_named(&reader, STRING("dx.rootSignature"), 1, 1, false);
  if (root_signature.count)
    model->root_signature = tuple_root_signature(&root_signature, 0);
  read_view_id_state(&reader);
  if (!reader.failed)
    model_read_annotations(&reader);
  return context_ok(reader.context);
}

bool model_read(Model *model, IrModule *module) {
  return read_model(model, module, false);
}

bool model_read_leniently(Model *model, IrModule *module) {
  return read_model(model, module, true);
}
