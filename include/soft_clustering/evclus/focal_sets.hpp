#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/core/errors.hpp"

namespace soft_clustering {

/// A set of clusters, in ascending order.
using FocalSet = std::vector<int>;

/// Which sets of clusters may carry mass. The K singletons and the whole frame Ω always do.
class FocalSets {
 public:
  static constexpr Index most_clusters_for_full = 8;
  static constexpr Index most_for_pairs =
      1024;  ///< focal sets, that is; 44 clusters with all pairs

  static FocalSets simple() { return {}; }

  /// Also every pair of clusters, for objects that lie between two.
  static FocalSets pairs() { return FocalSets(2); }

  /// Also these pairs, numbered as in a fit with the simple sets.
  static FocalSets pairs(std::vector<std::pair<int, int>> chosen) {
    FocalSets sets;
    sets.chosen_ = std::move(chosen);
    return sets;
  }

  /// All 2^K subsets.
  static FocalSets full() { return FocalSets(3).with_empty_set(); }

  /// Also the empty set, for outliers.
  FocalSets with_empty_set() const {
    FocalSets sets = *this;
    sets.empty_set_ = true;
    return sets;
  }

  FocalSets() = default;

  /// The same without pairs and larger sets. Its list is the start of this one's.
  FocalSets base() const { return empty_set_ ? simple().with_empty_set() : simple(); }

  /// One for each column of the masses: the singletons, Ω, ∅, the pairs, then larger sets.
  std::vector<FocalSet> list(Index n_clusters) const {
    const auto k = static_cast<int>(n_clusters);
    check_size(n_clusters);
    std::vector<FocalSet> sets(k + 1);
    for (int a = 0; a < k; ++a) {
      sets[a] = {a};
      sets[k].push_back(a);
    }
    if (empty_set_) sets.emplace_back();
    const auto add = [&](const FocalSet& set) {
      if (std::find(sets.begin(), sets.end(), set) == sets.end()) sets.push_back(set);
    };
    for (const auto& [a, b] : chosen_) {
      if (std::min(a, b) < 0 || std::max(a, b) >= k || a == b) {
        detail::refuse("the focal pair (", a, ", ", b,
                       ") must be two different clusters from 0 to ", k - 1);
      }
      add({std::min(a, b), std::max(a, b)});
    }
    for (int a = 0; depth_ >= 2 && a < k; ++a) {
      for (int b = a + 1; b < k; ++b) add({a, b});
    }
    for (std::size_t s = k + 1; depth_ == 3 && s < sets.size(); ++s) {  // grows as it goes
      for (int next = sets[s].empty() ? k : sets[s].back() + 1; next < k; ++next) {
        FocalSet larger = sets[s];
        larger.push_back(next);
        add(larger);
      }
    }
    return sets;
  }

 private:
  explicit FocalSets(int depth) : depth_(depth) {}

  void check_size(Index k) const {
    if (depth_ == 3 && k > most_clusters_for_full) {
      detail::refuse("n_clusters is ", k, ", but the full power set allows at most ",
                     most_clusters_for_full);
    }
    const Index n_pairs = depth_ >= 2 ? k * (k - 1) / 2 : std::ssize(chosen_);
    if (n_pairs > 0 && k + 2 + n_pairs > most_for_pairs) {
      detail::refuse(n_pairs, " pairs of ", k, " clusters make more than ", most_for_pairs,
                     " focal sets");
    }
  }

  int depth_ = 1;  // 2 adds all pairs, and 3 all larger sets too
  bool empty_set_ = false;
  std::vector<std::pair<int, int>> chosen_;
};

namespace detail {

inline bool disjoint(const FocalSet& a, const FocalSet& b) {
  return std::find_first_of(a.begin(), a.end(), b.begin(), b.end()) == a.end();
}

/// n rows with all their mass on Ω.
inline Eigen::MatrixXd vacuous_masses(Index n, Index n_clusters, Index n_sets) {
  Eigen::MatrixXd masses = Eigen::MatrixXd::Zero(n, n_sets);
  std::fill_n(masses.data() + n_clusters * n, n, 1.0);
  return masses;
}

/// Scales each row to sum to 1. A row of zeros becomes uniform.
template <class Scalar>
void normalise_rows(Matrix<Scalar>& matrix) {
  for (Index i = 0; i < matrix.rows(); ++i) {
    Scalar total = 0;
    for (Index a = 0; a < matrix.cols(); ++a) total += matrix(i, a);
    for (Index a = 0; a < matrix.cols(); ++a)
      matrix(i, a) = total > 0 ? matrix(i, a) / total : Scalar(1) / matrix.cols();
  }
}

/// Refuses a matrix whose rows are not mass functions over `n_sets` focal sets.
template <class Scalar>
void check_masses(const char* name, const Matrix<Scalar>& masses, Index n_sets) {
  if (masses.cols() != n_sets)
    refuse(name, " has ", masses.cols(), " columns for ", n_sets, " focal sets");
  require_finite(name, masses);
  for (Index i = 0; i < masses.rows(); ++i) {
    double total = 0;
    bool negative = false;
    for (Index a = 0; a < n_sets; ++a) {
      total += masses(i, a);
      negative = negative || masses(i, a) < 0;
    }
    if (negative || std::abs(total - 1) > 1e-4) {
      refuse("row ", i, " of ", name, " must have no negative entry, and sum to 1");
    }
  }
}

}  // namespace detail
}  // namespace soft_clustering
