# Declares Bilayer's targets so that each can include only what it is allowed to use.
#
# The source root is on no include path. Each library instead offers a folder that holds a link to
# its own directory alone, so including a header of a library that is not linked fails to compile.
# The environment keeps LibTorch's and Protobuf's headers in one include folder, so those two are
# fenced off by headers that raise an error and come first in the search.

function(bilayer_fence name)
  set(folder ${PROJECT_BINARY_DIR}/fences/${name})
  foreach(header IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${folder}/${header} CONTENT "#error \"This target may not use ${name}\"\n")
  endforeach()
endfunction()
bilayer_fence(LibTorch c10/macros/Export.h c10/macros/Macros.h)
bilayer_fence(Protobuf google/protobuf/port_def.inc)

function(bilayer_configure target uses_torch)
  if(uses_torch)
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/fences/Protobuf)
    target_link_libraries(${target} PRIVATE torch)
  else()
    target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/fences/LibTorch)
  endif()
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${BILAYER_WERROR}>:-Werror>)
endfunction()

# bilayer_library(<name> DIRECTORY <from the root> SOURCES ... [USES_TORCH] [PUBLIC ...] [PRIVATE ...])
function(bilayer_library name)
  cmake_parse_arguments(arg USES_TORCH DIRECTORY "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  set(view ${PROJECT_BINARY_DIR}/views/${name})
  cmake_path(GET arg_DIRECTORY PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${arg_DIRECTORY} ${view}/${arg_DIRECTORY} SYMBOLIC)
  list(TRANSFORM arg_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/${arg_DIRECTORY}/ REGEX "^[^/]")
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${view}>)
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  bilayer_configure(${name} ${arg_USES_TORCH})
endfunction()

# bilayer_program(<name> SOURCES ... [USES_TORCH] LIBRARIES ...)
function(bilayer_program name)
  cmake_parse_arguments(arg USES_TORCH "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${arg_SOURCES})
  # A protein in flight is dozens of small objects, which one thread makes and another frees. A
  # sanitizer brings its own allocator.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    target_link_libraries(${name} PRIVATE ${TCMALLOC_LIBRARY})
  endif()
  # PyTorch's wheel exports a broken copy of std::filesystem, so the real one must be found first.
  target_link_libraries(${name} PRIVATE $<$<PLATFORM_ID:Linux>:stdc++> ${arg_LIBRARIES})
  # Every library that is loaded adds to the start-up time.
  target_link_options(${name} PRIVATE LINKER:$<IF:$<PLATFORM_ID:Darwin>,-dead_strip_dylibs,--as-needed>)
  bilayer_configure(${name} ${arg_USES_TORCH})
endfunction()
