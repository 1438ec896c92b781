// Groups that are too rare for the sample to show. They are found among the table's outliers.
#pragma once

#include <vector>

#include "soft_clustering/cmwf/start/sample.hpp"
#include "soft_clustering/cmwf/start/wild_clusters.hpp"

namespace soft_clustering::detail {

/// About `most` of the rows that the ranks list, evenly spread, with their weights.
template <class T>
Sample<T> gather_listed(const Points<T>& table, const std::vector<Index>& rows, Index most) {
  const std::vector<double> counts = table.ranks().gather(static_cast<double>(rows.size()));
  const auto before = static_cast<Index>(sum(Values(counts).first(table.ranks().rank())));
  const auto total = static_cast<Index>(sum(counts));
  const Index stride = ceil_div(total, most);
  Eigen::MatrixXd listed = Eigen::MatrixXd::Zero(ceil_div(total, stride), 2);
  for (Index s = 0; s < std::ssize(rows); ++s) {
    if ((before + s) % stride != 0) continue;
    listed((before + s) / stride, 0) = static_cast<double>(table.range().first + rows[s]);
    listed((before + s) / stride, 1) = table.weight_as_given(rows[s]);
  }
  table.ranks().sum(listed);
  return {table, std::vector<Index>(listed.data(), listed.data() + listed.rows()), listed.col(1)};
}

/// The rows of the heaviest tight group among the outliers that are still beyond the fence.
/// `apart` holds the distances between them.
template <class T>
std::vector<Index> heaviest_group(const Points<T>& outliers, const Eigen::MatrixXd& apart,
                                  const Nearest& nearest, double fence) {
  // Squared shares of a row's distance from the centres: all rows within a half are its group, and
  // that is tight if they lie a fifth away on average. Scattered rows lie about a third away.
  constexpr double within = 0.5 * 0.5, tight = 0.2 * 0.2;
  std::vector<Index> best;
  double most = 0;
  for (Index i = 0; i < outliers.rows(); ++i) {
    const double distance = nearest.distance[i];
    if (distance <= fence) continue;
    std::vector<Index> group;
    double weight = 0;
    double spread = 0;
    for (Index other = 0; other < outliers.rows(); ++other) {
      if (apart(other, i) > within * distance) continue;
      group.push_back(other);
      weight += outliers.weights()[other];
      spread += outliers.weights()[other] * apart(other, i);
    }
    if (weight > most && spread <= tight * distance * weight &&
        outliers.count(group) >= least_rows_in_group) {
      std::tie(best, most) = std::pair(std::move(group), weight);
    }
  }
  return best;
}

/// Gives each tight group among the table's rows `outliers` a centre of `start`, heaviest first,
/// while K leaves room. Returns whether any got one.
template <class T>
bool seat_rare_groups(const Points<T>& table, const std::vector<Index>& outliers,
                      BlockScanner<T>& sample, FencedStart<T>& start) {
  constexpr Index most_rows = 1024;  // all their pairs are measured
  constexpr Index at_once = 16;      // rows as centres, which are dense even if the rows are sparse
  if (table.ranks().total(static_cast<double>(outliers.size())) == 0) return false;
  const Sample<T> listed = gather_listed(table, outliers, most_rows);
  const Points<T>& rows = listed.points();
  BlockScanner<T> scanner(rows, sample.geometry(), std::nullopt);
  Eigen::MatrixXd apart(rows.rows(), rows.rows());
  for (Index first = 0; first < rows.rows(); first += at_once) {
    const Index count = std::min(at_once, rows.rows() - first);
    scanner.scan({rows_as_centers(scanner, all_indices(count, first))}, [&](const auto& block) {
      block.view.values.copy_to(&apart(block.first_row, first), block.rows, apart.rows());
    });
  }
  const Index k = start.prototypes.centers.rows();
  std::vector<Index> movable = all_indices(k);
  for (;;) {
    std::vector<Index> group =
        heaviest_group(rows, apart, find_nearest(scanner, start.prototypes), start.fence);
    if (group.empty()) break;
    group.resize(std::min<Index>(std::ssize(group), at_once));  // enough for a start
    const Matrix<T> center = rows_as_centers(scanner, group).colwise().mean();
    if (!move_spare_center(sample, start.prototypes, movable, center)) break;
  }
  return std::ssize(movable) < k;
}

}  // namespace soft_clustering::detail
