# Each NAME.c is a program that uses only the public headers.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(example IN LISTS examples)
  cmake_path(GET example STEM name)
  add_executable(example_${name} ${example})
  target_link_libraries(example_${name} PRIVATE dxilkit)
endforeach()
