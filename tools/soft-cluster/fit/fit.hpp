// All that the commands need from the library, declared without Eigen or nlohmann-json so that few
// files pay for compiling them.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "clustering.hpp"
#include "settings.hpp"

namespace tool {

struct Model;

// How the table is to be prepared. What the user did not ask for gets a note.
ModelColumns plan_columns(const Dataset& data, const Settings& settings,
                          std::vector<std::string>& notes);
Numbers prepared(const Dataset& data, const ModelColumns& columns);
// Prepared rows in the input's units.
Numbers restored(const Numbers& rows, const ModelColumns& columns);
// Points out cells such as -999.
std::vector<std::string> notes_on_strays(const Dataset& data);

struct Problem {
  const Dataset& data;
  Numbers values;  // the features, prepared
  std::ptrdiff_t k_min = 0;
  std::optional<std::ptrdiff_t> k_max{};  // unset leaves the range to the library
  bool has_gaps = false;
  Numbers start{};  // centres or masses; or 0 x 0
  std::vector<double> weights{};
  std::vector<ObjectPair> must_link{};
  std::vector<ObjectPair> cannot_link{};
  std::vector<int> known{};         // each row's cluster, or -1; or empty
  std::vector<std::size_t> rows{};  // the objects of `data` that `values` holds; empty if all

  std::string name(std::size_t i) const { return data.name(rows.empty() ? i : rows[i]); }
  bool scans() const { return k_max != k_min; }
};

struct Fit {
  Clustering result;
  std::shared_ptr<const Model> model;
};

Fit fit_evclus(const Problem& problem, const Settings& settings);
Fit fit_fcm(const Problem& problem, const Settings& settings);

// The library's names, for the command line.
struct Choices {
  std::vector<std::string> metrics;
  std::vector<std::string> weights{};
};

Choices evclus_choices();
Choices fcm_choices();

struct Saved {
  std::shared_ptr<const Model> model;
  ModelColumns columns;
};

std::string save_model(const Saved& saved);
Saved load_model(std::string_view text);
Clustering predict(const Model& model, const Numbers& values, const Settings& settings);
// As --metric names it.
std::string metric_of(const Model& model);

double adjusted_rand_index(const std::vector<int>& a, const std::vector<int>& b);

std::string summary_json(const Dataset& data, const Clustering& result);
// With the replacement character for bytes that are not UTF-8.
std::string valid_utf8(const std::string& text);

}  // namespace tool
