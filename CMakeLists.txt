cmake_minimum_required(VERSION 3.28)
project(Bilayer VERSION 0.1.0 LANGUAGES C CXX)

option(BILAYER_WERROR "Treat compiler warnings as errors" OFF)
option(BILAYER_TESTS "Define the tests, which the target `tests` builds" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT DEFINED CMAKE_INSTALL_RPATH)
  # An installed program looks for libraries in its own tree, then where it was built against them.
  set(CMAKE_INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/../lib)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  # Or CMake pads a built program's path with empty entries, which mean the current folder.
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
endif()
# conda-forge brings its own libc++, so what the system's lacks does not matter.
add_compile_definitions($<$<PLATFORM_ID:Darwin>:_LIBCPP_DISABLE_AVAILABILITY>)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)

find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(prometheus-cpp CONFIG REQUIRED)
find_package(Torch REQUIRED)
find_package(ZLIB REQUIRED)
find_library(TCMALLOC_LIBRARY tcmalloc_minimal REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

include(cmake/targets.cmake)
add_subdirectory(core)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(trainer)
if(BILAYER_TESTS)
  add_subdirectory(tests EXCLUDE_FROM_ALL)
  add_subdirectory(benchmarks EXCLUDE_FROM_ALL)
endif()

# The server looks for the shipped model in ../share/bilayer from its own folder.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/bilayer)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/models/default.safetensors
     ${PROJECT_BINARY_DIR}/share/bilayer/default.safetensors SYMBOLIC)

install(TARGETS bilayer bilayer-server bilayer-train)
install(FILES models/default.safetensors LICENSE DESTINATION share/bilayer)
include(cmake/export.cmake)
