# What is installed, how other builds find it, and the packages that cpack makes of it.
include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/dxilkit)

foreach(target dxilkit dxilkit_shared dxilkit_program)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT dxilkit)
  endif()
endforeach()
install(DIRECTORY include/dxilkit TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The stand-ins get a folder of their own, so that they shadow nothing unasked.
set(compat ${CMAKE_INSTALL_LIBDIR}/dxilkit/compat)
foreach(target dxil dxv)
  if(TARGET ${target})
    install(TARGETS ${target} LIBRARY DESTINATION ${compat} RUNTIME DESTINATION ${compat} ARCHIVE DESTINATION ${compat})
  endif()
endforeach()

if(DXK_PROGRAM)
  install(DIRECTORY hlsl DESTINATION ${CMAKE_INSTALL_DATADIR}/dxilkit)
endif()
if(TARGET dxilkit_manual)
  install(FILES ${PROJECT_BINARY_DIR}/cli/dxilkit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/cli/dxilkit DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${PROJECT_BINARY_DIR}/cli/_dxilkit DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

install(EXPORT dxilkit NAMESPACE dxilkit:: FILE dxilkit-targets.cmake DESTINATION ${package})
write_basic_package_version_file(dxilkit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/dxilkit-config.cmake cmake/dxilkit-shader.cmake
  ${PROJECT_BINARY_DIR}/dxilkit-config-version.cmake DESTINATION ${package})

# Paths are relative to the file, so that an unpacked archive works wherever it is.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/dxilkit.pc.in dxilkit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/dxilkit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_CONTACT "The dxilkit developers")
  set(CPACK_PACKAGE_DESCRIPTION
    "Compiles LLVM IR and HLSL to DXIL, and validates, signs, disassembles,\nassembles, reflects, edits and runs it.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS clang-22)
  include(CPack)
endif()
