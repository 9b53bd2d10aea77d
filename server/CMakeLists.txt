bilayer_library(bilayer_server DIRECTORY server
  SOURCES admission.cc batcher.cc engine.cc job.cc listening.cc log.cc messages.cc metrics.cc
          open_calls.cc private_mode.cc server.cc service.cc stream_call.cc wire.cc
  PUBLIC bilayer_model_interface bilayer_proto absl::log_sink_registry absl::synchronization
  PRIVATE bilayer_features gRPC::grpc++_reflection nlohmann_json::nlohmann_json prometheus-cpp::pull
          utf8_range::utf8_validity)

bilayer_program(bilayer-server SOURCES main.cc
  LIBRARIES bilayer_models bilayer_server absl::log_globals absl::log_initialize CLI11::CLI11)
