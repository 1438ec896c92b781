// The part of a scan that is particular to EVCLUS.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "soft_clustering/evclus/input.hpp"
#include "soft_clustering/metrics/validity.hpp"
#include "soft_clustering/scan/results.hpp"

namespace soft_clustering::detail {

/// All fits share one input, with its neighbours and whatever it remembers of a callable.
template <class Estimator>
class EVCLUSTrials {
 public:
  /// `prototype` has a seed. The input must outlive this.
  EVCLUSTrials(Estimator prototype, EVCLUSInput& input)
      : prototype_(std::move(prototype)), input_(input) {}

  const EVCLUSOptions& options() const { return prototype_.options(); }

  std::unique_ptr<Objects> objects(const std::vector<Index>& rows) const {
    return input_.objects()->subset(rows);
  }

  /// The same under the Euclidean distance, if the metric would bend an even cloud of features
  /// into an uneven one.
  std::unique_ptr<Objects> flat_objects(const std::vector<Index>& rows) const {
    if (!input_.has_features() || options().metric != Metric::manhattan) return nullptr;
    const MatrixSource<double>& X = *input_.source();
    if (input_.has_sparse_rows()) return sparse_objects(X, Metric::euclidean)->part(rows);
    const FeatureObjects::Settings how{Metric::euclidean, options().allow_missing,
                                       input_.threads()};
    return std::make_unique<FeatureObjects>(gather_rows(X, RowRange(X), rows), how);
  }

  Estimator fit(Index k) const {
    EVCLUSOptions own = options();
    own.n_clusters = k;
    Estimator fitted(std::move(own), prototype_.gradient());
    fitted.fit_input(input_);
    return fitted;
  }

  Estimator fit_like(const Estimator& /*best*/, Index k) const { return fit(k); }

  Silhouettes silhouettes(const Estimator& fitted, const Objects& judged,
                          const std::vector<Index>& rows) const {
    return detail::silhouettes(judged, by_margin(fitted.memberships()), rows, options().n_threads);
  }

  static void add_own_figures(const Estimator& fitted, ScanRow& row) {
    row.objective = fitted.stress();
  }

 private:
  Estimator prototype_;
  EVCLUSInput& input_;
};

}  // namespace soft_clustering::detail
