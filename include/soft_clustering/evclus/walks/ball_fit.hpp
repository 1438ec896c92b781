// Round clusters, by k-means and then as a mixture of Gaussians, from dissimilarities alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "soft_clustering/evclus/walks/balls.hpp"
#include "soft_clustering/evclus/walks/ward.hpp"

namespace soft_clustering::detail {

/// What one pass finds about the centres that some chances give.
struct BallState {
  SparseChances chances;
  Centres centres{};
  std::shared_ptr<const Objects> means{};  // the centres as objects, if those are Euclidean
  Eigen::MatrixXd squares{};  // K x n: D² to each centre, as it would be without that object
  std::vector<double>
      trust{};  // n, up to 1; less for an object far out, so that it drags no centre
  std::vector<double> sizes{}, spreads{};  // K: the weight, and the mean D²
  double spread = 0;                       // the mean D² of all
  double dispersion = 0;                   // the variance of D² over its cluster's spread
  double scatter = 0;                      // the sum of D² to the own centres, each capped
  bool one_spread = false;                 // whether all clusters are held to `spread`
};

class BallFit {
 public:
  BallFit(const Objects& objects, std::vector<double> weights, double unit, const Links& links,
          const Threads& threads)
      : weights_(std::move(weights)),
        threads_(threads),
        squares_(objects, unit, threads),
        reconcile_(links, objects.size()) {}

  const MeanSquares& squares() const { return squares_; }

  /// Joins `pieces`, of which there are at least K, into K clusters.
  Labels join(Labels pieces, Index n_clusters) {
    const Index count = pieces.maxCoeff() + 1;
    Centres centres{Shares(count), {}};
    for (Index i = 0; i < pieces.size(); ++i) centres.shares[pieces[i]].push_back({i, weights_[i]});
    const std::vector<double> sizes = normalise(centres.shares);
    const Labels joined = ward(squares_.between(std::move(centres)), sizes, n_clusters);
    for (int& piece : entries(pieces)) piece = joined[piece];
    return pieces;
  }

  /// Every cluster must have an object, and keeps one.
  BallState k_means(const Labels& start, Index n_clusters) {
    return iterate({SparseChances(start)}, n_clusters, [&](const BallState& state) {
      if (!reconcile_.has_links()) return alike(state, 1).chances(state.squares, threads_, true);
      return SparseChances(chances(state, alike(state)).likeliest());
    });
  }

  BallState mixture(BallState start, bool one_spread) {
    start.one_spread = one_spread;
    const Index n_clusters = start.squares.rows();
    return iterate(std::move(start), n_clusters,
                   [&](const BallState& state) { return chances(state, gaussian(state)); });
  }

  /// Clusters of one size and spread, as k-means takes them.
  Balls alike(const BallState& state) const { return alike(state, dimensions(state)); }
  static Balls alike(const BallState& state, double dims) {
    const double steepness = dims / (2 * state.spread);
    Balls balls{state.centres, std::vector<double>(state.sizes.size()), {}};
    for (const double size : state.sizes) balls.steepness.push_back(steepness * shrinkage(size));
    return balls;
  }

  /// Each with its own size and spread.
  Balls gaussian(const BallState& state) const {
    const double half = dimensions(state) / 2;
    Balls balls{state.centres, {}, {}};
    for (std::size_t k = 0; k < state.sizes.size(); ++k) {
      balls.levels.push_back(std::log(state.sizes[k] + prior_size) -
                             half * std::log(state.spreads[k]));
      balls.steepness.push_back(half / state.spreads[k] * shrinkage(state.sizes[k]));
    }
    return balls;
  }

  /// ν, from the variance of each cluster along the line to the nearest other centre. Along that
  /// line, the difference of the two D² changes by twice the gap for each unit of length.
  double dimensions(const BallState& state) const {
    Eigen::MatrixXd between = gaps(state);
    const Index n_clusters = between.cols();
    if (n_clusters == 1) return most_dimensions;
    std::vector<double> shares(n_clusters);
    for_each_cluster(state, [&](Index k) {
      between(k, k) = std::numeric_limits<double>::max();
      const Index other = place_of_least(column(between, k));
      const auto lead = [&](Index i) { return state.squares(other, i) - state.squares(k, i); };
      double mean = 0;
      double variance = 0;
      for (const auto& [i, weight] : state.centres.shares[k]) mean += weight * lead(i);
      for (const auto& [i, weight] : state.centres.shares[k])
        variance += weight * (lead(i) - mean) * (lead(i) - mean);
      const double along = variance / (4 * between(other, k) + least_spread);
      shares[k] = state.sizes[k] * std::min(along / state.spreads[k], 1.0);
    });
    return 1 / std::max(sum(shares) / sum(state.sizes), 1 / most_dimensions);
  }

  /// Round Gaussians in ν dimensions have a dispersion of 2 / ν, where ν is also their spread over
  /// their variance along any line. Other clusters seldom give the same ν both ways.
  bool looks_gaussian(const BallState& state) const {
    double dispersion = 0;
    for (Index i = 0; i < state.chances.size(); ++i) {
      for (const auto& [k, chance] : state.chances.of(i)) {
        const double excess = relative(state, k, i) - 1;
        dispersion += weights_[i] * chance * excess * excess;
      }
    }
    // Two standard errors of that ratio in the plane, and some room for its bias.
    const double margin = 0.1 + 5 / std::sqrt(static_cast<double>(weights_.size()));
    const double ratio = dimensions(state) * dispersion / sum(weights_) / 2;
    return ratio > std::exp(-margin) && ratio < std::exp(margin);
  }

 private:
  static constexpr int most_passes = 60;
  static constexpr double settled = 5e-4;  // the mean change of an object's chances
  static constexpr double least_trust = 1e-4;
  static constexpr double prior_size = 10;     // objects' worth of belief that clusters are alike
  static constexpr double trusted_spread = 4;  // standard deviations of D²
  static constexpr double least_spread = 1e-12, most_dimensions = 1e6;  // for heaps of copies

  /// A centre of N objects is itself uncertain, which adds 1 / N of the spread to D².
  static double shrinkage(double size) { return size / (size + 1); }

  /// How much nearer a centre is to an object for having this share of it, in D².
  static double own_pull(double share) {
    const double rest = std::max(1 - share, 0.5);
    return rest * rest;
  }

  void for_each_cluster(const BallState& state, const std::function<void(Index)>& visit) const {
    const Index k = std::ssize(state.centres.shares);
    threads_.for_each(k, cycles_per_share * state.chances.n_entries() / k, visit);
  }

  /// K x K: centre_gaps of the state's squares. Euclidean means have their distances directly, and
  /// only the entries that were corrected for an object's own pull add to those.
  Eigen::MatrixXd gaps(const BallState& state) const {
    const Shares& shares = state.centres.shares;
    if (!state.means) return centre_gaps(shares, state.squares, threads_);
    Eigen::MatrixXd means = squares_.from(*state.means, state.centres, state.means.get());
    SparseChances by_object;  // the same shares, which each centre has in the order of the objects
    std::vector<std::size_t> next(shares.size());
    for (Index i = 0; i < state.chances.size(); ++i) {
      for (const auto& [k, chance] : state.chances.of(i))
        by_object.add(k, shares[k][next[k]++].weight);
      by_object.end_object();
    }
    for_each_cluster(state, [&](Index a) {
      double* to = &means(0, a);  // the transpose of m gives the same gaps
      for (const auto& [i, weight] : shares[a]) {
        const double excess = state.squares(a, i) * (1 - own_pull(weight));
        for (const auto& [b, theirs] : by_object.of(i)) to[b] += theirs * excess;
      }
    });
    return gaps_from_means(std::move(means));
  }

  static double relative(const BallState& state, Index k, Index i) {
    return state.squares(k, i) * shrinkage(state.sizes[k]) / state.spreads[k];
  }

  SparseChances chances(const BallState& state, const Balls& balls) const {
    return reconcile_(balls.chances(state.squares, threads_), state.squares.rows());
  }

  /// Returns their sums before.
  static std::vector<double> normalise(Shares& shares) {
    std::vector<double> sizes(shares.size());
    for (std::size_t k = 0; k < shares.size(); ++k) {
      for (const Share& share : shares[k]) sizes[k] += share.weight;
      for (Share& share : shares[k]) share.weight /= sizes[k];
    }
    return sizes;
  }

  BallState iterate(BallState state, Index n_clusters,
                    const std::function<SparseChances(const BallState&)>& step) {
    if (state.trust.empty()) state.trust.assign(weights_.size(), 1);
    for (int pass = 0;; ++pass) {
      find_centres(state, n_clusters);
      find_spreads(state);
      if (pass == most_passes) return state;
      SparseChances next = step(state);
      if (!has_every_cluster(next.likeliest(), n_clusters) || moved(state.chances, next) < settled)
        return state;
      state.chances = std::move(next);
    }
  }

  /// The mean total variation.
  double moved(const SparseChances& before, const SparseChances& after) const {
    double kept = 0;
    for (Index i = 0; i < before.size(); ++i) {
      const SparseChances::Entry* now = after.of(i).data();
      const SparseChances::Entry* end = now + after.of(i).size();
      for (const auto& [k, chance] : before.of(i)) {  // both ascend
        while (now != end && now->cluster < k) ++now;
        if (now != end && now->cluster == k) kept += weights_[i] * std::min(chance, now->chance);
      }
    }
    return 1 - kept / sum(weights_);
  }

  /// In many dimensions an object's own pull on a centre would outweigh the evidence, so it is
  /// taken out. Late in k-means most centres keep their shares, and with those their squares.
  void find_centres(BallState& state, Index n_clusters) {
    Shares shares(n_clusters);
    for (Index i = 0; i < state.chances.size(); ++i) {
      for (const auto& [k, chance] : state.chances.of(i))
        shares[k].push_back({i, chance * weights_[i] * state.trust[i]});
    }
    state.sizes = normalise(shares);
    std::vector<Index> changed;
    for (Index k = 0; k < n_clusters; ++k) {
      if (state.squares.size() == 0 || shares[k] != state.centres.shares[k]) changed.push_back(k);
    }
    state.means = squares_.means(shares);
    state.centres.shares = std::move(shares);
    squares_.update(state.centres, state.means.get(), changed, state.squares);
    for_each_cluster(state, [&](Index k) {
      if (!std::binary_search(changed.begin(), changed.end(), k)) return;
      for (const auto& [i, weight] : state.centres.shares[k])
        state.squares(k, i) /= own_pull(weight);
    });
  }

  void find_spreads(BallState& state) const {
    const Index n_clusters = state.squares.rows();
    const Shares& shares = state.centres.shares;
    const double total = sum(state.sizes);
    std::vector<double> sums(n_clusters), dispersions(n_clusters);
    for_each_cluster(state, [&](Index k) {
      double mean = 0;
      for (const auto& [i, weight] : shares[k]) mean += weight * state.squares(k, i);
      sums[k] = mean * (state.sizes[k] * shrinkage(state.sizes[k]));
    });
    state.spread = std::max(sum(sums) / total, least_spread);
    state.spreads.resize(n_clusters);
    for_each_cluster(state, [&](Index k) {
      state.spreads[k] =
          state.one_spread ? state.spread
                           : (sums[k] + prior_size * state.spread) / (state.sizes[k] + prior_size);
      double variance = 0;
      for (const auto& [i, weight] : shares[k]) {
        const double z = relative(state, k, i);
        variance += weight * (z - 1) * (z - 1);
      }
      dispersions[k] = variance * state.sizes[k] / total;
    });
    state.dispersion = sum(dispersions);
    const double margin = trusted_spread * std::sqrt(state.dispersion);
    state.scatter = 0;
    for (Index i = 0; i < state.squares.cols(); ++i) {
      double own = 0;
      double square = state.spread * (1 + 3 * margin);
      for (const auto& [k, chance] : state.chances.of(i)) {
        own += chance * relative(state, k, i);
        square = std::min(square, state.squares(k, i));
      }
      const double share = own > 1 + margin ? (1 + margin) / own : 1;
      state.trust[i] = std::max(share * share, least_trust);
      state.scatter += weights_[i] * square;
    }
  }

  std::vector<double> weights_;
  Threads threads_;
  MeanSquares squares_;
  Reconciler reconcile_;
};

}  // namespace soft_clustering::detail
