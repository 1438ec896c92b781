#pragma once

#include <optional>
#include <utility>

#include "soft_clustering/cmwf/passes/assign.hpp"
#include "soft_clustering/cmwf/passes/distances.hpp"
#include "soft_clustering/cmwf/passes/prepared_rows.hpp"

namespace soft_clustering::detail {

/// A model that is ready for new rows: checked, in its frame, and with its membership step made.
template <class T>
class Predictor {
 public:
  struct Settings {
    Frame<T> frame;  // if its origin is empty, the data's own coordinates
    std::optional<double> noise_distance;
    bool allow_missing;
    ClusterRadii spread{};
  };

  /// The centres are in the caller's units.
  Predictor(MembershipStep<T> step, SharedGeometry<T> geometry, Prototypes<T> prototypes,
            Settings settings)
      : step_(std::move(step)),
        geometry_(std::move(geometry)),
        prototypes_(std::move(prototypes)),
        settings_(std::move(settings)) {
    Matrix<T>& centers = prototypes_.centers;
    Frame<T>& frame = settings_.frame;
    require_not_empty(centers.rows(), centers.cols());
    require_finite("centers", centers);
    require_above("the frame's unit", frame.unit, 0);
    if (frame.origin.size() == 0) frame.origin.setZero(centers.cols());
    require_fitted_columns(frame.origin.size(), centers.cols());
    if (const auto rejected = geometry_->project(centers)) {
      refuse("centre ", *rejected, ' ', geometry_->traits().rejection);
    }
    centers = frame.enter(centers);
    set_spread(settings_.spread);
  }

  /// The radii are in the caller's units.
  void set_spread(const ClusterRadii& spread) {
    check_radii(spread, prototypes_.centers.rows());
    settings_.spread = spread;
    if (!spread.radii.empty()) judge_ = {spread, frame().unit};
  }
  const ClusterRadii& spread() const { return settings_.spread; }
  const RowJudge<T>& judge() const { return judge_; }

  const Frame<T>& frame() const { return settings_.frame; }
  const BlockGeometry<T>& geometry() const { return *geometry_; }

  /// In the frame.
  const Prototypes<T>& prototypes() const { return prototypes_; }

  /// Returns use(scanner), for a scanner over the rows of X.
  template <class Use>
  auto with_scanner(const MatrixSource<T>& X, Index n_threads, std::optional<double> noise_distance,
                    const Use& use) const {
    const PreparedRows<T> rows(X, *geometry_);
    const Points<T> points =
        rows.points({}, {settings_.allow_missing, false, Threads(n_threads)}, settings_.frame);
    BlockScanner<T> scanner(points, *geometry_, noise_distance);
    return use(scanner);
  }

  CMWFPrediction<T> assign(const MatrixSource<T>& X, Index n_threads) const;

  /// n x K, in the caller's units.
  Eigen::MatrixXd distances(const MatrixSource<T>& X, Index n_threads) const;

 private:
  MembershipStep<T> step_;
  SharedGeometry<T> geometry_;
  Prototypes<T> prototypes_;
  Settings settings_;
  RowJudge<T> judge_;
};

// Outside the class, so that they are not inline and the compiled engine can hold them.
template <class T>
CMWFPrediction<T> Predictor<T>::assign(const MatrixSource<T>& X, Index n_threads) const {
  return with_scanner(X, n_threads, settings_.noise_distance, [&](BlockScanner<T>& scanner) {
    return assign_points(scanner, step_, prototypes_, judge_);
  });
}

template <class T>
Eigen::MatrixXd Predictor<T>::distances(const MatrixSource<T>& X, Index n_threads) const {
  Eigen::MatrixXd all = with_scanner(X, n_threads, std::nullopt, [&](BlockScanner<T>& scanner) {
    return weighted_distances(scanner, prototypes_);
  });
  for (double& distance : entries(all)) distance = distance * frame().unit * frame().unit;
  return all;
}

}  // namespace soft_clustering::detail
