// All that the commands need from the library, declared without Eigen or nlohmann-json so that few
// files pay for compiling them.
#pragma once

#include <memory>
#include <soft_clustering/json/model_columns.hpp>
#include <string>
#include <string_view>

#include "clustering.hpp"
#include "settings.hpp"

namespace tool {

struct Model;

struct Problem {
  const Dataset& data;
  Numbers values;  // data.values, or their standardised form
  std::ptrdiff_t k_min = 0;
  std::ptrdiff_t k_max = 0;
  Numbers start{};  // centres or masses; or 0 x 0

  bool scans() const { return k_max > k_min; }
};

struct Fit {
  Clustering result;
  std::shared_ptr<const Model> model;
};

Fit fit_evclus(const Problem& problem, const Settings& settings);
Fit fit_fcm(const Problem& problem, const Settings& settings);

struct Saved {
  std::shared_ptr<const Model> model;
  soft_clustering::ModelColumns columns;
};

std::string save_model(const Saved& saved);
Saved load_model(std::string_view text);
Clustering predict(const Model& model, const Numbers& values, const Settings& settings);

double adjusted_rand_index(const std::vector<int>& a, const std::vector<int>& b);

std::string summary_json(const Clustering& result);

}  // namespace tool
