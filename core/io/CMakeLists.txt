bilayer_library(bilayer_io DIRECTORY core/io
  SOURCES alignment_reader.cc asn_scanner.cc atomic_file.cc cells.cc checkpoint_reader.cc
          fasta_reader.cc foreign_format.cc format.cc labelled_proteins.cc labels.cc
          line_reader.cc machine.cc mtx_reader.cc paths.cc profile.cc protein.cc pssm_reader.cc
          pssm_row.cc pssm_row_scan.cc record_reader.cc score_check.cc score_evidence.cc sequence.cc
          table_header.cc table_rows.cc type_names.cc
  PUBLIC absl::status absl::status_macros absl::statusor absl::strings
  PRIVATE absl::flat_hash_map absl::function_ref hwy::hwy ZLIB::ZLIB)
