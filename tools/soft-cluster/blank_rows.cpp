#include "blank_rows.hpp"

#include <algorithm>
#include <cmath>

#include "input/cells.hpp"

namespace tool {
namespace {

std::vector<bool> blank_objects(const Dataset& data) {
  std::vector<bool> blank(data.n_objects, true);
  if (data.is_thin_list()) {
    for (const auto& [i, j, d] : data.pairs) {
      if (!std::isnan(d)) blank[i] = blank[j] = false;
    }
    return blank;
  }
  const bool has_features = data.form == Form::features;
  const std::size_t width = has_features ? data.values.columns : data.n_objects;
  for (std::size_t i = 0; i < data.n_objects; ++i) {
    for (std::size_t j = 0; j < width && blank[i]; ++j) {
      blank[i] = has_features ? std::isnan(data.values(i, j))
                              : i == j || std::isnan(data.dissimilarity(i, j));
    }
  }
  return blank;
}

}  // namespace

BlankRows::BlankRows(const Dataset& data) {
  if (data.n_missing == 0) return;
  is_blank_ = blank_objects(data);
  const std::size_t count = std::count(is_blank_.begin(), is_blank_.end(), true);
  if (count == data.n_objects) throw InputError("all values are missing");
  for (std::size_t i = 0; count > 0 && data.form == Form::features && i < data.n_objects; ++i) {
    if (!is_blank_[i]) kept_.push_back(i);
  }
}

Numbers BlankRows::without(const Numbers& rows) const {
  if (kept_.empty() || rows.rows != is_blank_.size()) return rows;
  std::vector<double> values;
  values.reserve(kept_.size() * rows.columns);
  for (std::size_t j = 0; j < rows.columns; ++j) {
    for (const std::size_t i : kept_) values.push_back(rows(i, j));
  }
  return Numbers::owning(std::move(values), kept_.size(), rows.columns, true);
}

Problem BlankRows::without(Problem problem) const {
  if (kept_.empty()) return problem;
  problem.rows = kept_;
  problem.values = without(problem.values);
  problem.start = without(problem.start);
  problem.has_gaps =
      problem.data.n_missing > (is_blank_.size() - kept_.size()) * problem.data.values.columns;
  const auto keep = [&](auto& each_row) {
    if (each_row.empty()) return;
    for (std::size_t s = 0; s < kept_.size(); ++s) each_row[s] = each_row[kept_[s]];
    each_row.resize(kept_.size());
  };
  keep(problem.weights);
  keep(problem.known);
  const auto place = [&](std::size_t i) {
    return std::lower_bound(kept_.begin(), kept_.end(), i) - kept_.begin();
  };
  for (std::vector<ObjectPair>* pairs : {&problem.must_link, &problem.cannot_link}) {
    for (auto& [i, j] : *pairs) {
      if (is_blank_[i] || is_blank_[j]) {
        throw InputError(in_quotes(problem.data.name(is_blank_[i] ? i : j)),
                         " has a constraint, but no values");
      }
      std::tie(i, j) = std::pair(place(i), place(j));
    }
  }
  return problem;
}

Numbers BlankRows::spread(const Numbers& rows, std::size_t first_column, std::size_t width) const {
  if (rows.rows == 0) return rows;
  const std::size_t n = is_blank_.size();
  std::vector<double> values(n * width, missing_value);
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t s = 0; s < kept_.size(); ++s)
      values[j * n + kept_[s]] = rows(s, first_column + j);
  }
  return Numbers::owning(std::move(values), n, width, true);
}

Clustering BlankRows::put_back(Clustering result) const {
  std::vector<std::vector<std::size_t>*> lists{&result.outliers};
  for (auto& typical : result.representatives) lists.push_back(&typical);
  if (!kept_.empty()) {
    std::vector<int> labels(is_blank_.size());
    for (std::size_t s = 0; s < kept_.size(); ++s) labels[kept_[s]] = result.labels[s];
    result.labels = std::move(labels);
    for (Numbers* rows : {&result.memberships, &result.outlyingness, &result.typicality,
                          &result.beliefs, &result.plausibilities}) {
      *rows = spread(*rows, 0, rows->columns);
    }
    for (ResultColumn& detail : result.details)
      detail = {detail.name, spread(detail.values, detail.column, 1)};
    for (auto* list : lists) {
      for (std::size_t& i : *list) i = kept_[i];
    }
  }
  if (is_blank_.empty()) return result;
  for (std::size_t i = 0; i < is_blank_.size(); ++i) {
    if (is_blank_[i]) result.labels[i] = Clustering::no_cluster;
  }
  for (auto* list : lists) std::erase_if(*list, [&](std::size_t i) { return is_blank_[i]; });
  return result;
}

}  // namespace tool
