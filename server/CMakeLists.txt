bilayer_library(bilayer_server DIRECTORY server
  SOURCES batcher.cc job.cc messages.cc private_mode.cc server.cc service.cc stream_call.cc
  PUBLIC bilayer_models bilayer_proto absl::synchronization
  PRIVATE gRPC::grpc++_reflection utf8_range::utf8_validity)

bilayer_program(bilayer-server SOURCES main.cc
  LIBRARIES bilayer_server absl::log_initialize CLI11::CLI11)
