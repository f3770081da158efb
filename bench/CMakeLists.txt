# Each NAME.c is a program that a script here runs. Only `make bench` builds them.
find_package(Threads REQUIRED)
add_custom_target(bench_programs)
file(GLOB programs CONFIGURE_DEPENDS *.c)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${program})
  target_compile_definitions(bench_${name} PRIVATE _XOPEN_SOURCE=700 _DEFAULT_SOURCE)
  target_link_libraries(bench_${name} PRIVATE dxilkit Threads::Threads ${CMAKE_DL_LIBS})
  add_dependencies(bench_programs bench_${name})
endforeach()
# The executor is compared with scalar code, and GCC would vectorise some of it.
target_compile_options(bench_run PRIVATE -fno-tree-vectorize)
