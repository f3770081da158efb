// What unit tests share: cmocka, a context for each test, and fixture files.
#ifndef DXK_TESTING_H
#define DXK_TESTING_H

#ifndef __wasi__
#include <setjmp.h>
#endif
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/buffer.h"

// cmocka does not declare that a failed assertion never returns.
#ifdef __clang_analyzer__
#undef assert_non_null
#define assert_non_null(pointer) ((pointer) ? (void)0 : __builtin_trap())
#endif

int test_context_begin(void **state);
int test_context_end(void **state);

// A test whose `*state` is a fresh Context.
#define CONTEXT_TEST(test) cmocka_unit_test_setup_teardown(test, test_context_begin, test_context_end)

// Reads a file, by its path from tests/, into a block of exactly its size that the context owns.
Bytes test_read_file(Context *context, const char *path);

// The paths of the folder's files that end in `suffix`, in order and ended by NULL. There must be one.
const char **test_list_files(Context *context, const char *folder, const char *suffix);

// Fail the test, showing the context's messages, unless it has no error, or has a message containing `text`.
void assert_context_ok(const Context *context);
void assert_message(const Context *context, const char *text);

void assert_text_equal(String actual, const char *expected);

#endif
