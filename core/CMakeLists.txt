bilayer_library(bilayer_io DIRECTORY core/io
  SOURCES atomic_file.cc labelled_proteins.cc labels.cc line_reader.cc machine.cc paths.cc protein.cc
          pssm_reader.cc pssm_row.cc record_reader.cc
  PUBLIC absl::status absl::status_macros absl::statusor absl::strings
  PRIVATE absl::flat_hash_map ZLIB::ZLIB)

bilayer_library(bilayer_features DIRECTORY core/features
  SOURCES avblock.cc dct.cc descriptors.cc dwt.cc hog.cc pse_pssm.cc scaler.cc
  PUBLIC bilayer_io hwy::hwy)

bilayer_library(bilayer_evaluation DIRECTORY core/evaluation SOURCES metrics.cc)

bilayer_library(bilayer_hypergraph DIRECTORY core/hypergraph USES_TORCH
  SOURCES distances.cc hypergraph.cc neighbour_index.cc
  PUBLIC bilayer_features)

bilayer_library(bilayer_models DIRECTORY core/models USES_TORCH
  SOURCES drhgnn.cc drhgnn_member.cc model.cc model_file.cc tensors.cc
  PUBLIC bilayer_hypergraph nlohmann_json::nlohmann_json
  PRIVATE absl::str_format ${XXHASH_LIBRARY})

bilayer_library(bilayer_training DIRECTORY core/training USES_TORCH
  SOURCES adamw.cc dataset.cc fit.cc fit_drhgnn.cc loop.cc
  PUBLIC bilayer_evaluation bilayer_models
  PRIVATE absl::flat_hash_map absl::str_format absl::time ${XXHASH_LIBRARY})
