// The part of a scan that is particular to c-means.
#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/validity.hpp"
#include "soft_clustering/cmwf/weights.hpp"
#include "soft_clustering/scan/results.hpp"
#include "soft_clustering/scan/structure.hpp"

namespace soft_clustering::detail {

/// Gives each column that is not constant length 1 about its mean.
inline void standardise_columns(Eigen::MatrixXd& rows) {
  constexpr double rounding = 1e-20;
  for (Index f = 0; f < rows.cols(); ++f) {
    const double before = squared_norm(column(rows, f));
    centre(column(rows, f));
    const double after = squared_norm(column(rows, f));
    multiply(column(rows, f), after > rounding * before ? 1 / std::sqrt(after) : 0);
  }
}

template <class Estimator, class Scalar = typename decltype(Estimator::Model::centers)::Scalar>
class CMeansTrials {
 public:
  /// `prototype` has a seed. X must outlive this.
  CMeansTrials(Estimator prototype, const MatrixSource<Scalar>& X)
      : prototype_(std::move(prototype)), X_(X) {}

  const auto& options() const { return prototype_.options(); }

  std::unique_ptr<Objects> objects(const std::vector<Index>& rows) const try {
    const auto geometry = share_geometry<Scalar>(prototype_.geometry());
    const PreparedRows<Scalar> all(X_, *geometry);
    if (const EntryReader read = all.entry_reader(options().allow_missing)) {
      return std::make_unique<SparseObjects>(gather_entries(X_, read, rows), Metric::euclidean);
    }
    if (X_.is_sparse()) all.require_room(options().allow_missing);
    Eigen::MatrixXd prepared = gather_rows(all, RowRange(X_), rows);
    // A geometry that learns shapes heeds no column's unit.
    if (geometry->traits().learns_shapes) standardise_columns(prepared);
    const FeatureObjects::Settings how{Metric::euclidean, options().allow_missing,
                                       Threads(options().n_threads)};
    return std::make_unique<FeatureObjects>(std::move(prepared), how);
  } catch (const std::invalid_argument&) {
    fit(options().n_clusters);  // it names a bad cell by its row in X, and not in the sample
    throw;
  }

  static std::unique_ptr<Objects> flat_objects(const std::vector<Index>& /*rows*/) {
    return nullptr;
  }

  Estimator fit(Index k) const { return unfitted(k, options().max_iter).fit(X_); }

  /// Under the weight of the best fit, so that the rows compare. A wrong K converges slowly, and
  /// on many rows that would be most of a scan's time, although its indices soon stop moving.
  Estimator fit_like(const Estimator& best, Index k) const {
    constexpr Index many_rows = 30'000, enough_to_judge = 12;
    const Index most = options().max_iter;
    return unfitted(k, X_.rows() < many_rows ? most : std::min(most, enough_to_judge))
        .with_weight(best.weight())
        .fit(X_);
  }

  Silhouettes silhouettes(const Estimator& fitted, const Objects& judged,
                          const std::vector<Index>& rows) const {
    if (is_euclidean(fitted.geometry()))
      return detail::silhouettes(judged, by_margin(fitted.memberships()), rows,
                                 options().n_threads);
    if (fitted.model().frame.sparse)
      return sparse_silhouettes(X_, fitted, rows, options().n_threads);
    const Matrix<Scalar> features = converted<Scalar>(gather_rows(X_, RowRange(X_), rows));
    return silhouettes_in(fitted.model().predictor({}), StridedSource<Scalar>(features),
                          take_rows(fitted.memberships(), rows),
                          {.n_threads = options().n_threads});
  }

  void add_own_figures(const Estimator& fitted, ScanRow& row) const {
    row.objective = fitted.objective();
    row.xie_beni = soft_clustering::xie_beni(X_, fitted, {.n_threads = options().n_threads});
  }

 private:
  Estimator unfitted(Index k, Index max_iter) const {
    auto own = options();
    own.n_clusters = k;
    own.max_iter = max_iter;
    return prototype_.with_options(std::move(own));
  }

  Estimator prototype_;
  const MatrixSource<Scalar>& X_;
};

}  // namespace soft_clustering::detail
