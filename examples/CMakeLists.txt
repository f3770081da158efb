# Each NAME.c is a program that uses only the public headers.
file(GLOB examples CONFIGURE_DEPENDS *.c)
foreach(example IN LISTS examples)
  get_filename_component(name ${example} NAME_WE)
  add_executable(example_${name} ${example})
  target_link_libraries(example_${name} PRIVATE dxilkit)
endforeach()
