// The part of cmocka that the unit tests use, for targets that it is not packaged for. The first failure
// ends the program, since WebAssembly has no longjmp().
#ifndef DXK_PORTS_CMOCKA_H
#define DXK_PORTS_CMOCKA_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct CMUnitTest {
  const char *name;
  void (*test_func)(void **state);
  int (*begin)(void **state), (*end)(void **state);
  void *initial_state;
};

#define cmocka_unit_test(test) cmocka_unit_test_setup_teardown(test, nullptr, nullptr)
#define cmocka_unit_test_setup_teardown(test, begin, end) {#test, test, begin, end}

#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define fail_msg(...)                                                                                        \
  (print_error(__VA_ARGS__), print_error("\n%s:%d: failed\n", __FILE__, __LINE__), exit(1))

#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true(!(pointer))
#define assert_non_null(pointer) assert_true((uintptr_t)(pointer))
#define assert_ptr_equal(first, second) assert_true((const void *)(first) == (const void *)(second))
#define assert_int_equal(first, second) assert_true((uint64_t)(first) == (uint64_t)(second))
#define assert_in_range(value, low, high) assert_true((uint64_t)(value) - (low) <= (uint64_t)(high) - (low))
#define assert_string_equal(first, second) assert_true(strcmp(first, second) == 0)
#define assert_string_not_equal(first, second) assert_true(strcmp(first, second) != 0)
#define assert_memory_equal(first, second, size) assert_true(memcmp(first, second, size) == 0)

static inline int cmocka_run(const struct CMUnitTest *tests, size_t count) {
  for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
    void *state = test->initial_state;
    print_error("%s\n", test->name);
    assert_false(test->begin && test->begin(&state));
    test->test_func(&state);
    assert_false(test->end && test->end(&state));
  }
  return 0;
}

#define cmocka_run_group_tests(tests, begin, end) cmocka_run(tests, sizeof(tests) / sizeof *(tests))

#endif
