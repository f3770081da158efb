add_library(dxil SHARED library.c com.c result.c validator.c builder.c)
target_link_libraries(dxil PRIVATE dxilkit_internal)
# What takes little of a validation's time is compiled again for size, which nearly halves it. The linker then
# has no need of the archive's copies.
if(NOT DXK_SANITIZE)
  set(patterns api/edit bitcode/fold bitcode/format bitcode/read_constants bitcode/read_modern_debug
    container/fields container/psv_compare container/rdat container/root_check container/root_signature
    container/signature ir/builder ir/debug_info ir/layout ir/layout_syntax ir/type_text ir/verify_calls
    ir/verify_debug ir/verify_metadata model/influence model/read model/read_annotations model/read_entries
    model/read_resources package/rdat* spec/flags text/print* validate/cbuffer_layout
    validate/code_attachments validate/code_calls validate/code_flow validate/code_folding
    validate/code_resources validate/code_symbols validate/code_types validate/elements validate/entries
    validate/psv validate/resources validate/signatures validate/validate validate/validator)
  list(TRANSFORM patterns REPLACE "(.+)" "../src/\\1.c")
  file(GLOB seldom_run CONFIGURE_DEPENDS ${patterns})
  target_sources(dxil PRIVATE ${seldom_run})
  target_include_directories(dxil PRIVATE ../src)
  set_source_files_properties(${seldom_run} PROPERTIES COMPILE_OPTIONS -Os)
endif()
if(WIN32)
  set_target_properties(dxil PROPERTIES PREFIX "")
  target_sources(dxil PRIVATE dxil.def)
elseif(NOT APPLE)
  target_link_options(dxil PRIVATE LINKER:--gc-sections,--as-needed,--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # Programs ship this library with them, so a release build is kept small where the linker knows how.
  include(CheckLinkerFlag)
  set(small_options LINKER:--fatal-warnings,-z,pack-relative-relocs
    LINKER:--no-eh-frame-hdr,-T,${CMAKE_CURRENT_SOURCE_DIR}/no_unwinding.ld)
  check_linker_flag(C "${small_options}" DXK_LINKS_SMALL)
  if(DXK_LINKS_SMALL AND NOT DXK_SANITIZE)
    target_link_options(dxil PRIVATE "$<$<CONFIG:Release,MinSizeRel>:${small_options}>")
  endif()
endif()

if(UNIX)
  add_executable(dxv dxv.c ../cli/files.c ../cli/report.c)
  target_include_directories(dxv PRIVATE ../cli)
  target_compile_definitions(dxv PRIVATE _GNU_SOURCE)
  target_link_libraries(dxv PRIVATE dxilkit dxilkit_start)
endif()
