add_subdirectory(io)

bilayer_library(bilayer_features DIRECTORY core/features
  SOURCES avblock.cc columns.cc dct.cc descriptors.cc dwt.cc hog.cc homology_index.cc profile_depth.cc
          pse_pssm.cc scaler.cc
  PUBLIC bilayer_io hwy::hwy)

bilayer_library(bilayer_evaluation DIRECTORY core/evaluation SOURCES metrics.cc)

bilayer_library(bilayer_hypergraph DIRECTORY core/hypergraph USES_TORCH
  SOURCES hypergraph.cc neighbour_index.cc packed_points.cc packed_rows.cc parallel.cc point_rows.cc
          principal_axes.cc propagate.cc select.cc shortlist.cc sketches.cc
  PUBLIC bilayer_features
  PRIVATE absl::fixed_array)

# All that the server's library knows of a model.
bilayer_library(bilayer_model_interface DIRECTORY core/models SOURCES model.cc PUBLIC bilayer_io absl::time)

bilayer_library(bilayer_models DIRECTORY core/models USES_TORCH
  SOURCES bilstm.cc capsnet.cc conv_compile.cc conv_kernel.cc conv_member.cc conv_net.cc
          drhgnn.cc drhgnn_member.cc frozen_drhgnn.cc fusion.cc
          homology_member.cc loaded_model.cc matrix.cc member.cc model_file.cc network_member.cc
          packed_batch.cc packed_drhgnn.cc stored_model.cc tensors.cc
  PUBLIC bilayer_hypergraph bilayer_model_interface nlohmann_json::nlohmann_json
  PRIVATE absl::str_format ${XXHASH_LIBRARY})

bilayer_library(bilayer_training DIRECTORY core/training USES_TORCH
  SOURCES aaindex.cc adamw.cc dataset.cc fit.cc fit_conv_nets.cc fit_drhgnn.cc fit_embedding.cc
          fit_fusion.cc fit_networks.cc loop.cc recipe.cc sweep.cc sweep_output.cc
  PUBLIC bilayer_evaluation bilayer_models
  PRIVATE absl::flat_hash_map absl::flat_hash_set absl::str_format absl::time ${XXHASH_LIBRARY})
