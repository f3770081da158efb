// What every dxilkit call shares: statuses, messages, results and the allocator.
//
// Calls need no set-up, share no state and may run on many threads at once. Each takes a pointer to its
// options, where NULL or a zeroed struct means the defaults, and uses its arguments only until it returns.
#ifndef DXILKIT_CORE_H
#define DXILKIT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(DXK_BUILDING_SHARED)
#define DXK_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define DXK_API __attribute__((visibility("default")))
#else
#define DXK_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dxk_status {
  DXK_OK,
  DXK_INVALID,       // well-formed, but breaks a rule
  DXK_MALFORMED,     // cannot be decoded or parsed
  DXK_UNSUPPORTED,   // uses something that dxilkit does not handle
  DXK_LIMIT,         // exceeds one of dxilkit's limits; says nothing about validity
  DXK_OUT_OF_MEMORY, // says nothing about validity
  DXK_MISUSE         // an argument or option of the call is wrong
} dxk_status;

typedef enum dxk_severity { DXK_NOTE, DXK_WARNING, DXK_ERROR } dxk_severity;

// Strings are never NULL. They may quote the input, so escape them before they reach a terminal.
typedef struct dxk_message {
  dxk_severity severity;
  const char *rule;    // the validation rule's identifier, or ""
  const char *place;   // the part, function or bit offset, or ""
  const char *text;    // what is wrong
  const char *excerpt; // the line of input or the instruction concerned, or ""
  uint32_t line;       // position in text input, counted from 1; 0 when there is none
  uint32_t column;
} dxk_message;

typedef struct dxk_bytes {
  const uint8_t *data;
  size_t size;
} dxk_bytes;

// Works like realloc(), except that size 0 frees the block. Options point to one, or to NULL for libc's.
typedef struct dxk_allocator {
  void *(*resize)(void *user, void *block, size_t size);
  void *user;
} dxk_allocator;

// What a call returns. Pass it to dxk_result_free() whatever its status.
typedef struct dxk_result {
  dxk_status status;
  dxk_bytes output; // empty unless status is DXK_OK; followed by a NUL that the size does not count
  const dxk_message *messages;
  size_t message_count;
  struct {
    dxk_allocator allocator;
    void *blocks;
  } internal;
} dxk_result;

DXK_API void dxk_result_free(dxk_result *result);

// A lower-case name such as "malformed".
DXK_API const char *dxk_status_name(dxk_status status);

// The library's version, as "major.minor.patch".
DXK_API const char *dxk_version(void);

#ifdef __cplusplus
}
#endif
#endif
