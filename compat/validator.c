// IDxcValidator, IDxcValidator2 and IDxcVersionInfo.
#include "com.h"
#include "dxilkit/validate.h"

#include <string.h>

enum { VERSION_MAJOR = 1, VERSION_MINOR = 9, DIGEST_OFFSET = 4, DIGEST_SIZE = 16 };

typedef struct Validator {
  Object object;
  Interface validator, version;
} Validator;

// The status with which DXC would refuse, judged by the first error.
static ComStatus refusal_for(const dxk_result *outcome, uint32_t flags) {
  static const char container_rules[] = "CONTAINER.";
  if (flags & DXC_ROOT_SIGNATURE_ONLY)
    return DXC_INCORRECT_ROOT_SIGNATURE;
  for (size_t index = 0; index < outcome->message_count; index++)
    if (outcome->messages[index].severity == DXK_ERROR)
      return strncmp(outcome->messages[index].rule, container_rules, sizeof container_rules - 1) == 0
                 ? DXC_MALFORMED_CONTAINER
                 : DXC_VERIFICATION_FAILED;
  return DXC_VERIFICATION_FAILED;
}

static ComStatus COM_CALL validate_with_debug(void *self, void *shader, uint32_t flags,
                                              const DxcBuffer *debug, void **result) {
  if (!result)
    return COM_INVALID_ARGUMENT;
  *result = nullptr;
  if (!shader || flags & ~DXC_KNOWN_FLAGS || (flags & DXC_MODULE_ONLY && flags != DXC_MODULE_ONLY) ||
      (debug && (!debug->data || !debug->size)))
    return COM_INVALID_ARGUMENT;
  const Object *validator = ((Interface *)self)->object;
  dxk_bytes input = com_blob_bytes(shader);
  dxk_validate_options options = {&validator->allocator, .errors_only = true};
  options.scope = flags & DXC_MODULE_ONLY           ? DXK_VALIDATE_MODULE
                  : flags & DXC_ROOT_SIGNATURE_ONLY ? DXK_VALIDATE_ROOT_SIGNATURE
                                                    : DXK_VALIDATE_CONTAINER;
  if (debug)
    options.debug_bitcode = (dxk_bytes){debug->data, debug->size};
  // The result has its own copy even when signing in place, as the caller's blob may not outlive the call.
  dxk_result outcome = flags & DXC_MODULE_ONLY ? dxk_validate(input, &options) : dxk_sign(input, &options);
  if (flags & DXC_IN_PLACE && outcome.status == DXK_OK)
    memcpy((uint8_t *)input.data + DIGEST_OFFSET, outcome.output.data + DIGEST_OFFSET, DIGEST_SIZE);
  return com_create_result(validator, outcome, refusal_for(&outcome, flags), result);
}

static ComStatus COM_CALL validate(void *self, void *shader, uint32_t flags, void **result) {
  return validate_with_debug(self, shader, flags, nullptr, result);
}

static ComStatus COM_CALL get_version(void *, uint32_t *major, uint32_t *minor) {
  if (!major || !minor)
    return COM_INVALID_ARGUMENT;
  *major = VERSION_MAJOR;
  *minor = VERSION_MINOR;
  return COM_OK;
}

// The flags would mark a debug build, or a validator inside the compiler that does not sign.
static ComStatus COM_CALL get_flags(void *, uint32_t *flags) {
  if (!flags)
    return COM_INVALID_ARGUMENT;
  *flags = 0;
  return COM_OK;
}

Interface *com_create_validator(void *heap) {
  static const ComId validator_ids[] = {ID_VALIDATOR, ID_VALIDATOR_2}, version_ids[] = {ID_VERSION_INFO};
  static const ValidatorMethods validator_methods = {UNKNOWN_METHODS, validate, validate_with_debug};
  static const VersionMethods version_methods = {UNKNOWN_METHODS, get_version, get_flags};
  Validator *made = com_create(heap, sizeof *made, nullptr);
  if (!made)
    return nullptr;
  made->validator = (Interface){&validator_methods, &made->object, COUNTED(validator_ids), &made->version};
  made->version = (Interface){&version_methods, &made->object, COUNTED(version_ids), &made->validator};
  return &made->validator;
}
