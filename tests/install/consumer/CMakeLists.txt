cmake_minimum_required(VERSION 4.4)
project(consumer C)

if(DXILKIT_URL)
  include(FetchContent)
  FetchContent_Declare(dxilkit GIT_REPOSITORY ${DXILKIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(dxilkit)
else()
  find_package(dxilkit 0.1 REQUIRED)
endif()

dxilkit_add_shader(fill SOURCE fill.hlsl PROFILE cs_6_6 ENTRY fill DEFINES THREADS=64 INCLUDES include)
add_executable(check check.c)
target_link_libraries(check PRIVATE dxilkit::dxilkit)
