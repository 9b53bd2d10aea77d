#include "core/io/labelled_proteins.h"

#include <map>
#include <set>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status_macros.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/io/labels.h"
#include "core/io/record_reader.h"

namespace bilayer {
namespace {

void Add(const LabelRow& row, std::string_view where, Record record, LabelledProteins& set) {
  if (record.status.ok()) {
    set.proteins.push_back(
        {row.whole_file ? record.id : row.id, row.label, std::move(record.protein)});
  } else {
    set.left_out.emplace_back(record.status.code(),
                              absl::StrCat(where, ": ", record.status.message()));
  }
}

void AddFromFile(const LabelRow& row, LabelledProteins& set) {
  RecordReader reader = RecordReader::FromFile(row.path);
  while (std::optional<Record> record = reader.Next()) {
    if (!row.whole_file && !record->last) {
      set.left_out.push_back(absl::InvalidArgumentError(
          absl::StrCat(row.origin, ": ", row.path, " holds several proteins, expected one")));
      return;
    }
    Add(row, row.path, *std::move(record), set);
  }
}

void DropRepeats(LabelledProteins& set) {
  absl::flat_hash_map<std::string, std::set<std::string>> labels;
  for (const LabelledProtein& one : set.proteins) labels[one.id].insert(one.label);
  std::vector<LabelledProtein> kept;
  for (LabelledProtein& one : set.proteins) {
    const auto node = labels.extract(one.id);
    if (node.empty()) continue;
    if (node.mapped().size() == 1) {
      kept.push_back(std::move(one));
    } else {
      set.left_out.push_back(absl::InvalidArgumentError(
          absl::StrCat(one.id, ": conflicting labels: ", absl::StrJoin(node.mapped(), ", "))));
    }
  }
  set.proteins = std::move(kept);
}

}  // namespace

absl::StatusOr<LabelledProteins> ReadLabelledProteins(const std::string& labels) {
  ABSL_ASSIGN_OR_RETURN(const std::vector<LabelRow> rows, ReadLabels(labels));
  LabelledProteins set;
  for (const LabelRow& row : rows) {
    if (row.id.empty() || row.label.empty()) {
      set.left_out.push_back(absl::InvalidArgumentError(row.origin + ": the id or label is empty"));
    } else if (row.path.empty()) {
      set.left_out.push_back(
          absl::InvalidArgumentError(absl::StrCat(row.origin, ": ", row.id, " has no pssm path")));
    } else {
      AddFromFile(row, set);
    }
  }
  DropRepeats(set);
  return set;
}

}  // namespace bilayer
