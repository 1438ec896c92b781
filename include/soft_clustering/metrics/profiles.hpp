// What the clusters are like, in the columns and units of any table about their objects.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "soft_clustering/preparation/column_sample.hpp"

namespace soft_clustering {

/// The columns of numbers, cluster by cluster. Missing cells do not count.
struct ClusterProfiles {
  Eigen::MatrixXd means{};               ///< K x d; NaN where a cluster has no value
  Eigen::MatrixXd counts{};              ///< K x d: the values in each mean
  Eigen::VectorXd overall_means{};       ///< d
  Eigen::VectorXd overall_deviations{};  ///< d: standard deviations, with divisor n
};

namespace detail {

inline void check_labels(std::span<const int> labels, Index n_rows, Index n_clusters) {
  require_at_least("n_clusters", n_clusters, 1);
  if (std::ssize(labels) != n_rows)
    refuse("there are ", labels.size(), " labels for ", n_rows, " rows");
  for (const int label : labels) {
    if (label >= n_clusters) refuse("the label ", label, " is none of ", n_clusters, " clusters");
  }
}

inline ClusterProfiles profiles_of(const MatrixSource<double>& X, std::span<const int> labels,
                                   Index n_clusters) {
  check_labels(labels, X.rows(), n_clusters);
  const Index d = X.cols();
  std::vector<RunningMoments> overall(d);
  ClusterProfiles profiles{Eigen::MatrixXd::Zero(n_clusters, d),
                           Eigen::MatrixXd::Zero(n_clusters, d), Eigen::VectorXd(d),
                           Eigen::VectorXd(d)};
  for (const int label : labels) {
    if (label >= 0) profiles.counts(label, 0) += 1;
  }
  for (Index j = 1; j < d; ++j) profiles.counts.col(j) = profiles.counts.col(0);
  // Sums are taken about a column's first value and in its unit, which keeps them in range. Those
  // of a sparse table are about 0, so that its absent entries add nothing.
  const bool is_sparse = X.is_sparse();
  const auto see = [&](Index i, Index j, const double& x) {
    if (labels[i] >= 0 && !is_finite(x)) profiles.counts(labels[i], j) -= 1;
    if (labels[i] < 0 || !is_finite(x)) return;
    RunningMoments& moments = overall[j];
    if (moments.count == 0 && !is_sparse) moments.origin = x;
    if (moments.squares == 0 && x != moments.origin) {
      moments.unit = std::abs(x / 2 - moments.origin / 2) + std::numeric_limits<double>::min();
    }
    moments.add(x);
    profiles.means(labels[i], j) += (x - moments.origin) / moments.unit;
  };
  is_sparse ? X.visit_entries(0, X.rows(), see) : for_each_cell(X, see);
  for (Index j = 0; j < d; ++j) {
    overall[j].count = sum(column(profiles.counts, j));
    profiles.overall_means[j] = overall[j].mean();
    profiles.overall_deviations[j] = overall[j].deviation();
    for (Index k = 0; k < n_clusters; ++k) {
      double& mean = profiles.means(k, j);
      mean = profiles.counts(k, j) > 0
                 ? overall[j].origin + overall[j].unit * (mean / profiles.counts(k, j))
                 : std::numeric_limits<double>::quiet_NaN();
    }
  }
  return profiles;
}

/// Keeps the order of rows with equally many missing cells.
inline void sort_by_gaps(const MatrixSource<double>& X, std::vector<Index>& rows) {
  std::map<Index, Index> gaps;
  std::vector<double> cells(X.cols());
  for (const Index i : rows) {
    if (i < 0 || i >= X.rows()) refuse("there is no row ", i, " among ", X.rows());
    X.copy_block(i, 0, as_block(cells.data(), 1, X.cols(), 1));
    gaps[i] = std::count_if(cells.begin(), cells.end(), is_nan<double>);
  }
  std::stable_sort(rows.begin(), rows.end(), [&](Index a, Index b) { return gaps[a] < gaps[b]; });
}

}  // namespace detail

/// The profiles in the n x d table X. A row with a negative label, such as an outlier, is left out.
/// Throws std::invalid_argument unless each row has a label below `n_clusters`.
ClusterProfiles profile_clusters(const MatrixInput auto& X, std::span<const int> labels,
                                 Index n_clusters) {
  return detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
    return detail::profiles_of(source, labels, n_clusters);
  });
}

/// A column of categories, cluster by cluster. Missing cells do not count.
struct CategoryCounts {
  std::vector<int> categories{};  ///< the most frequent ones, ascending
  Eigen::MatrixXd counts{};       ///< K x those categories
  Eigen::VectorXd totals{};       ///< K: the objects of any category

  /// K x categories: the share of each cluster's objects. NaN for a cluster that has none.
  Eigen::MatrixXd shares() const { return counts.array().colwise() / totals.array(); }
};

/// Counts the `most` frequent categories. `codes` number each row's from 0; a negative one is a
/// missing cell. It leaves out rows, and throws, as profile_clusters() does.
inline CategoryCounts count_categories(std::span<const int> codes, std::span<const int> labels,
                                       Index n_clusters, std::size_t most) {
  detail::check_labels(labels, std::ssize(codes), n_clusters);
  CategoryCounts table;
  std::vector<Index> frequencies;
  for (const int code : codes) {
    if (code < 0) continue;
    if (code >= std::ssize(frequencies)) frequencies.resize(std::size_t{1} + code);
    if (frequencies[code]++ == 0) table.categories.push_back(code);
  }
  std::sort(table.categories.begin(), table.categories.end(), [&](int a, int b) {
    return std::pair(-frequencies[a], a) < std::pair(-frequencies[b], b);
  });
  table.categories.resize(std::min(table.categories.size(), most));
  std::sort(table.categories.begin(), table.categories.end());

  std::vector<Index> place(frequencies.size(), -1);
  for (Index c = 0; c < std::ssize(table.categories); ++c) place[table.categories[c]] = c;
  table.counts.setZero(n_clusters, std::ssize(table.categories));
  table.totals.setZero(n_clusters);
  for (std::size_t i = 0; i < codes.size(); ++i) {
    if (codes[i] < 0 || labels[i] < 0) continue;
    table.totals[labels[i]] += 1;
    if (place[codes[i]] >= 0) table.counts(labels[i], place[codes[i]]) += 1;
  }
  return table;
}

/// For each cluster, up to `count` of its rows by their n x K `distances`, the nearest first. It
/// leaves out rows, and throws, as profile_clusters() does.
inline std::vector<std::vector<Index>> nearest_members(const Eigen::MatrixXd& distances,
                                                       std::span<const int> labels,
                                                       std::size_t count) {
  detail::check_labels(labels, distances.rows(), distances.cols());
  std::vector<std::vector<Index>> members(distances.cols());
  for (Index i = 0; i < distances.rows(); ++i) {
    const int k = labels[i];
    if (k < 0) continue;
    const auto is_nearer = [&](Index a, Index b) { return distances(a, k) < distances(b, k); };
    std::vector<Index>& nearest = members[k];
    nearest.insert(std::upper_bound(nearest.begin(), nearest.end(), i, is_nearer), i);
    if (nearest.size() > count) nearest.pop_back();
  }
  return members;
}

/// How many of a cluster's most typical rows to offer to fewest_gaps_first().
inline constexpr std::size_t n_typical_candidates = 100;

/// Of each list of rows of X, the first `count` among those with the fewest missing cells. A row
/// with few cells is near a centre by chance, and a poor example. Throws std::invalid_argument if X
/// lacks a row.
std::vector<std::vector<Index>> fewest_gaps_first(const MatrixInput auto& X,
                                                  std::vector<std::vector<Index>> lists,
                                                  std::size_t count) {
  detail::with_source<double>(X, [&](const MatrixSource<double>& source) {
    for (std::vector<Index>& rows : lists) detail::sort_by_gaps(source, rows);
  });
  for (std::vector<Index>& rows : lists) rows.resize(std::min(rows.size(), count));
  return lists;
}

}  // namespace soft_clustering
