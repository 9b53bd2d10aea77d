find_package(GTest CONFIG REQUIRED)

bilayer_library(bilayer_test_support DIRECTORY tests/support
  SOURCES proteins.cc
  PUBLIC bilayer_io GTest::gmock_main
  PRIVATE absl::str_format)
target_compile_definitions(bilayer_test_support PRIVATE BILAYER_ROOT="${PROJECT_SOURCE_DIR}")

add_subdirectory(io)
bilayer_program(core_test
  SOURCES descriptors_test.cc distances_test.cc homology_test.cc metrics_test.cc pssm_row_test.cc
  LIBRARIES bilayer_evaluation bilayer_hypergraph bilayer_test_support)
bilayer_program(model_test USES_TORCH
  SOURCES aaindex_test.cc attachment_test.cc fusion_test.cc model_test.cc network_test.cc
          training_test.cc
  LIBRARIES bilayer_training bilayer_test_support)
bilayer_program(batcher_test SOURCES batcher_test.cc LIBRARIES bilayer_server GTest::gmock_main)
bilayer_program(overload_test
  SOURCES overload_test.cc wire_test.cc
  LIBRARIES bilayer_server bilayer_test_support absl::log_globals)
bilayer_program(service_test
  SOURCES client_test.cc service_test.cc
  LIBRARIES bilayer_client bilayer_models bilayer_server bilayer_test_support)
bilayer_program(describe_on_every_target SOURCES describe_on_every_target.cc LIBRARIES bilayer_features)

if(CMAKE_CXX_FLAGS MATCHES "sanitize=thread")
  foreach(program IN ITEMS batcher_test overload_test)
    target_sources(${program} PRIVATE support/tsan_hooks.cc)
    set_target_properties(${program} PROPERTIES ENABLE_EXPORTS ON)
  endforeach()
endif()

add_custom_target(tests
  DEPENDS io_test core_test model_test batcher_test overload_test service_test describe_on_every_target)
