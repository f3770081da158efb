# Builds the HLSL headers into the program, so that it works from any folder.
file(GLOB hlsl_headers CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hlsl_headers})
foreach(header IN LISTS hlsl_headers)
  get_filename_component(name ${header} NAME)
  file(READ ${header} text)
  # Diagnostics and debug information then name the header, not the temporary folder that it is written to.
  string(HEX "#line 1 \"${name}\"\n${text}" bytes)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  string(APPEND header_rows "HEADER(\"${name}\", ${bytes})\n")
endforeach()
file(CONFIGURE OUTPUT hlsl_headers.def CONTENT "${header_rows}")
