#include "report/projection.hpp"

#include <algorithm>
#include <cmath>
#include <soft_clustering/map.hpp>
#include <soft_clustering/preparation/prepare.hpp>

#include "input/numbers_source.hpp"
#include "messages.hpp"

namespace tool {
namespace {

// A page stays light with the first, and the map's n² work takes about a second with the second.
constexpr std::size_t most_plain = 3000, most_mapped = 1200;

Eigen::MatrixXd rows_of(const Numbers& values, const std::vector<std::size_t>& rows) {
  Eigen::MatrixXd taken(rows.size(), values.columns);
  for (std::size_t s = 0; s < rows.size(); ++s) {
    for (std::size_t j = 0; j < values.columns; ++j) taken(s, j) = values(rows[s], j);
  }
  return taken;
}

Projection plain_features(const Dataset& data, const Clustering& result) {
  const bool has_two = data.values.columns == 2;
  Projection map{.sample = sample_objects(result, most_plain),
                 .x_title = data.columns[0],
                 .y_title = has_two ? data.columns[1] : "row",
                 .method = "The features as they are."};
  for (const std::size_t i : map.sample) {
    map.points.push_back({data.values(i, 0), has_two ? data.values(i, 1) : i + 1.0});
  }
  return map;
}

sc::ObjectMap map_of(const ReportInput& input, const std::vector<std::size_t>& sample) {
  if (input.data.form != Form::features) {
    const auto between = [&](sc::Index s, sc::Index t) {
      return input.data.dissimilarity(sample[s], sample[t]);
    };
    return sc::map_objects(sc::pairwise(std::ssize(sample), between));
  }
  if (input.has_profiles)
    return sc::map_objects(NumbersSource(profiles_of(input.clustered, sample)));
  const bool is_own = input.metric == "manhattan" || input.metric == "cosine";
  return sc::map_objects(rows_of(input.clustered, sample),
                         is_own ? sc::metric_named(input.metric) : sc::Metric::euclidean);
}

}  // namespace

std::vector<std::size_t> sample_objects(const Clustering& result, std::size_t budget) {
  const std::vector<std::uint64_t> sizes = result.sizes();
  const std::size_t least_share = budget / (4 * sizes.size());
  const bool has_few_outliers = 20 * result.outliers.size() <= budget;
  std::vector<std::uint64_t> credit(sizes.size());
  std::vector<std::size_t> sample;
  for (std::size_t i = 0; i < result.labels.size(); ++i) {
    const int k = result.labels[i];
    if (k == Clustering::no_cluster) continue;
    const std::uint64_t share = (sizes[k] * budget - 1) / result.labels.size() + 1;
    credit[k] += std::max<std::uint64_t>(share, least_share);
    const bool is_due = credit[k] >= sizes[k];
    if (is_due) credit[k] -= sizes[k];
    if (is_due || (has_few_outliers && result.is_outlier(i))) sample.push_back(i);
  }
  return sample;
}

Projection project(const ReportInput& input) {
  constexpr std::size_t most_cells = 4'000'000, fewest = 100;
  const Dataset& data = input.data;
  const bool has_features = data.form == Form::features;
  if (has_features && data.values.columns <= 2 && data.categories.empty())
    return plain_features(data, input.result);
  const std::size_t affordable = most_cells / std::max<std::size_t>(input.clustered.columns, 1);
  Projection map{sample_objects(input.result, std::clamp(affordable, fewest, most_mapped))};
  if (map.sample.empty()) return map;
  const sc::ObjectMap found = map_of(input, map.sample);
  for (const auto& point : found.points.rowwise()) map.points.push_back({point[0], point[1]});

  const auto percent = [](double share) { return concat(std::round(100 * share), '%'); };
  const std::string linear =
      has_features ? "principal components" : "coordinates of classical multidimensional scaling";
  if (found.is_linear) {
    const auto title = [&](int axis) {
      return concat("axis ", axis + 1, " (", percent(found.variance_shares[axis]),
                    " of the variance)");
    };
    std::tie(map.kind, map.x_title, map.y_title) =
        std::tuple(Projection::distances, title(0), title(1));
    map.method = concat("The first two ", linear, '.');
  } else {
    map.kind = Projection::neighbours;
    map.method =
        concat("By t-SNE, as two ", linear, " would mix up neighbours. It shows who is near whom; ",
               "the sizes of groups and the gaps between them mean nothing.");
  }
  map.method += concat(' ', percent(found.neighbours_kept), " of near neighbours are drawn near.");
  if (!has_features && data.n_missing > 0) map.method += " Unknown pairs count as the mean.";
  return map;
}

Numbers profiles_of(const Numbers& values, const std::vector<std::size_t>& rows) {
  return to_numbers(sc::prepare(rows_of(values, rows), {.standardize_rows = true}));
}

}  // namespace tool
