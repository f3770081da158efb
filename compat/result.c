// IDxcResult and its two blobs, which live in one block and share its reference count.
#include "com.h"

#include <string.h>

typedef struct Blob {
  Interface interface;
  dxk_bytes content; // text counts its NUL
  bool is_text;
} Blob;

typedef struct Result {
  Object object;
  Interface interface;
  Blob output, errors;
  ComStatus status;
  dxk_result outcome;
  char text[];
} Result;

static void *COM_CALL blob_pointer(void *self) {
  return (void *)((Blob *)self)->content.data;
}

static size_t COM_CALL blob_size(void *self) {
  return ((Blob *)self)->content.size;
}

static ComStatus COM_CALL blob_encoding(void *self, ComBool *known, uint32_t *code_page) {
  if (!known || !code_page)
    return COM_POINTER;
  *known = ((Blob *)self)->is_text;
  *code_page = *known ? DXC_CODE_PAGE_UTF8 : 0;
  return COM_OK;
}

static const char *COM_CALL blob_string(void *self) {
  return blob_pointer(self);
}

static size_t COM_CALL blob_length(void *self) {
  return strlen(blob_string(self));
}

static Result *result_of(void *self) {
  return (Result *)((Interface *)self)->object;
}

static Blob *find_output(void *self, uint32_t kind) {
  Result *result = result_of(self);
  if (kind == DXC_OUTPUT_OBJECT && result->output.content.size)
    return &result->output;
  return kind == DXC_OUTPUT_ERRORS ? &result->errors : nullptr;
}

static ComStatus COM_CALL get_status(void *self, ComStatus *status) {
  if (!status)
    return COM_INVALID_ARGUMENT;
  *status = result_of(self)->status;
  return COM_OK;
}

static ComStatus hand_over(Blob *output, void **blob) {
  if (!blob)
    return COM_POINTER;
  *blob = output;
  if (output)
    com_retain(output);
  return COM_OK;
}

static ComStatus COM_CALL get_object(void *self, void **blob) {
  return hand_over(find_output(self, DXC_OUTPUT_OBJECT), blob);
}

static ComStatus COM_CALL get_errors(void *self, void **blob) {
  return hand_over(find_output(self, DXC_OUTPUT_ERRORS), blob);
}

static ComBool COM_CALL has_output(void *self, uint32_t kind) {
  return find_output(self, kind) != nullptr;
}

static ComStatus COM_CALL get_output(void *self, uint32_t kind, const ComId *id, void **object, void **name) {
  if (name)
    *name = nullptr;
  if (object)
    *object = nullptr;
  Blob *output = find_output(self, kind);
  return output && object ? com_query(output, id, object) : COM_INVALID_ARGUMENT;
}

static uint32_t COM_MEMBER_CALL output_count(void *self) {
  return has_output(self, DXC_OUTPUT_OBJECT) ? 2 : 1;
}

static uint32_t COM_MEMBER_CALL output_kind(void *self, uint32_t index) {
  return index < output_count(self) ? DXC_OUTPUT_ERRORS + 1 - output_count(self) + index : DXC_OUTPUT_NONE;
}

static uint32_t COM_MEMBER_CALL primary_output(void *self) {
  return has_output(self, DXC_OUTPUT_OBJECT) ? DXC_OUTPUT_OBJECT : DXC_OUTPUT_NONE;
}

// Adds nothing if `piece` is empty, and only counts if `text` is NULL. Callers print the text as it is, so
// a piece, which may come from the shader, must not act on a terminal.
static size_t append(char *text, size_t size, const char *before, const char *piece, const char *after) {
  if (piece && !*piece)
    return size;
  const char *parts[] = {before, piece ? piece : "", after};
  for (size_t part = 0; part < 3; part++)
    for (const char *at = parts[part]; *at; at++, size++)
      if (text)
        text[size] = (char)(part != 1 || (*at >= ' ' && *at <= '~') ? *at : '?');
  return size;
}

static size_t write_errors(const dxk_result *outcome, char *text) {
  if (outcome->status == DXK_OK)
    return 0;
  size_t size = 0;
  for (const dxk_message *message = outcome->messages; message != outcome->messages + outcome->message_count;
       message++) {
    if (message->severity != DXK_ERROR)
      continue;
    size = append(text, size, "error: ", nullptr, "");
    size = append(text, size, "", message->place, ": ");
    size = append(text, size, "", message->text, "");
    size = append(text, size, " [", message->rule, "]");
    size = append(text, size, "\nnote: at '", message->excerpt, "'");
    size = append(text, size, "\n", nullptr, "");
  }
  bool has_verdict = outcome->status != DXK_LIMIT && outcome->status != DXK_OUT_OF_MEMORY;
  return has_verdict
             ? append(text, size, "Validation failed.\n", nullptr, "")
             : append(text, size, "Validation could not finish: ", dxk_status_name(outcome->status), ".\n");
}

static void finish(Object *object) {
  dxk_result_free(&((Result *)object)->outcome);
}

ComStatus com_create_result(const Object *maker, dxk_result outcome, ComStatus refusal, void **made) {
  static const ComId result_ids[] = {ID_OPERATION_RESULT, ID_RESULT};
  static const ComId blob_ids[] = {ID_BLOB, ID_BLOB_ENCODING};
  static const ComId text_ids[] = {ID_BLOB, ID_BLOB_ENCODING, ID_BLOB_UTF8};
  static const ResultMethods result_methods = {UNKNOWN_METHODS, get_status,  get_object,
                                               get_errors,      has_output,  get_output,
                                               output_count,    output_kind, primary_output};
  static const BlobMethods blob_methods = {UNKNOWN_METHODS, blob_pointer, blob_size,
                                           blob_encoding,   blob_string,  blob_length};
  size_t length = write_errors(&outcome, nullptr);
  Result *result = com_create(maker->allocator.user, sizeof *result + length + 1, finish);
  if (!result) {
    dxk_result_free(&outcome);
    return COM_OUT_OF_MEMORY;
  }
  write_errors(&outcome, result->text);
  result->interface = (Interface){&result_methods, &result->object, COUNTED(result_ids)};
  result->output = (Blob){{&blob_methods, &result->object, COUNTED(blob_ids)}, outcome.output};
  // Callers take a size of 0 to mean that there were no errors.
  result->errors = (Blob){{&blob_methods, &result->object, COUNTED(text_ids)},
                          {(const uint8_t *)result->text, length ? length + 1 : 0},
                          true};
  result->status = com_status(outcome.status, refusal);
  result->outcome = outcome;
  *made = &result->interface;
  return COM_OK;
}
