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
  /// The largest K for full().
  static constexpr Index most_clusters_for_full = 8;

  /// The most focal sets of a family with pairs. That is 44 clusters with all their pairs.
  static constexpr Index most_for_pairs = 1024;

  /// The singletons and Ω alone.
  static FocalSets simple() { return {}; }

  /// Also every pair of clusters, for objects that lie between two.
  static FocalSets pairs() { return FocalSets(2); }

  /// Also these pairs, numbered as in a fit with the simple sets.
  static FocalSets pairs(std::vector<std::pair<int, int>> chosen) {
    FocalSets sets;
    sets.chosen_ = std::move(chosen);
    return sets;
  }

  /// Also the pairs of clusters that a fit with the simple sets finds to be neighbours. There are
  /// fewer than 2 K of those.
  static FocalSets neighbouring_pairs() {
    FocalSets sets;
    sets.neighbours_ = true;
    return sets;
  }

  /// The family whose list(n_clusters) is `sets`.
  /// @throws std::invalid_argument if there is none.
  static FocalSets from_list(const std::vector<FocalSet>& sets, Index n_clusters) {
    FocalSets found;
    for (Index s = n_clusters + 1; s < std::ssize(sets); ++s) {
      if (sets[s].empty()) found.empty_set_ = true;
      if (sets[s].size() == 2) found.chosen_.emplace_back(sets[s][0], sets[s][1]);
    }
    if (std::ssize(sets) > n_clusters + 1 && sets.back().size() > 2) found = full();
    if (n_clusters < 1 || n_clusters >= std::ssize(sets) || found.list(n_clusters) != sets)
      detail::refuse("the focal sets are not those of any fit of ", n_clusters, " clusters");
    return found;
  }

  /// All 2^K subsets.
  static FocalSets full() { return FocalSets(3).with_empty_set(); }

  /// Also the empty set, for outliers.
  FocalSets with_empty_set() const {
    FocalSets sets = *this;
    sets.empty_set_ = true;
    return sets;
  }

  /// The same as simple().
  FocalSets() = default;

  /// Whether a fit has yet to choose the pairs. Until then list() has none.
  bool awaits_neighbours() const { return neighbours_; }

  /// Whether ∅ is among them.
  bool has_empty_set() const { return empty_set_; }

  /// The same without pairs and larger sets. Its list is the start of this one's.
  FocalSets base() const { return empty_set_ ? simple().with_empty_set() : simple(); }

  /// One for each column of the masses: the singletons, Ω, ∅, the pairs, then larger sets.
  /// It throws as check() does.
  std::vector<FocalSet> list(Index n_clusters) const {
    const auto k = static_cast<int>(n_clusters);
    check(n_clusters);
    std::vector<FocalSet> sets(k + 1);
    for (int a = 0; a < k; ++a) {
      sets[a] = {a};
      sets[k].push_back(a);
    }
    if (empty_set_) sets.emplace_back();
    const auto add = [&](const FocalSet& set) {
      if (std::find(sets.begin(), sets.end(), set) == sets.end()) sets.push_back(set);
    };
    for (const auto& [a, b] : chosen_) add({std::min(a, b), std::max(a, b)});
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

  /// @throws std::invalid_argument if the sets are too many, or a chosen pair is not two of the k
  /// clusters.
  void check(Index k) const {
    if (depth_ == 3 && k > most_clusters_for_full) {
      detail::refuse("n_clusters is ", k, ", but the full power set allows at most ",
                     most_clusters_for_full);
    }
    const auto real_k = static_cast<double>(k);
    const double n_pairs =
        depth_ >= 2 ? real_k * (real_k - 1) / 2 : static_cast<double>(chosen_.size());
    if (n_pairs > 0 && real_k + 2 + n_pairs > most_for_pairs) {
      detail::refuse(n_pairs, " pairs of ", k, " clusters make more than ", most_for_pairs,
                     " focal sets");
    }
    for (const auto& [a, b] : chosen_) {
      if (std::min(a, b) < 0 || std::max(a, b) >= k || a == b) {
        detail::refuse("the focal pair (", a, ", ", b,
                       ") must be two different clusters from 0 to ", k - 1);
      }
    }
  }

 private:
  explicit FocalSets(int depth) : depth_(depth) {}

  int depth_ = 1;  // 2 adds all pairs, and 3 all larger sets too
  bool empty_set_ = false, neighbours_ = false;
  std::vector<std::pair<int, int>> chosen_;
};

namespace detail {

inline bool disjoint(const FocalSet& a, const FocalSet& b) {
  return std::find_first_of(a.begin(), a.end(), b.begin(), b.end()) == a.end();
}

/// A fit may leave this share of an object's largest mass on any cluster, however far.
inline constexpr double trace_of_mass = 0.05;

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
    constexpr double rounding = 1e-4;  // of masses that were printed, or kept in float
    if (negative || std::abs(total - 1) > rounding) {
      refuse("row ", i, " of ", name, " must have no negative entry, and sum to 1");
    }
  }
}

}  // namespace detail
}  // namespace soft_clustering
