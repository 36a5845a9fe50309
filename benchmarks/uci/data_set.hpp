#pragma once

#include <filesystem>
#include <relent/nn/trainer.hpp>
#include <string>
#include <vector>

namespace relent::uci {

struct DataSet {
  /// In float64.
  nn::Dataset examples;
  /// The test rows of each split.
  std::vector<std::vector<Index>> splits;
};

/// Each NAME that has a NAME.splits, in order.
std::vector<std::string> names_in(const std::filesystem::path& folder);

/// NAME.txt has a row per example, with the target last. NAME.splits has a line per split: its test
/// rows, counted from 0. Numbers are separated by white space, and empty lines are skipped.
DataSet read_data_set(const std::filesystem::path& folder, const std::string& name);

/// The examples other than those rows, and then those.
std::pair<nn::Dataset, nn::Dataset> hold_out(const nn::Dataset& examples,
                                             const std::vector<Index>& rows);

}  // namespace relent::uci
