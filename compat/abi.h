// The part of DXC's COM interface that its validator library offers, declared for C.
//
// An interface pointer points to a pointer to its table of methods, and each table starts with its base's.
#ifndef DXK_COMPAT_ABI_H
#define DXK_COMPAT_ABI_H

#include <stddef.h>
#include <stdint.h>

// Away from Windows, DXC's headers define BOOL as bool and leave ULONG as wide as long.
#ifdef _WIN32
#define COM_CALL __stdcall
#define COM_EXPORT
typedef int ComBool;
#else
#define COM_CALL
#define COM_EXPORT __attribute__((visibility("default")))
typedef bool ComBool;
#endif
typedef unsigned long ComCount;
typedef int32_t ComStatus;

#define COM_OK ((ComStatus)0)
#define COM_BOUNDS ((ComStatus)0x8000000B)
#define COM_NO_INTERFACE ((ComStatus)0x80004002)
#define COM_POINTER ((ComStatus)0x80004003)
#define COM_NO_CLASS ((ComStatus)0x80040154)
#define COM_OUT_OF_MEMORY ((ComStatus)0x8007000E)
#define COM_INVALID_ARGUMENT ((ComStatus)0x80070057)
#define DXC_VERIFICATION_FAILED ((ComStatus)0x80AA0009)
#define DXC_DUPLICATE_PART ((ComStatus)0x80AA0011)
#define DXC_MISSING_PART ((ComStatus)0x80AA0012)
#define DXC_MALFORMED_CONTAINER ((ComStatus)0x80AA0013)
#define DXC_INCORRECT_ROOT_SIGNATURE ((ComStatus)0x80AA0014)

typedef struct ComId {
  uint32_t first;
  uint16_t second, third;
  uint8_t rest[8];
} ComId;

// clang-format off
#define CLASS_VALIDATOR     {0x8CA3E215, 0xF728, 0x4CF3, {0x8C, 0xDD, 0x88, 0xAF, 0x91, 0x75, 0x87, 0xA1}}
#define CLASS_BUILDER       {0x94134294, 0x411F, 0x4574, {0xB4, 0xD0, 0x87, 0x41, 0xE2, 0x52, 0x40, 0xD2}}
#define ID_UNKNOWN          {0x00000000, 0x0000, 0x0000, {0xC0, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x46}}
#define ID_NO_MARSHAL       {0xECC8691B, 0xC1DB, 0x4DC0, {0x85, 0x5E, 0x65, 0xF6, 0xC5, 0x51, 0xAF, 0x49}}
#define ID_BLOB             {0x8BA5FB08, 0x5195, 0x40E2, {0xAC, 0x58, 0x0D, 0x98, 0x9C, 0x3A, 0x01, 0x02}}
#define ID_BLOB_ENCODING    {0x7241D424, 0x2646, 0x4191, {0x97, 0xC0, 0x98, 0xE9, 0x6E, 0x42, 0xFC, 0x68}}
#define ID_BLOB_UTF8        {0x3DA636C9, 0xBA71, 0x4024, {0xA3, 0x01, 0x30, 0xCB, 0xF1, 0x25, 0x30, 0x5B}}
#define ID_OPERATION_RESULT {0xCEDB484A, 0xD4E9, 0x445A, {0xB9, 0x91, 0xCA, 0x21, 0xCA, 0x15, 0x7D, 0xC2}}
#define ID_RESULT           {0x58346CDA, 0xDDE7, 0x4497, {0x94, 0x61, 0x6F, 0x87, 0xAF, 0x5E, 0x06, 0x59}}
#define ID_VALIDATOR        {0xA6E82BD2, 0x1FD7, 0x4826, {0x98, 0x11, 0x28, 0x57, 0xE7, 0x97, 0xF4, 0x9A}}
#define ID_VALIDATOR_2      {0x458E1FD1, 0xB1B2, 0x4750, {0xA6, 0xE1, 0x9C, 0x10, 0xF0, 0x3B, 0xED, 0x92}}
#define ID_VERSION_INFO     {0xB04F5B50, 0x2059, 0x4F12, {0xA8, 0xFF, 0xA1, 0xE0, 0xCD, 0xE1, 0xCC, 0x7E}}
#define ID_BUILDER          {0x334B1F50, 0x2292, 0x4B35, {0x99, 0xA1, 0x25, 0x58, 0x8D, 0x8C, 0x17, 0xFE}}
// clang-format on

enum { DXC_IN_PLACE = 1, DXC_ROOT_SIGNATURE_ONLY = 2, DXC_MODULE_ONLY = 4, DXC_KNOWN_FLAGS = 7 };
enum { DXC_OUTPUT_NONE, DXC_OUTPUT_OBJECT, DXC_OUTPUT_ERRORS };
enum { DXC_CODE_PAGE_UTF8 = 65001 };

typedef struct UnknownMethods {
  ComStatus(COM_CALL *query)(void *self, const ComId *id, void **object);
  ComCount(COM_CALL *retain)(void *self);
  ComCount(COM_CALL *release)(void *self);
} UnknownMethods;

typedef struct MallocMethods {
  UnknownMethods unknown;
  void *(COM_CALL *allocate)(void *self, size_t size);
  void *(COM_CALL *resize)(void *self, void *block, size_t size);
  void(COM_CALL *free)(void *self, void *block);
} MallocMethods;

// IDxcBlob ends after `size`, IDxcBlobEncoding after `encoding`, and IDxcBlobUtf8 has all.
typedef struct BlobMethods {
  UnknownMethods unknown;
  void *(COM_CALL *pointer)(void *self);
  size_t(COM_CALL *size)(void *self);
  ComStatus(COM_CALL *encoding)(void *self, ComBool *known, uint32_t *code_page);
  const char *(COM_CALL *string)(void *self);
  size_t(COM_CALL *length)(void *self);
} BlobMethods;

// IDxcOperationResult ends after `errors`, and IDxcResult has all.
typedef struct ResultMethods {
  UnknownMethods unknown;
  ComStatus(COM_CALL *status)(void *self, ComStatus *status);
  ComStatus(COM_CALL *object)(void *self, void **blob);
  ComStatus(COM_CALL *errors)(void *self, void **blob);
  ComBool(COM_CALL *has_output)(void *self, uint32_t kind);
  ComStatus(COM_CALL *output)(void *self, uint32_t kind, const ComId *id, void **object, void **name);
  // DXC declares these three without a calling convention, which matters only on 32-bit Windows.
#if defined(_WIN32) && defined(__i386__)
#define COM_MEMBER_CALL __attribute__((thiscall))
#else
#define COM_MEMBER_CALL
#endif
  uint32_t(COM_MEMBER_CALL *output_count)(void *self);
  uint32_t(COM_MEMBER_CALL *output_kind)(void *self, uint32_t index);
  uint32_t(COM_MEMBER_CALL *primary_output)(void *self);
} ResultMethods;

typedef struct DxcBuffer {
  const void *data;
  size_t size;
  uint32_t encoding;
} DxcBuffer;

// IDxcValidator ends after `validate`, and IDxcValidator2 has all.
typedef struct ValidatorMethods {
  UnknownMethods unknown;
  ComStatus(COM_CALL *validate)(void *self, void *shader, uint32_t flags, void **result);
  ComStatus(COM_CALL *validate_with_debug)(void *self, void *shader, uint32_t flags, const DxcBuffer *debug,
                                           void **result);
} ValidatorMethods;

typedef struct VersionMethods {
  UnknownMethods unknown;
  ComStatus(COM_CALL *version)(void *self, uint32_t *major, uint32_t *minor);
  ComStatus(COM_CALL *flags)(void *self, uint32_t *flags);
} VersionMethods;

typedef struct BuilderMethods {
  UnknownMethods unknown;
  ComStatus(COM_CALL *load)(void *self, void *container);
  ComStatus(COM_CALL *add_part)(void *self, uint32_t name, void *content);
  ComStatus(COM_CALL *remove_part)(void *self, uint32_t name);
  ComStatus(COM_CALL *serialize)(void *self, void **result);
} BuilderMethods;

// The table of an interface pointer.
#define METHODS(Methods, object) (*(const Methods *const *)(object))

typedef ComStatus COM_CALL CreateInstance(const ComId *class_id, const ComId *id, void **object);
typedef ComStatus COM_CALL CreateInstance2(void *allocator, const ComId *class_id, const ComId *id,
                                           void **object);

COM_EXPORT CreateInstance DxcCreateInstance;
COM_EXPORT CreateInstance2 DxcCreateInstance2;

#endif
