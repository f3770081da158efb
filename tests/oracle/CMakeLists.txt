# Programs that compare verdicts with DXC's validator; harness.h describes them. No test runs them.
foreach(name file code)
  file(GLOB sources CONFIGURE_DEPENDS ${name}_*.c)
  if(sources)
    add_executable(oracle_${name} harness.c ${sources})
    target_compile_definitions(oracle_${name} PRIVATE _DEFAULT_SOURCE)
    target_link_libraries(oracle_${name} PRIVATE test_support)
  endif()
endforeach()
