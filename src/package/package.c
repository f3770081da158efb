// Chooses a container's parts and puts them together.
#include "bitcode/bitcode.h"
#include "container/small_parts.h"
#include "package/parts.h"

typedef struct Packager {
  Model *model;
  Context *context;
  const PackageOptions *options;
  Container like;  // without parts if there is none
  Container parts; // those derived so far, in DXC's order
  Bytes bitcode, debug_bitcode;
} Packager;

// Whether the container gets a part that DXC leaves to an option.
static bool wants(const Packager *packager, uint32_t name, bool option) {
  return packager->options->like.size ? container_find(&packager->like, name) != nullptr : option;
}

static void add(Packager *packager, uint32_t name, Bytes content) {
  container_set(packager->context, &packager->parts, name, content);
}

static void add_program(Packager *packager, uint32_t name, Bytes bitcode) {
  const Model *model = packager->model;
  Version dxil = shader_model_dxil_version(model->shader_model);
  Program program = {.kind = model->stage,
                     .major = version_major(model->shader_model),
                     .minor = version_minor(model->shader_model),
                     .dxil_major = version_major(dxil),
                     .dxil_minor = version_minor(dxil),
                     .bitcode = bitcode};
  Buffer part = {.context = packager->context};
  program_encode(&program, &part);
  add(packager, name, buffer_as_bytes(&part));
}

static Bytes write_bitcode(const Packager *packager) {
  Buffer bitcode = {.context = packager->context};
  if (context_ok(packager->context))
    bitcode_write(packager->model->module, &bitcode);
  return buffer_as_bytes(&bitcode);
}

static void add_library_parts(Packager *packager) {
  Model *model = packager->model;
  const Part *original = container_find(&packager->like, PART_RDAT);
  if (original && !model->subobjects.count)
    package_read_subobjects(model, original->data, nullptr);
  ModelAnalysis analysis;
  Buffer rdat = {.context = packager->context};
  if (model_analyse(model, &analysis) && package_rdat(model, &analysis, &rdat))
    add(packager, PART_RDAT, buffer_as_bytes(&rdat));
}

static void add_shader_parts(Packager *packager) {
  static const uint32_t names[SIGNATURE_KIND_COUNT] = {PART_ISG1, PART_OSG1, PART_PSG1};
  const Model *model = packager->model;
  for (SignatureKind kind = SIGNATURE_INPUT; kind < SIGNATURE_KIND_COUNT; kind++) {
    Buffer part = {.context = packager->context};
    bool needed = kind != SIGNATURE_PATCH || model_entry(model)->signatures[kind].count ||
                  (signature_point(model->stage, kind) != POINT_INVALID && wants(packager, PART_PSG1, false));
    if (needed && package_signature(model, kind, &part))
      add(packager, names[kind], buffer_as_bytes(&part));
  }
  Buffer psv = {.context = packager->context};
  if (package_psv(model, &psv))
    add(packager, PART_PSV0, buffer_as_bytes(&psv));
}

// Moves the subobjects and the root signature from the module to their parts.
static void add_moved_parts(Packager *packager) {
  Model *model = packager->model;
  if (model_is_library(model)) {
    add_library_parts(packager);
    model->subobjects.count = 0;
    ir_remove_named_metadata(model->module, STRING("dx.subobjects"));
    return;
  }
  Bytes root_signature =
      model->root_signature.size ? model->root_signature : packager->options->root_signature;
  if (root_signature.size)
    add(packager, PART_RTS0, root_signature);
  model->root_signature = (Bytes){};
  ir_remove_named_metadata(model->module, STRING("dx.rootSignature"));
}

static void add_programs(Packager *packager) {
  const PackageOptions *options = packager->options;
  IrModule *module = packager->model->module;
  bool debug = package_has_debug_info(module);
  if (debug && wants(packager, PART_ILDB, options->debug)) {
    packager->debug_bitcode = write_bitcode(packager);
    add_program(packager, PART_ILDB, packager->debug_bitcode);
  }
  if (debug)
    package_strip_debug_info(module);
  // A module with debug information has the names that its original's DXIL part was rid of. Stripping writes
  // the metadata anew, which would hide a fault in it.
  bool strip =
      options->strip_reflection || (debug && options->like.size && wants(packager, PART_STAT, false));
  if (strip && !packager->model->passed_over.size)
    package_strip_reflection(packager->model);
  packager->bitcode = write_bitcode(packager);
  add_program(packager, PART_DXIL, packager->bitcode);
}

static String hash_file_name(Context *context, const ShaderHash *hash) {
  Buffer name = {.context = context};
  for (size_t index = 0; index < MD5_SIZE; index++)
    buffer_format(&name, "%02x", hash->digest[index]);
  buffer_text(&name, ".pdb");
  return buffer_as_string(&name);
}

static void add_hash_and_debug_name(Packager *packager) {
  Context *context = packager->context;
  const Part *original_hash = container_find(&packager->like, PART_HASH);
  const Part *original_name = container_find(&packager->like, PART_ILDN);
  ShaderHash original = {.flags = SHADER_HASH_INCLUDES_SOURCE};
  if (original_hash)
    shader_hash_decode(context, original_hash->data, &original, nullptr);
  bool includes_source = packager->debug_bitcode.size && original.flags & SHADER_HASH_INCLUDES_SOURCE;
  ShaderHash hash = {.flags = includes_source ? SHADER_HASH_INCLUDES_SOURCE : 0};
  md5_of(includes_source ? packager->debug_bitcode : packager->bitcode, hash.digest);
  if (wants(packager, PART_HASH, model_validator_from(packager->model, 5))) {
    Buffer part = {.context = context};
    shader_hash_encode(&hash, &part);
    add(packager, PART_HASH, buffer_as_bytes(&part));
  }
  if (!wants(packager, PART_ILDN, packager->debug_bitcode.size && model_validator_from(packager->model, 1)))
    return;
  // A name that the user chose stays; one that came from the hash follows the hash.
  DebugName name = {};
  if (original_name)
    debug_name_decode(context, original_name->data, &name, nullptr);
  if (!original_name || string_equal(name.name, hash_file_name(context, &original)))
    name.name = hash_file_name(context, &hash);
  Buffer part = {.context = context};
  debug_name_encode(&name, &part);
  add(packager, PART_ILDN, buffer_as_bytes(&part));
}

static void add_reflection(Packager *packager) {
  const Part *original = container_find(&packager->like, PART_STAT);
  Program program;
  if (original && program_decode(packager->context, original, &program, nullptr))
    package_import_reflection(packager->model, program.bitcode);
  Buffer bitcode = {.context = packager->context};
  if (context_ok(packager->context) && package_reflection(packager->model, &bitcode))
    add_program(packager, PART_STAT, buffer_as_bytes(&bitcode));
}

static bool is_derived(uint32_t name) {
  static const uint32_t derived[] = {PART_SFI0, PART_ISG1, PART_OSG1, PART_PSG1, PART_PSV0, PART_RDAT,
                                     PART_ILDB, PART_ILDN, PART_STAT, PART_HASH, PART_DXIL};
  for (size_t index = 0; index < COUNT_OF(derived); index++)
    if (derived[index] == name)
      return true;
  return false;
}

// The original's parts in its order, each replaced by the derived one; then what it lacked.
static Container merge_with_original(const Packager *packager) {
  Context *context = packager->context;
  Container merged = CONTAINER_EMPTY;
  for (uint32_t index = 0; index < packager->like.parts.count; index++) {
    const Part *original = &packager->like.parts.items[index];
    const Part *derived = container_find(&packager->parts, original->name);
    if (derived || !is_derived(original->name))
      container_add(context, &merged, original->name, derived ? derived->data : original->data);
    else
      context_report(context, DXK_WARNING, nullptr, (Place){},
                     "the original's %s part is left out, as the module has %s",
                     part_name(original->name).text,
                     original->name == PART_ILDB ? "no debug information" : "no use for one");
  }
  for (uint32_t index = 0; index < packager->parts.parts.count; index++) {
    const Part *derived = &packager->parts.parts.items[index];
    if (!container_find(&merged, derived->name))
      container_set(context, &merged, derived->name, derived->data);
  }
  return merged;
}

static bool read_original(Context *context, Bytes bytes, Container *original) {
  Problem problem = {};
  if (!container_read(context, bytes, original, &problem))
    return context_fail(context, DXK_MALFORMED, "the original is no readable container: %.*s",
                        SHOW(problem.text));
  if (!container_find(original, PART_DXIL) && !container_find(original, PART_ILDB))
    return context_fail(context, DXK_UNSUPPORTED, "the original holds %s",
                        container_is_legacy(original) ? "DXBC code, not DXIL" : "no DXIL program");
  return true;
}

bool package_module(Model *model, const PackageOptions *options, Buffer *out) {
  Context *context = out->context;
  Packager packager = {.model = model,
                       .context = context,
                       .options = options,
                       .like = CONTAINER_EMPTY,
                       .parts = CONTAINER_EMPTY};
  if (!context_ok(context) || (options->like.size && !read_original(context, options->like, &packager.like)))
    return false;
  uint8_t features[8];
  store_u64(features, shader_features(model->flags));
  add(&packager, PART_SFI0, (Bytes){features, sizeof features});
  add_moved_parts(&packager);
  add_programs(&packager);
  if (!model_is_library(model) && context_ok(context))
    add_shader_parts(&packager);
  add_hash_and_debug_name(&packager);
  if (wants(&packager, PART_STAT, options->reflection) && context_ok(context))
    add_reflection(&packager);
  Container container = options->like.size ? merge_with_original(&packager) : packager.parts;
  return context_ok(context) && container_write(&container, out);
}
