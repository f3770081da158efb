find_package(PkgConfig REQUIRED)
pkg_check_modules(program_libraries REQUIRED IMPORTED_TARGET yaml-0.1 jansson)
find_package(Threads REQUIRED)

file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
file(GLOB sources CONFIGURE_DEPENDS *.c */*.c)
foreach(command IN LISTS commands)
  cmake_path(GET command STEM name)
  string(APPEND command_rows "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT commands.def CONTENT "${command_rows}")

add_executable(dxilkit_program ${sources})
set_target_properties(dxilkit_program PROPERTIES OUTPUT_NAME dxilkit EXPORT_NAME program
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(dxilkit_program PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(dxilkit_program PRIVATE _GNU_SOURCE)
target_link_libraries(dxilkit_program PRIVATE dxilkit Threads::Threads)
target_include_directories(dxilkit_program PRIVATE ${program_libraries_INCLUDE_DIRS})

find_library(static_yaml libyaml.a)
find_library(static_jansson libjansson.a)
if(links_statically AND static_yaml AND static_jansson)
  target_link_libraries(dxilkit_program PRIVATE ${static_yaml} ${static_jansson} dxilkit_start)
else()
  target_link_libraries(dxilkit_program PRIVATE PkgConfig::program_libraries)
endif()
add_executable(dxilkit::program ALIAS dxilkit_program)

# The program writes its own manual page and completions.
if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(OUTPUT dxilkit.1 dxilkit _dxilkit DEPENDS dxilkit_program
    COMMAND dxilkit_program manual man -o dxilkit.1
    COMMAND dxilkit_program manual bash -o dxilkit
    COMMAND dxilkit_program manual zsh -o _dxilkit)
  add_custom_target(dxilkit_manual ALL DEPENDS dxilkit.1)
endif()
