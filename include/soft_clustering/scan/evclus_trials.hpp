// The fits of EVCLUS in a scan, and how they are judged.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "soft_clustering/evclus/input.hpp"
#include "soft_clustering/scan/judged_sample.hpp"
#include "soft_clustering/scan/leakage.hpp"

namespace soft_clustering::detail {

/// All fits share one input, with its graph and whatever it remembers of a callable.
template <class Estimator>
class EVCLUSTrials {
 public:
  /// `prototype` has a seed. X must outlive this.
  EVCLUSTrials(Estimator prototype, const MatrixSource<double>& X, const ScanRange& range)
      : prototype_(std::move(prototype)),
        range_(range),
        input_(X, prototype_.options(), /*many_fits=*/true),
        sample_(sample_of(*input_.objects(), JudgedSample::draw(X.rows(), range))) {}

  Estimator fit(Index k) {
    EVCLUSOptions options = prototype_.options();
    options.n_clusters = k;
    Estimator fitted(std::move(options), prototype_.gradient());
    if (range_.k_min + std::ssize(leakages_) <= k + 1) measure_leakages(k);
    fitted.fit_input(input_);
    return fitted;
  }

  static bool is_outdated(Index /*k*/) { return false; }

  JudgedSample& sample() { return sample_; }

  ScanRow judge(const Estimator& fitted) const {
    constexpr double by_chance = 1.8;  // one more cut of an even cloud seldom raises it more
    ScanRow row = sample_.row_for(fitted, sample_.silhouettes(fitted.memberships()));
    row.objective = fitted.stress();
    if (!leakages_.empty()) {
      row.separation = leakage(row.n_clusters + 1) / leakage(row.n_clusters);
      row.score += std::max(std::log(*row.separation / by_chance), 0.0);
    }
    return row;
  }

  /// The graph also sees clusters that are too finely wound for a few dozen centres: fewer edges
  /// leave them than a cut across an even cloud would meet.
  bool has_structure(Index best) {
    if (leakages_.empty()) return is_clumped();
    constexpr double least_even_cut = 0.05;  // for each object across; the usual is 0.17
    const double objects_across = std::sqrt(n_walked_ * sample_.cloud().roundness());
    const double cut = leakage(best) * n_walked_ / static_cast<double>(best);
    return cut < least_even_cut * objects_across || is_clumped();
  }

 private:
  JudgedSample sample_of(const Objects& objects, const std::vector<Index>& rows) const {
    return {*objects.part(rows), rows, prototype_.options().n_threads};
  }

  double leakage(Index k) const { return leakages_[k - range_.k_min]; }

  /// For many K at once, which share a graph.
  void measure_leakages(Index k) {
    const EVCLUSOptions& options = prototype_.options();
    ReferenceSet& around = *input_.ensemble_references(options, *options.random_state);
    if (!around.has_enough_pairs()) return;
    n_walked_ = static_cast<double>(around.references().size());
    const Index first = range_.k_min + std::ssize(leakages_);
    const Index last = 1 + (k <= range_.k_max ? range_.k_max : std::min(k + k / 2, range_.k_limit));
    Nodes& nodes = around.nodes(k);
    const NeighbourGraph graph(nodes.smooth(input_.threads()), {2, nodes.copies, {}},
                               NeighbourGraph::narrow);
    for (const double least : least_leakages(graph, first, last)) leakages_.push_back(least);
  }

  /// Manhattan distances would bend an even cloud of features into an uneven one.
  bool is_clumped() {
    const EVCLUSOptions& options = prototype_.options();
    if (!input_.has_features() || options.metric != Metric::manhattan) return sample_.is_clumped();
    const MatrixSource<double>& X = *input_.source();
    const FeatureObjects flat(gather_rows(X, RowRange(X), sample_.rows()),
                              {Metric::euclidean, options.allow_missing, input_.threads()});
    return Cloud(flat, input_.threads()).is_clumped();
  }

  Estimator prototype_;
  ScanRange range_;
  EVCLUSInput input_;
  JudgedSample sample_;
  std::vector<double> leakages_;  // from k_min on; none if too few pairs are known
  double n_walked_ = 0;           // how many objects the graph has
};

}  // namespace soft_clustering::detail
