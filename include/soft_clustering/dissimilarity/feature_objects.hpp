#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/dissimilarity/metric_kernels.hpp"
#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/points/points.hpp"
#include "soft_clustering/simd/products.hpp"

namespace soft_clustering::detail {

/// Shows each row at length 1. Whole rows must be asked for.
class UnitRows : public MatrixSource<double> {
 public:
  explicit UnitRows(const MatrixSource<double>& source) : source_(source) {}

  Index rows() const override { return source_.rows(); }
  Index cols() const override { return source_.cols(); }
  const Collective& collective() const override { return source_.collective(); }

  void copy_block(Index row, Index col, Block out) const override {
    source_.copy_block(row, col, out);
    for (Index r = 0; r < out.rows(); ++r) {
      double largest = 0;
      bool whole = true;
      for (Index c = 0; c < out.cols(); ++c) {
        if (is_finite(out(r, c))) largest = std::max(largest, std::abs(out(r, c)));
        whole = whole && is_finite(out(r, c));
      }
      if (largest == 0 && whole)
        refuse("row ", row + r, " is all zeros, so it has no cosine to others");
      if (largest == 0) continue;
      double squares = 0;
      for (Index c = 0; c < out.cols(); ++c) {
        const double x = out(r, c) /= largest;
        squares += is_finite(x) ? x * x : 0;
      }
      const double length = std::sqrt(squares);
      for (Index c = 0; c < out.cols(); ++c) out(r, c) /= length;
    }
  }

 private:
  const MatrixSource<double>& source_;
};

/// Objects that are rows of features. With missing cells, a pair is compared on the columns that
/// both have, scaled up to all columns (Hathaway and Bezdek 2001); with none in common it is
/// unknown.
class FeatureObjects : public Objects {
 public:
  struct Settings {
    Metric metric;
    bool allow_missing;
    Threads threads;
  };

  /// Reads the source in place. Without a frame, it checks all of it and finds one.
  FeatureObjects(const MatrixSource<double>& source, const Settings& settings,
                 const std::optional<Frame<double>>& frame = std::nullopt)
      : Objects({}, settings.allow_missing),
        settings_(settings),
        source_(source),
        points_(read(false, frame)) {
    ids_ = all_indices(points_.rows(), points_.range().first);
  }

  /// Keeps the rows.
  FeatureObjects(Eigen::MatrixXd rows, const Settings& settings,
                 const std::optional<Frame<double>>& frame = std::nullopt)
      : Objects(all_indices(rows.rows()), settings.allow_missing),
        settings_(settings),
        rows_(std::move(rows)),
        source_(own_source_),
        points_(read(true, frame)) {}

  FeatureObjects(const FeatureObjects&) = delete;
  FeatureObjects& operator=(const FeatureObjects&) = delete;

  const Frame<double>& frame() const { return points_.frame(); }
  const Points<double>& features() const override { return points_; }
  double cycles() const override { return 4 + points_.dims() * (points_.masked() ? 1.5 : 0.25); }

  std::unique_ptr<Objects> subset(const std::vector<Index>& indices) const override {
    if (points_.ranks().size() == 1) return with_rows(indices, settings_.threads);
    auto some = std::make_unique<FeatureObjects>(
        gather_rows(source_, points_.range(), indices, settings_.threads), settings_, frame());
    some->ids_ = indices;
    return some;
  }

  std::unique_ptr<Objects> part(const std::vector<Index>& indices) const override {
    return with_rows(indices, Threads(1));
  }

  bool is_euclidean() const override { return settings_.metric != Metric::manhattan && !has_gaps_; }

  /// Manhattan distances come as plain sums.
  void from_squares(std::span<double> sums) const override {
    finish_sums(settings_.metric, frame().unit, sums);
  }

  /// `others` must keep its rows.
  void measure(Index row, const Objects& others, Index col, Index count,
               double* out) const override {
    const Points<double>& theirs = others.features();
    Panels<double> buffer;
    const PanelSpan<const double> x = panel(row, buffer);
    for (Index done = 0, run = 0; done < count; done += run) {
      const Index j = col + done;
      run = std::min(count - done, height - j % height);
      sum_terms(x, &theirs.block(j / height * height, {})(j % height, 0),
                {out + done * height, 1, run, 0});
    }
    from_squares({out, out + count * height});
  }

  /// The lanes run across the others.
  void measure_row(Index row, const Objects& others, double* out) const override {
    Panels<double> buffer;
    const double* y = &panel(row - row % height, buffer)(row % height, 0);
    const Index count = others.n_panels();
    sum_terms(others.features().block(0, {nullptr, count, 0, 0}), y, {out, count, 1, height});
    from_squares({out, out + count * height});
  }

 private:
  /// The one that starts at `row`. It is read into `buffer` unless we keep our rows.
  PanelSpan<const double> panel(Index row, Panels<double>& buffer) const {
    if (!points_.settings().resident) buffer = Panels<double>(height, points_.width());
    return points_.block(row, {buffer.span().data, 1, points_.width(), buffer.span().stride});
  }

  /// Between the rows of some panels, and out.cols rows of another that start at y.
  void sum_terms(PanelSpan<const double> panels, const double* y, PanelSpan<double> out) const {
    const PanelSpan<const double> x = panels.columns(0, points_.dims());
    const simd::Factors<double> factors{y, height, 1};
    if (points_.masked()) {
      for (Index p = 0; p < x.count; ++p) {
        simd::dispatch_with_subnormals<SumOverShared>(settings_.metric, x.panels(p, 1), y,
                                                      out.panels(p, 1));
      }
    } else if (settings_.metric == Metric::manhattan) {
      simd::combine<simd::AbsoluteDifference>(x, factors, out);
    } else {
      simd::combine<simd::SquaredDifference<>>(x, factors, out);
    }
  }

  std::unique_ptr<Objects> with_rows(const std::vector<Index>& indices,
                                     const Threads& threads) const {
    const RowRange here(source_, Collective::alone());
    auto some = std::make_unique<FeatureObjects>(
        gather_rows(source_, here, indices, threads),
        Settings{settings_.metric, settings_.allow_missing, threads}, frame());
    some->ids_ = taken(ids_, indices);
    return some;
  }

  Points<double> read(bool resident, const std::optional<Frame<double>>& frame) const {
    const Points<double>::Settings how{settings_.allow_missing, resident, settings_.threads};
    if (settings_.metric != Metric::cosine) return {source_, {}, how, frame};
    if (frame) return {unit_rows_, {}, how, frame};
    const Points<double> checked(unit_rows_, {}, {how.allow_missing, false, how.threads});
    return {unit_rows_, {}, how, Frame<double>{Eigen::VectorXd::Zero(checked.dims()), 1}};
  }

  Settings settings_;
  Eigen::MatrixXd rows_;
  StridedSource<double> own_source_{rows_};
  const MatrixSource<double>& source_;
  UnitRows unit_rows_{source_};
  Points<double> points_;
  bool has_gaps_ = settings_.allow_missing &&
                   std::any_of(rows_.data(), rows_.data() + rows_.size(), is_nan<double>);
};

}  // namespace soft_clustering::detail
