// libdxil.so as its callers use it: loaded at run time, through COM, with blobs of their own making.
#include "support/testing.h"

#include "../../compat/abi.h"
#include "container/container.h"

#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

// Any method but the two that give its bytes fails the test.
typedef struct Blob {
  const BlobMethods *methods;
  Bytes bytes;
} Blob;

static ComStatus blob_query(void *self, const ComId *id, void **object) {
  fail_msg("blob %p was asked for interface %08X at %p", self, id->first, (void *)object);
  return COM_NO_INTERFACE;
}

static ComCount blob_count(void *self) {
  fail_msg("the references to blob %p were counted", self);
  return 1;
}

static void *blob_pointer(void *self) {
  return (void *)((Blob *)self)->bytes.data;
}

static size_t blob_size(void *self) {
  return ((Blob *)self)->bytes.size;
}

static const BlobMethods blob_methods = {{blob_query, blob_count, blob_count}, blob_pointer, blob_size};
#define BLOB(bytes) (&(Blob){&blob_methods, bytes})

// An IMalloc that counts, and refuses once its budget is spent.
typedef struct Heap {
  const MallocMethods *methods;
  long references, blocks, budget;
} Heap;

static ComCount heap_retain(void *self) {
  return ++((Heap *)self)->references;
}

static ComCount heap_release(void *self) {
  return --((Heap *)self)->references;
}

static void *heap_resize(void *self, void *block, size_t size) {
  Heap *heap = self;
  if (--heap->budget < 0)
    return nullptr;
  heap->blocks += !block;
  return realloc(block, size);
}

static void *heap_allocate(void *self, size_t size) {
  return heap_resize(self, nullptr, size);
}

static void heap_free(void *self, void *block) {
  ((Heap *)self)->blocks--;
  free(block);
}

static const ComId validator_class = CLASS_VALIDATOR, validator_id = ID_VALIDATOR_2;

typedef union Entry {
  void *symbol;
  void (*function)();
  CreateInstance *plain;
  CreateInstance2 *with_heap;
} Entry;

static Entry find_entry(const char *name) {
#ifdef _WIN32
  return (Entry){.function = (void (*)())GetProcAddress(LoadLibraryA(getenv("STAND_IN")), name)};
#else
  void *library = dlopen(getenv("STAND_IN"), RTLD_NOW);
  return (Entry){library ? dlsym(library, name) : nullptr};
#endif
}

static ComStatus create(Heap *heap, const ComId *class_id, const ComId *id, void **object) {
  Entry entry = find_entry(heap ? "DxcCreateInstance2" : "DxcCreateInstance");
  assert_non_null(entry.symbol);
  return heap ? entry.with_heap(heap, class_id, id, object) : entry.plain(class_id, id, object);
}

static void release(void *object) {
  if (object)
    METHODS(UnknownMethods, object)->release(object);
}

static void *query(void *object, ComId id) {
  void *found = object;
  ComStatus status = METHODS(UnknownMethods, object)->query(object, &id, &found);
  assert_int_equal(status, found ? COM_OK : COM_NO_INTERFACE);
  release(found);
  return found;
}

static Bytes take_blob(Context *context, void *blob) {
  if (!blob)
    return (Bytes){};
  size_t size = METHODS(BlobMethods, blob)->size(blob);
  Bytes copy = {arena_copy(&context->arena, METHODS(BlobMethods, blob)->pointer(blob), size, 1), size};
  release(blob);
  return copy;
}

typedef struct Outcome {
  ComStatus status;
  Bytes object, errors;
} Outcome;

// The blobs must outlive their result.
static Outcome take_result(Context *context, void *result) {
  Outcome outcome;
  void *object, *errors;
  assert_int_equal(METHODS(ResultMethods, result)->status(result, &outcome.status), COM_OK);
  assert_int_equal(METHODS(ResultMethods, result)->object(result, &object), COM_OK);
  assert_int_equal(METHODS(ResultMethods, result)->errors(result, &errors), COM_OK);
  assert_non_null(errors);
  release(result);
  outcome.object = take_blob(context, object);
  outcome.errors = take_blob(context, errors);
  return outcome;
}

static Outcome validate(Context *context, Bytes shader, uint32_t flags) {
  void *validator, *result;
  assert_int_equal(create(nullptr, &validator_class, &validator_id, &validator), COM_OK);
  assert_int_equal(METHODS(ValidatorMethods, validator)->validate(validator, BLOB(shader), flags, &result),
                   COM_OK);
  release(validator);
  return take_result(context, result);
}

static Bytes signed_shader(Context *context) {
  return test_read_file(context, "fixtures/compat/shader.dxil");
}

static Bytes unsigned_shader(Context *context) {
  Bytes shader = signed_shader(context);
  memset((uint8_t *)shader.data + CONTAINER_DIGEST_OFFSET, 0, MD5_SIZE);
  return shader;
}

static const Part *part_of(Context *context, Bytes shader, uint32_t name) {
  Container container;
  assert_true(container_read(context, shader, &container, nullptr));
  return container_find(&container, name);
}

static void signs_a_copy_or_in_place(void **state) {
  Bytes shader = unsigned_shader(*state);
  Outcome outcome = validate(*state, shader, 0);
  assert_int_equal(outcome.status, COM_OK);
  assert_int_equal(outcome.errors.size, 0);
  assert_true(bytes_equal(outcome.object, signed_shader(*state)));
  assert_true(bytes_equal(shader, unsigned_shader(*state)));

  assert_true(bytes_equal(validate(*state, shader, DXC_IN_PLACE).object, signed_shader(*state)));
  assert_true(bytes_equal(shader, signed_shader(*state)));
}

static void an_invalid_shader_gets_a_result_and_no_digest(void **state) {
  Bytes shader = unsigned_shader(*state);
  const Part *features = part_of(*state, shader, PART_SFI0);
  assert_non_null(features);
  *(uint8_t *)features->data.data ^= 1;
  Outcome outcome = validate(*state, shader, DXC_IN_PLACE);
  assert_int_equal(outcome.status, DXC_MALFORMED_CONTAINER);
  assert_int_equal(outcome.object.size, 0);
  assert_int_equal(digest_state(shader), DIGEST_ZERO);
  assert_int_equal(strlen((const char *)outcome.errors.data), outcome.errors.size - 1);
  assert_non_null(strstr((const char *)outcome.errors.data, "]\nValidation failed.\n"));

  // Asking about the root signature alone, which is fine, is no way to get the program signed.
  assert_true(validate(*state, shader, DXC_ROOT_SIGNATURE_ONLY | DXC_IN_PLACE).status < 0);
  assert_int_equal(digest_state(shader), DIGEST_ZERO);
  assert_int_equal(validate(*state, unsigned_shader(*state), DXC_ROOT_SIGNATURE_ONLY).status, COM_OK);
  assert_true(validate(*state, (Bytes){}, DXC_IN_PLACE).status < 0);
}

static void validates_a_bare_module(void **state) {
  Program program;
  assert_true(program_decode(*state, part_of(*state, signed_shader(*state), PART_DXIL), &program, nullptr));
  assert_int_equal(validate(*state, program.bitcode, DXC_MODULE_ONLY).status, COM_OK);
  program.bitcode.size -= 8;
  assert_int_equal(validate(*state, program.bitcode, DXC_MODULE_ONLY).status, DXC_VERIFICATION_FAILED);
}

static void answers_for_its_interfaces(void **state) {
  void *validator, *result, *errors;
  assert_int_equal(create(nullptr, &validator_id, &validator_id, &validator), COM_NO_CLASS);
  assert_int_equal(create(nullptr, &validator_class, &(ComId)ID_BLOB, &validator), COM_NO_INTERFACE);
  assert_int_equal(create(nullptr, &validator_class, &(ComId)ID_VALIDATOR, &validator), COM_OK);
  void *version = query(validator, (ComId)ID_VERSION_INFO);
  assert_ptr_equal(query(version, (ComId)ID_UNKNOWN), query(validator, (ComId)ID_UNKNOWN));
  uint32_t major, minor;
  assert_int_equal(METHODS(VersionMethods, version)->version(version, &major, &minor), COM_OK);
  assert_int_equal(major * 100 + minor, 109);

  const ValidatorMethods *methods = METHODS(ValidatorMethods, validator);
  Blob *shader = BLOB(unsigned_shader(*state));
  assert_int_equal(methods->validate(validator, shader, 8, &result), COM_INVALID_ARGUMENT);
  assert_int_equal(methods->validate(validator, shader, DXC_MODULE_ONLY | DXC_IN_PLACE, &result),
                   COM_INVALID_ARGUMENT);
  assert_int_equal(methods->validate_with_debug(validator, shader, 0, &(DxcBuffer){}, &result),
                   COM_INVALID_ARGUMENT);
  assert_int_equal(methods->validate_with_debug(validator, shader, 0, nullptr, &result), COM_OK);
  const ResultMethods *outputs = METHODS(ResultMethods, query(result, (ComId)ID_RESULT));
  assert_int_equal(outputs->output_count(result), 2);
  assert_int_equal(outputs->output_kind(result, 1), DXC_OUTPUT_ERRORS);
  assert_int_equal(outputs->primary_output(result), DXC_OUTPUT_OBJECT);
  assert_int_equal(outputs->output(result, DXC_OUTPUT_ERRORS, &(ComId)ID_BLOB_UTF8, &errors, nullptr),
                   COM_OK);
  assert_string_equal(METHODS(BlobMethods, errors)->string(errors), "");
  assert_null(query(errors, (ComId)ID_RESULT));
  release(errors);
  release(result);
  release(validator);
}

static void uses_the_callers_allocator_and_survives_its_refusal(void **state) {
  static const MallocMethods methods = {
      {nullptr, heap_retain, heap_release}, heap_allocate, heap_resize, heap_free};
  ComStatus status = COM_OUT_OF_MEMORY;
  for (long budget = 0; status != COM_OK; budget++) {
    Heap heap = {&methods, .budget = budget};
    void *validator = nullptr, *result = nullptr;
    status = create(&heap, &validator_class, &validator_id, &validator);
    if (status == COM_OK)
      status = METHODS(ValidatorMethods, validator)
                   ->validate(validator, BLOB(unsigned_shader(*state)), 0, &result);
    release(validator);
    if (status == COM_OK)
      status = take_result(*state, result).status;
    assert_int_equal(status, heap.budget < 0 ? COM_OUT_OF_MEMORY : COM_OK);
    assert_int_equal(heap.blocks, 0);
    assert_int_equal(heap.references, 0);
  }
}

static Outcome serialize(Context *context, void *builder) {
  void *result;
  assert_int_equal(METHODS(BuilderMethods, builder)->serialize(builder, &result), COM_OK);
  return take_result(context, result);
}

static void the_builder_edits_and_signs_again(void **state) {
  void *builder;
  assert_int_equal(create(nullptr, &(ComId)CLASS_BUILDER, &(ComId)ID_BUILDER, &builder), COM_OK);
  const BuilderMethods *methods = METHODS(BuilderMethods, builder);
  Bytes shader = signed_shader(*state), root_signature = part_of(*state, shader, PART_RTS0)->data;
  assert_int_equal(methods->load(builder, BLOB(root_signature)), COM_INVALID_ARGUMENT);
  assert_int_equal(methods->load(builder, BLOB(shader)), COM_OK);
  assert_int_equal(methods->add_part(builder, PART_RTS0, BLOB(root_signature)), DXC_DUPLICATE_PART);
  assert_int_equal(methods->remove_part(builder, PART_PRIV), DXC_MISSING_PART);
  assert_int_equal(methods->remove_part(builder, PART_DXIL), COM_INVALID_ARGUMENT);

  assert_int_equal(methods->remove_part(builder, PART_RTS0), COM_OK);
  Bytes stripped = serialize(*state, builder).object;
  assert_null(part_of(*state, stripped, PART_RTS0));
  assert_int_equal(digest_state(stripped), DIGEST_MATCHES);

  assert_int_equal(methods->add_part(builder, PART_RTS0, BLOB(root_signature)), COM_OK);
  assert_true(bytes_equal(serialize(*state, builder).object, shader));

  root_signature.size -= 8;
  assert_int_equal(methods->remove_part(builder, PART_RTS0), COM_OK);
  assert_int_equal(methods->add_part(builder, PART_RTS0, BLOB(root_signature)), COM_OK);
  Outcome refused = serialize(*state, builder);
  assert_int_equal(refused.status, DXC_INCORRECT_ROOT_SIGNATURE);
  assert_int_equal(refused.object.size, 0);
  release(builder);
}

int main() {
  const struct CMUnitTest tests[] = {CONTEXT_TEST(signs_a_copy_or_in_place),
                                     CONTEXT_TEST(an_invalid_shader_gets_a_result_and_no_digest),
                                     CONTEXT_TEST(validates_a_bare_module),
                                     CONTEXT_TEST(answers_for_its_interfaces),
                                     CONTEXT_TEST(uses_the_callers_allocator_and_survives_its_refusal),
                                     CONTEXT_TEST(the_builder_edits_and_signs_again)};
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
