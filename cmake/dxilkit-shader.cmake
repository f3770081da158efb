# dxilkit_add_shader(NAME SOURCE file [PROFILE cs_6_6] [ENTRY name] [OUTPUT file]
#                    [DEFINES NAME=VALUE...] [INCLUDES folder...] [OPTIONS word...])
#
# Adds a target NAME, part of the default build, that compiles HLSL or LLVM IR to OUTPUT (NAME.dxil in the
# current build folder). It is rebuilt when the source, a file that it includes, an option or dxilkit changes.
cmake_policy(PUSH)
cmake_policy(VERSION 4.4)
function(dxilkit_add_shader name)
  cmake_parse_arguments(PARSE_ARGV 1 shader "" "SOURCE;PROFILE;ENTRY;OUTPUT" "DEFINES;INCLUDES;OPTIONS")
  if(NOT DEFINED shader_SOURCE OR DEFINED shader_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "dxilkit_add_shader(${name}) needs SOURCE, and may have PROFILE, ENTRY, OUTPUT, DEFINES, "
      "INCLUDES and OPTIONS; it does not know: ${shader_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT DEFINED shader_OUTPUT)
    set(shader_OUTPUT ${name}.dxil)
  endif()
  get_filename_component(source "${shader_SOURCE}" ABSOLUTE)
  get_filename_component(output "${shader_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_filename_component(output_folder "${output}" DIRECTORY)

  set(words ${shader_OPTIONS})
  foreach(key PROFILE ENTRY)
    if(DEFINED shader_${key})
      string(TOLOWER ${key} option)
      list(APPEND words "--${option}=${shader_${key}}")
    endif()
  endforeach()
  foreach(define IN LISTS shader_DEFINES)
    list(APPEND words "--define=${define}")
  endforeach()
  foreach(folder IN LISTS shader_INCLUDES)
    get_filename_component(folder "${folder}" ABSOLUTE)
    list(APPEND words "--include=${folder}")
  endforeach()
  set(depfile "")
  if(source MATCHES "\\.[hH][lL][sS][lL]$")
    set(depfile DEPFILE "${CMAKE_CURRENT_BINARY_DIR}/${name}.d")
    list(APPEND words "--depfile=${CMAKE_CURRENT_BINARY_DIR}/${name}.d")
  endif()

  add_custom_command(OUTPUT "${output}" DEPENDS "${source}" "$<TARGET_FILE:dxilkit::program>" ${depfile} VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${output_folder}"
    COMMAND "$<TARGET_FILE:dxilkit::program>" compile "${source}" ${words} -o "${output}")
  add_custom_target(${name} ALL DEPENDS "${output}")
endfunction()
cmake_policy(POP)
