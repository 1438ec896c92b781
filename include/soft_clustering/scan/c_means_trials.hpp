// The fits of c-means in a scan, and how they are judged.
#pragma once

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "soft_clustering/cmwf/validity.hpp"
#include "soft_clustering/cmwf/weights.hpp"
#include "soft_clustering/scan/judged_sample.hpp"

namespace soft_clustering::detail {

/// Gives each column that is not constant length 1 about its mean.
inline void standardise_columns(Eigen::MatrixXd& rows) {
  for (Index f = 0; f < rows.cols(); ++f) orthonormalise(column(rows, f), rows, 0);
}

/// Each K is first fitted under a weight of its own. Then the rows are brought to one weight, so
/// that they compare: that of the best K, whose row is thus that of a plain fit.
template <class Estimator, class Scalar = typename decltype(Estimator::Model::centers)::Scalar>
class CMeansTrials {
 public:
  /// `prototype` has a seed. X must outlive this.
  CMeansTrials(Estimator prototype, const MatrixSource<Scalar>& X, const ScanRange& range)
      : prototype_(std::move(prototype)),
        X_(X),
        drawn_(JudgedSample::draw(X.rows(), range)),
        how_{.max_objects = static_cast<Index>(drawn_.size()),
             .n_threads = prototype_.options().n_threads},
        max_iter_(prototype_.options().max_iter),
        hurries_(X.rows() >= many_rows && max_iter_ > enough_to_judge) {}

  Estimator fit(Index k) {
    auto options = prototype_.options();
    options.n_clusters = k;
    options.max_iter = hurries_ ? enough_to_judge : max_iter_;
    Estimator own = prototype_.with_options(std::move(options));
    return crispness_.contains(k) ? own.with_weight(leader_->weight).fit(X_)
                                  : std::move(own).fit(X_);
  }

  bool is_outdated(Index k) const { return crispness_.at(k) != leader_->weight.value(0.5); }

  /// From now on, fits run to their end. Returns whether those so far were cut short.
  bool stop_hurrying() { return std::exchange(hurries_, false); }

  /// Only after a fit, which names any bad cell by its own row.
  JudgedSample& sample() {
    if (!sample_) draw_sample();
    return *sample_;
  }

  ScanRow judge(const Estimator& fitted) {
    const JudgedSample& judged = sample();
    const Silhouettes widths =
        is_euclidean(fitted.geometry())
            ? judged.silhouettes(fitted.memberships())
            : silhouettes_in(fitted.model().predictor({}), StridedSource<Scalar>(features_),
                             take_rows(fitted.memberships(), judged.rows()), how_);
    ScanRow row = judged.row_for(fitted, widths);
    row.objective = fitted.objective();
    row.xie_beni = soft_clustering::xie_beni(X_, fitted, how_);
    const bool is_new =
        crispness_.insert_or_assign(row.n_clusters, fitted.weight().value(0.5)).second;
    const std::pair rank(!row.collapsed, row.score);
    if (is_new && (!leader_ || rank > leader_->rank))
      leader_.emplace(Leader{rank, fitted.weight()});
    return row;
  }

  bool has_structure(Index /*best*/) { return sample().is_clumped(); }

 private:
  /// The best of the rows under their own weights.
  struct Leader {
    std::pair<bool, double> rank;
    decltype(Estimator::Model::weight) weight;
  };

  /// A wrong K converges slowly. On so many rows that is most of a scan's time, although after a
  /// few iterations from the sample's optimum its silhouette hardly moves.
  static constexpr Index many_rows = 30'000, enough_to_judge = 12;

  void draw_sample() {
    const auto geometry = share_geometry<Scalar>(prototype_.geometry());
    const RowRange range(X_);
    Eigen::MatrixXd prepared = gather_rows(PreparedRows<Scalar>(X_, *geometry), range, drawn_);
    // A geometry that learns shapes heeds no column's unit.
    if (geometry->traits().learns_shapes) standardise_columns(prepared);
    const FeatureObjects objects(
        std::move(prepared),
        {Metric::euclidean, prototype_.options().allow_missing, Threads(how_.n_threads)});
    sample_.emplace(objects, drawn_, how_.n_threads);
    if (!is_euclidean(prototype_.geometry()))
      features_ = converted<Scalar>(gather_rows(X_, range, sample_->rows()));
  }

  Estimator prototype_;
  const MatrixSource<Scalar>& X_;
  std::vector<Index> drawn_;
  ValidityOptions how_;
  Index max_iter_;
  bool hurries_;
  std::map<Index, double> crispness_;  // of the weight in each judged row, as g(1/2)
  std::optional<Leader> leader_;
  std::optional<JudgedSample> sample_;
  Matrix<Scalar> features_;  // the sample's rows of X, if the geometry has to measure them
};

}  // namespace soft_clustering::detail
