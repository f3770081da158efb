# The core as three libraries: static and shared, which export only dxk_*, and one with its internals for tests.
file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
set_source_files_properties(src/api/result.c PROPERTIES COMPILE_DEFINITIONS DXK_VERSION="${PROJECT_VERSION}")
add_library(dxilkit_objects OBJECT ${core_sources})
target_include_directories(dxilkit_objects PRIVATE include src)
set(objects $<TARGET_OBJECTS:dxilkit_objects>)

function(dxk_add_library name kind)
  add_library(${name} ${kind} ${ARGN})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PRIVATE $<$<BOOL:${UNIX}>:m>)
endfunction()

dxk_add_library(dxilkit_internal STATIC EXCLUDE_FROM_ALL ${objects})

# An archive has no hidden symbols, so its members are first linked into one, in which the internals can be local.
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND CMAKE_OBJCOPY AND NOT DXK_SANITIZE)
  set(whole ${PROJECT_BINARY_DIR}/dxilkit$<CONFIG>.o)
  add_custom_command(OUTPUT ${whole} DEPENDS dxilkit_objects ${objects} COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${CMAKE_LINKER} -r --unique -o ${whole} ${objects}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=dxk_* ${whole})
  dxk_add_library(dxilkit STATIC ${whole})
else()
  dxk_add_library(dxilkit STATIC ${objects})
endif()
add_library(dxilkit::dxilkit ALIAS dxilkit)

if(WIN32)
  # Exporting is decided when compiling there.
  dxk_add_library(dxilkit_shared SHARED ${core_sources})
  target_include_directories(dxilkit_shared PRIVATE src)
  target_compile_definitions(dxilkit_shared PRIVATE DXK_BUILDING_SHARED)
elseif(NOT WASI)
  dxk_add_library(dxilkit_shared SHARED ${objects})
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # GCC ignores the hidden visibility of a function that it clones for several processors.
    target_link_options(dxilkit_shared PRIVATE LINKER:--version-script,${PROJECT_SOURCE_DIR}/cmake/exports.map)
  endif()
endif()
if(TARGET dxilkit_shared)
  # Until version 1, each minor version may change the interface.
  set_target_properties(dxilkit_shared PROPERTIES OUTPUT_NAME dxilkit EXPORT_NAME shared
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  add_library(dxilkit::shared ALIAS dxilkit_shared)
endif()
