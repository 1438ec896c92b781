// The Rand index of two credal partitions. Each of its terms is bilinear in two objects' masses, so
// the sum over all pairs comes from sums over the objects.
#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "soft_clustering/credal/credal_partition.hpp"

namespace soft_clustering {
namespace detail {

/// What a credal partition says of pairs. Objects i and j are together with mass Σ_k single_ik
/// single_jk, apart with mass Σ_A masses_iA against_jA, and neither is an outlier with kept_i
/// kept_j.
struct PairEvidence {
  template <class Scalar>
  explicit PairEvidence(const CredalPartition<Scalar>& partition)
      : single(converted<double>(partition.belief())),
        masses(converted<double>(Matrix<Scalar>(partition.masses()))),
        against(ClosedFormConflict(partition.focal_sets())(masses)),
        kept(masses.rows(), 1) {
    for (Index empty = 0; empty < masses.cols(); ++empty) {
      if (!partition.focal_sets()[empty].empty()) continue;
      add_scaled(kept, -1, column(masses, empty));
      for (Index a = 0; a < masses.cols(); ++a)
        add_scaled(column(against, a), -1, column(masses, empty));
      multiply(column(masses, empty), 0);
    }
  }

  Eigen::MatrixXd single, masses, against;
  std::vector<double> kept;
};

/// n: the dot product of each row of x with the same row of y.
inline std::vector<double> row_products(const Eigen::MatrixXd& x, const Eigen::MatrixXd& y) {
  std::vector<double> products(x.rows());
  for (Index c = 0; c < x.cols(); ++c) {
    for (Index i = 0; i < x.rows(); ++i) products[i] += x(i, c) * y(i, c);
  }
  return products;
}

/// Over all i ≠ j, the mass that `a` puts on together times the mass that `b` puts on apart.
inline double together_but_apart(const PairEvidence& a, const PairEvidence& b) {
  double total = 0;
  for (Index k = 0; k < a.single.cols(); ++k) {
    const Values members = column(a.single, k);
    for (Index set = 0; set < b.masses.cols(); ++set)
      total += dot(members, column(b.masses, set)) * dot(members, column(b.against, set));
  }
  return total - dot(row_products(a.single, a.single), row_products(b.masses, b.against));
}

inline double consistency(const PairEvidence& a, const PairEvidence& b) {
  const auto n = static_cast<double>(a.kept.size());
  if (a.kept.size() != b.kept.size())
    refuse("the partitions have ", a.kept.size(), " and ", b.kept.size(), " objects");
  if (n < 2) refuse("the credal Rand index needs at least 2 objects");
  std::vector<double> kept = a.kept;
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] *= b.kept[i];
  const double without_outlier = sum(kept) * sum(kept) - squared_norm(kept);
  return (without_outlier - together_but_apart(a, b) - together_but_apart(b, a)) / (n * (n - 1));
}

inline CredalPartition<double> certain_partition(const Labels& labels) {
  require_not_empty(labels.size(), 1);
  std::unordered_map<int, Index> numbers;
  for (const int label : entries(labels)) numbers.emplace(label, std::ssize(numbers));
  const auto k = static_cast<Index>(numbers.size());
  Eigen::MatrixXd masses = Eigen::MatrixXd::Zero(labels.size(), k + 1);
  for (Index i = 0; i < labels.size(); ++i) masses(i, numbers[labels[i]]) = 1;
  return {std::move(masses), k};
}

}  // namespace detail

/// The consistency index of Denœux, Li and Sriboonchitta (2018), from 0 to 1: one minus the mean,
/// over all pairs of objects, of the conflict between what the two partitions say of that pair.
/// Ignorance conflicts with nothing, so read it together with the nonspecificity. For certain
/// partitions it is the Rand index. Time and memory are linear in n.
/// @throws std::invalid_argument unless both have the same number of objects, and at least 2.
template <class A, class B>
double credal_rand_index(const CredalPartition<A>& a, const CredalPartition<B>& b) {
  return detail::consistency(detail::PairEvidence(a), detail::PairEvidence(b));
}

/// The same against known classes, which may be any integers.
template <class Scalar>
double credal_rand_index(const CredalPartition<Scalar>& partition, const Labels& classes) {
  return credal_rand_index(partition, detail::certain_partition(classes));
}

}  // namespace soft_clustering
