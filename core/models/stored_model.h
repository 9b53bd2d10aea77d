// What a model file means: its classes, members and fusion. docs/model-file.md describes it.
// Like LibTorch, these functions report failure by exception.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/models/fusion.h"
#include "core/models/member.h"
#include "core/models/model_file.h"

namespace bilayer {

struct StoredModel {
  std::string architecture;
  std::vector<std::string> classes;
  std::map<std::string, StoredMember> members;
  Fusion fusion;
  // The lengths of the shortest and longest training proteins.
  int shortest = 0;
  int longest = 0;
  nlohmann::json training;  // For people to read.
};

ModelFile ToFile(const StoredModel& model);
StoredModel FromFile(const ModelFile& file);

}  // namespace bilayer
