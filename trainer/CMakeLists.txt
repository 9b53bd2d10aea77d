bilayer_program(bilayer-train SOURCES main.cc LIBRARIES bilayer_training CLI11::CLI11)
target_compile_definitions(bilayer-train PRIVATE BILAYER_VERSION="${PROJECT_VERSION}")
