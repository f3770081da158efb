// The order of validation's phases, the verdict and the digest.
#include "validate/validate.h"

#include "bitcode/bitcode.h"
#include "ir/verify.h"
#include "validate/code.h"
#include "validate/families.h"

// The one place that grants "valid". `finished` says that the last phase was reached and came to its end.
static bool verdict(const Validator *validator, bool finished) {
  Context *context = validator->context;
  if (!finished && !context->error_count)
    context_fail(context, DXK_MALFORMED, "validation stopped before its end");
  return finished && context_ok(context) && !context->error_count;
}

// If the context has failed as malformed, names the rule in its message. Returns false.
COLD static bool blame_failure_on(Validator *validator, Rule rule) {
  Context *context = validator->context;
  if (context->status == DXK_MALFORMED && context->message_count && !context->dropped_messages &&
      !*context->messages[context->message_count - 1].rule)
    context->messages[context->message_count - 1].rule = rule_name(rule);
  return false;
}

static bool check_well_formed(Validator *validator) {
  IrFault fault = {};
  if (ir_verify(validator->module, &fault))
    return true;
  if (fault.text)
    finding_at(validator, RULE_BITCODE_VALID, fault.function, fault.instruction, "%s", fault.text);
  return false;
}

// DXC passes over a library's records that name no function.
static bool check_entry_functions(Validator *validator) {
  Model *model = validator->model;
  uint32_t kept = 0;
  if (!model_is_library(model) && !model_entry(model)->function) {
    finding(validator, RULE_META_ENTRY_FUNCTION, "entry point \"%.*s\" in dx.entryPoints has no function",
            SHOW(model_entry(model)->name));
    return false;
  }
  for (uint32_t index = 0; index < model->entries.count; index++)
    if (model->entries.items[index].function && kept++ != index)
      model->entries.items[kept - 1] = model->entries.items[index];
  model->entries.count = kept;
  return true;
}

// False if the module is too broken for the rules to be applied to it.
static bool check_module(Validator *validator) {
  Model *model = validator->model = NEW(validator->context, Model, 1);
  validator->excerpts.module = validator->module;
  if (!model || !check_well_formed(validator))
    return false;
  if (!model_read(model, validator->module))
    return blame_failure_on(validator, RULE_META_WELL_FORMED);
  if (!profile_require(validator->context, (Profile){model->stage, model->shader_model}) ||
      !check_entry_functions(validator) || !model_analyse(model, &validator->analysis))
    return false;
  validate_metadata(validator);
  validate_resources(validator);
  for (uint32_t index = 0; index < model->entries.count; index++) {
    const ModelEntry *entry = &model->entries.items[index];
    // Of several records for one function, only the last counts.
    if (validator->analysis.functions[entry->function->symbol.index].entry == entry) {
      validate_entry(validator, entry);
      validate_signatures(validator, entry);
    }
  }
  validate_code(validator);
  validate_flags(validator);
  return context_ok(validator->context);
}

static bool read_modules(Validator *validator, Bytes bitcode, const char *part, Bytes debug,
                         const char *debug_part) {
  validator->module = bitcode_read(validator->context, bitcode, part, BITCODE_VALIDATING);
  if (validator->module && debug.size)
    validator->debug =
        bitcode_read(validator->context, debug, debug_part, BITCODE_VALIDATING | BITCODE_SKIP_LOCAL_NAMES);
  return context_ok(validator->context) || blame_failure_on(validator, RULE_BITCODE_VALID);
}

static bool check_program(Validator *validator, const Container *container) {
  Context *context = validator->context;
  const Part *part = container_find(container, PART_DXIL), *debug_part = container_find(container, PART_ILDB);
  Program program, debug = {.bitcode = validator->options.debug_bitcode};
  if (container_is_legacy(container))
    return context_fail(context, DXK_UNSUPPORTED, "the container holds shader model 4 or 5 code, not DXIL");
  if (!part) {
    finding(validator, RULE_CONTAINER_PART_MISSING, "the container has no DXIL part");
    return false;
  }
  if (!program_decode(context, part, &program, nullptr) ||
      (debug_part && !program_decode(context, debug_part, &debug, nullptr)))
    return blame_failure_on(validator, RULE_CONTAINER_CONTENT_INVALID);
  // A preview model's bitcode and metadata may hold what no reader of ours knows.
  if (VERSION(program.major, program.minor) == SHADER_MODEL_PREVIEW)
    return profile_require(context,
                           (Profile){(Stage)MINIMUM(program.kind, STAGE_INVALID), SHADER_MODEL_PREVIEW});
  if (!read_modules(validator, program.bitcode, "DXIL", debug.bitcode,
                    debug_part ? "ILDB" : "debug module") ||
      !check_module(validator))
    return false;
  validate_parts(validator, container);
  validate_view_id(validator);
  return true;
}

static bool check_root_signature_only(Validator *validator, const Container *container) {
  const Part *signature = container_find(container, PART_RTS0), *psv = container_find(container, PART_PSV0);
  const Part *code = container_find(container, PART_DXIL);
  Program program = {};
  Psv bindings;
  Problem problem = {};
  bool has_program = code && program_decode(validator->context, code, &program, &problem);
  if (!signature || (has_program && !psv))
    finding(validator, RULE_CONTAINER_PART_MISSING, "the container has no %s part",
            signature ? "PSV0" : "RTS0");
  else if (has_program && !psv_decode(validator->context, psv->data, program.kind, &bindings, &problem))
    report_problem(validator, RULE_CONTAINER_CONTENT_INVALID, PART_PSV0, &problem);
  else
    validate_root_signature(validator, signature, has_program ? &bindings : nullptr, program.kind);
  return true;
}

// `signing` widens a check of the root signature to the program, since the digest vouches for all parts.
static bool check_container(Validator *validator, Bytes bytes, bool signing, Container *container) {
  Context *context = validator->context;
  if (!container_read(context, bytes, container, nullptr))
    return blame_failure_on(validator, RULE_CONTAINER_CONTENT_INVALID);
  bool narrow = validator->options.root_signature_only;
  if (narrow && (!signing || !container_find(container, PART_RTS0)))
    return check_root_signature_only(validator, container);
  if (!container_check_layout(context, container, nullptr))
    return blame_failure_on(validator, RULE_CONTAINER_CONTENT_INVALID);
  if (container->parts.count == 1 && container->parts.items[0].name == PART_RTS0) {
    // Direct3D serialises and loads such containers itself; DXC has a verdict on them only when asked
    // narrowly.
    validator->options.allow_root_signature_1_2 |= !narrow;
    return check_root_signature_only(validator, container);
  }
  return check_program(validator, container);
}

// The N of the first validator 1.N that always made the check behind a message; 0 for most.
static uint32_t first_validator_to_check(const dxk_message *message) {
  if (string_starts_with(string_from(message->rule), STRING("SM.INCOMPATIBLE")))
    return 8;
  return strcmp(message->place, "part PSV0") == 0 ? 9 : 0;
}

static void note_older_validator(Validator *validator, bool is_signed) {
  Context *context = validator->context;
  if (!validator->model || !context->error_count || context->dropped_messages)
    return;
  for (uint32_t index = 0; index < context->message_count; index++) {
    const dxk_message *message = &context->messages[index];
    if (message->severity == DXK_ERROR &&
        model_validator_from(validator->model, first_validator_to_check(message)))
      return;
  }
  context_report(
      context, DXK_NOTE, rule_name(RULE_DXK_OLDER_VALIDATOR), (Place){},
      is_signed
          ? "the container is correctly signed, and fails only checks that its validator, %u.%u, did not "
            "make; it cannot be signed again as it is"
          : "the container fails only checks that have changed since its validator, %u.%u, which may accept "
            "it",
      SHOW_VERSION(validator->model->validator_version));
}

static void check_digest(Validator *validator, Bytes container) {
  static const char *const unsigned_states[] = {
      [DIGEST_ZERO] = "the digest is zero: the container is not signed, and Direct3D will not load it",
      [DIGEST_BYPASS] = "the digest is the bypass value: the container is not signed, and only runtimes that "
                        "know that value load it",
      [DIGEST_PREVIEW] = "the digest is the preview value: the container is not signed, and loads only with "
                         "experimental shader models enabled"};
  Context *context = validator->context;
  uint8_t right[MD5_SIZE];
  digest_compute(container, right);
  DigestState state = digest_compare(container, right);
  if (state != DIGEST_MISMATCH && validator_warns(validator))
    note_older_validator(validator, state == DIGEST_MATCHES);
  if (state == DIGEST_MISMATCH)
    finding(validator, RULE_DXK_DIGEST,
            "the stored digest is %s, but the content's is %s; Direct3D will not load it",
            md5_text(container.data + CONTAINER_DIGEST_OFFSET).text, md5_text(right).text);
  else if (state != DIGEST_MATCHES && validator_warns(validator))
    context_report(context, validator->options.strict ? DXK_ERROR : DXK_NOTE, rule_name(RULE_DXK_UNSIGNED),
                   (Place){}, "%s", unsigned_states[state]);
}

bool validate_container(Context *context, Bytes bytes, ValidateOptions options) {
  Validator validator = {.context = context, .options = options};
  Container container = CONTAINER_EMPTY;
  bool finished = check_container(&validator, bytes, false, &container);
  if (context_ok(context) && !options.ignore_digest)
    check_digest(&validator, container.bytes);
  return verdict(&validator, finished);
}

bool validate_bitcode(Context *context, Bytes bitcode, ValidateOptions options) {
  Validator validator = {.context = context, .options = options};
  bool finished = read_modules(&validator, bitcode, nullptr, options.debug_bitcode, "debug module") &&
                  check_module(&validator);
  if (finished)
    validate_view_id(&validator);
  return verdict(&validator, finished);
}

bool validate_and_sign(Context *context, uint8_t *bytes, size_t size, ValidateOptions options) {
  Validator validator = {.context = context, .options = options};
  Container container = CONTAINER_EMPTY;
  if (!verdict(&validator, check_container(&validator, (Bytes){bytes, size}, true, &container)))
    return false;
  uint8_t digest[MD5_SIZE];
  digest_compute(container.bytes, digest);
  memcpy(bytes + CONTAINER_DIGEST_OFFSET, digest, MD5_SIZE);
  return true;
}
