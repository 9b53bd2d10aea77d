bilayer_library(bilayer_client DIRECTORY client
  SOURCES client.cc connection.cc load_generator.cc predict_run.cc private_server.cc stream.cc
  PUBLIC bilayer_proto absl::time
  PRIVATE absl::random_random absl::synchronization)

bilayer_library(bilayer_cli DIRECTORY client/cli
  SOURCES bench.cc evaluate.cc features.cc info.cc outcome.cc predict.cc scorecard.cc session.cc
          table_writer.cc
  PUBLIC bilayer_client bilayer_evaluation bilayer_features
  PRIVATE nlohmann_json::nlohmann_json)

bilayer_program(bilayer SOURCES cli/main.cc
  LIBRARIES bilayer_cli absl::log_globals absl::log_initialize CLI11::CLI11)
