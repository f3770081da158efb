include(${CMAKE_CURRENT_LIST_DIR}/dxilkit-targets.cmake)
if(TARGET dxilkit::program)
  include(${CMAKE_CURRENT_LIST_DIR}/dxilkit-shader.cmake)
endif()
