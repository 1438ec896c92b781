#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "soft_clustering/credal/conflict.hpp"
#include "soft_clustering/dissimilarity/typicality.hpp"

namespace soft_clustering {

namespace detail {

/// The focal sets of a partition, and their conflict, which takes K² steps to set up.
struct FocalFamily {
  template <class Conflict>
  static std::shared_ptr<const FocalFamily> make(Index n_clusters, const FocalSets& focal_sets) {
    require_at_least("n_clusters", n_clusters, 1);
    const std::vector<FocalSet> sets = focal_sets.list(n_clusters);
    return std::make_shared<const FocalFamily>(FocalFamily{n_clusters, sets, Conflict(sets)});
  }

  Index n_clusters;
  std::vector<FocalSet> sets;
  std::function<Eigen::MatrixXd(const Eigen::MatrixXd&)> conflict;
};

}  // namespace detail

/// A mass function for each object, and what follows from those.
template <class Scalar = double>
class CredalPartition {
 public:
  /// Objects, by their rows from 0.
  using Members = std::vector<Index>;

  /// `masses` has a column for each of focal_sets.list(n_clusters). The last argument names the
  /// policy that conflict() uses.
  /// @throws std::invalid_argument unless each row has no negative entry and sums to 1.
  template <ConflictPolicy Conflict = ClosedFormConflict>
  CredalPartition(Matrix<Scalar> masses, Index n_clusters, const FocalSets& focal_sets = {},
                  std::type_identity<Conflict> /*policy*/ = {})
      : CredalPartition(std::move(masses),
                        detail::FocalFamily::make<Conflict>(n_clusters, focal_sets)) {}

  /// For the library, whose partitions share their family, and have outlier scores if it can tell.
  CredalPartition(Matrix<Scalar> masses, std::shared_ptr<const detail::FocalFamily> family,
                  detail::Values typicality = {})
      : masses_(std::move(masses)),
        typicality_(typicality.begin(), typicality.end()),
        n_clusters_(family->n_clusters),
        family_(std::move(family)) {
    detail::check_masses("masses", masses_, std::ssize(focal_sets()));
    if (!typicality.empty() && std::ssize(typicality) != masses_.rows())
      detail::refuse("typicality has ", typicality.size(), " values for ", masses_.rows(),
                     " objects");
  }

  /// n x focal sets.
  const Matrix<Scalar>& masses() const& { return masses_; }
  /// The same by value, from a temporary.
  Matrix<Scalar> masses() && { return std::move(masses_); }

  /// The set of each column of masses().
  const std::vector<FocalSet>& focal_sets() const& { return family_->sets; }
  /// The same by value, from a temporary.
  std::vector<FocalSet> focal_sets() && { return family_->sets; }

  /// K.
  Index n_clusters() const { return n_clusters_; }

  /// n: the mass on Ω.
  Vector<Scalar> ignorance() const { return masses_.col(n_clusters_); }

  /// n: the mass on ∅, or 0 if that is not a focal set.
  Vector<Scalar> empty_mass() const {
    return weighted([](const FocalSet& set) { return set.empty(); });
  }

  /// n: the mass that says the object is in one of these clusters.
  /// @throws std::invalid_argument for a cluster that is not from 0 to K - 1.
  Vector<Scalar> belief(const FocalSet& clusters) const {
    check(clusters);
    return weighted([&](const FocalSet& set) {
      return !set.empty() && std::all_of(set.begin(), set.end(),
                                         [&](int k) { return !detail::disjoint({k}, clusters); });
    });
  }

  /// n: the mass that does not rule these clusters out.
  /// @throws std::invalid_argument for a cluster that is not from 0 to K - 1.
  Vector<Scalar> plausibility(const FocalSet& clusters) const {
    check(clusters);
    return weighted([&](const FocalSet& set) { return !detail::disjoint(set, clusters); });
  }

  /// n x K: the belief in each single cluster.
  Matrix<Scalar> belief() const {
    return n_clusters_ == 1 ? plausibility() : masses_.leftCols(n_clusters_);
  }

  /// n x K: the plausibility of each single cluster.
  Matrix<Scalar> plausibility() const { return spread(false); }

  /// n x K: each set's mass shared equally among its clusters, over 1 - m(∅). Uniform if m(∅) = 1.
  Matrix<Scalar> pignistic() const {
    Matrix<Scalar> shares = spread(true);
    detail::normalise_rows(shares);
    return shares;
  }

  /// n: the cluster of the largest pignistic probability, the lowest on a tie.
  Labels labels() const { return detail::row_argmax(pignistic()); }

  /// For each cluster, the objects whose heaviest focal set is that cluster alone.
  std::vector<Members> lower_approximations() const { return approximations(1); }

  /// For each cluster, the objects whose heaviest focal set contains it.
  std::vector<Members> upper_approximations() const { return approximations(n_clusters_); }

  /// n: from 1 amid a cluster to 0 far from all. Where no dissimilarities say so, it is 1 - m(∅).
  Vector<Scalar> typicality() const {
    if (typicality_.empty()) return weighted([](const FocalSet& set) { return !set.empty(); });
    return Vector<Scalar>::Map(typicality_.data(), masses_.rows());
  }

  /// The objects whose typicality is below 1/2.
  Members outliers() const {
    const Vector<Scalar> scores = typicality();
    Members found;
    for (Index i = 0; i < scores.size(); ++i) {
      if (scores[i] < detail::outlier_threshold) found.push_back(i);
    }
    return found;
  }

  /// n: Σ_A m(A) log |A| / log K, where ∅ counts as Ω. 0 is precise, and 1 says nothing.
  Vector<Scalar> nonspecificity() const {
    return weighted([&](const FocalSet& set) {
      return set.empty() ? 1 : std::log(set.size()) / std::log(std::max<Index>(n_clusters_, 2));
    });
  }

  /// κ_ij: the mass that says objects i and j are in different clusters.
  /// @throws std::invalid_argument unless both are from 0 to n - 1.
  double conflict(Index i, Index j) const {
    if (std::min(i, j) < 0 || std::max(i, j) >= masses_.rows()) {
      detail::refuse("objects ", i, " and ", j, " must both be from 0 to ", masses_.rows() - 1);
    }
    Eigen::MatrixXd theirs(1, masses_.cols());
    for (Index a = 0; a < masses_.cols(); ++a) theirs(a) = masses_(j, a);
    theirs = family_->conflict(theirs);
    double total = 0;
    for (Index a = 0; a < masses_.cols(); ++a) total += masses_(i, a) * theirs(a);
    return total;
  }

 private:
  void check(const FocalSet& clusters) const {
    for (const int k : clusters) {
      if (k < 0 || k >= n_clusters_)
        detail::refuse("cluster ", k, " is not from 0 to ", n_clusters_ - 1);
    }
  }

  template <class Weight>
  Vector<Scalar> weighted(const Weight& weight) const {
    Vector<Scalar> total = Vector<Scalar>::Zero(masses_.rows());
    for (Index a = 0; a < masses_.cols(); ++a)
      total += static_cast<Scalar>(weight(focal_sets()[a])) * masses_.col(a);
    return total;
  }

  Matrix<Scalar> spread(bool shared) const {
    Matrix<Scalar> total = Matrix<Scalar>::Zero(masses_.rows(), n_clusters_);
    for (Index a = 0; a < masses_.cols(); ++a) {
      for (const int k : focal_sets()[a])
        total.col(k) += masses_.col(a) / static_cast<Scalar>(shared ? focal_sets()[a].size() : 1);
    }
    return total;
  }

  std::vector<Members> approximations(Index largest_set) const {
    const Labels heaviest = detail::row_argmax(masses_);
    std::vector<Members> members(n_clusters_);
    for (Index i = 0; i < heaviest.size(); ++i) {
      if (std::ssize(focal_sets()[heaviest[i]]) > largest_set) continue;
      for (const int k : focal_sets()[heaviest[i]]) members[k].push_back(i);
    }
    return members;
  }

  Matrix<Scalar> masses_;
  std::vector<Scalar> typicality_;
  Index n_clusters_;
  std::shared_ptr<const detail::FocalFamily> family_;
};

}  // namespace soft_clustering
