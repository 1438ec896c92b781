// Placing objects under Scaling::max() or gaussian().
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/evclus/extend/placement.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"
#include "soft_clustering/simd/panel_products.hpp"
#include "soft_clustering/simd/row_products.hpp"

namespace soft_clustering::detail {

/// Sets the unknown dissimilarities of a strip to 0, and returns their columns for each row.
inline std::vector<std::vector<Index>> clear_unknown(PanelSpan<double> strip, bool any) {
  std::vector<std::vector<Index>> unknown(Objects::height);
  if (!any) return unknown;
  for (const Index e : clear_unknown({strip.data, strip.column(0, strip.cols)})) {
    unknown[e % Objects::height].push_back(e / Objects::height);
  }
  return unknown;
}

class FormulaPlacer {
 public:
  /// `conflicts` is W of the references.
  FormulaPlacer(const Objects& references, const Scale& scale, const Eigen::MatrixXd& conflicts,
                Index n_clusters)
      : references_(references),
        scale_(scale),
        w_(transposed(conflicts)),
        gram_(gram_matrix(Panels<double>(conflicts).span())),
        n_clusters_(n_clusters) {}

  Placement place(const Objects& objects, const Threads& threads) const {
    Placement placed(objects.size(), n_clusters_, w_.rows(), strip_tasks(objects, references_));
    scan_strips_or_rows(
        objects, references_, threads,
        [&](Index task, Index row, PanelSpan<double> strip) {
          place_strip(objects, task, row, strip, placed);
        },
        [&](Index i, PanelSpan<double> row) {
          place_row(i, row, objects.allows_unknown(), placed);
        });
    return placed;
  }

 private:
  Eigen::MatrixXd gram_without(const std::vector<Index>& unknown) const {
    if (std::ssize(unknown) == w_.cols()) return Eigen::MatrixXd::Zero(w_.rows(), w_.rows());
    const Eigen::MatrixXd left_out =
        gram_matrix(Panels<double>(transposed(take_columns(w_, unknown))).span());
    Eigen::MatrixXd gram = gram_;
    add_scaled(entries(gram), -1, entries(left_out));
    return gram;
  }

  void place_row(Index i, PanelSpan<double> row, bool allows_unknown, Placement& placed) const {
    const Index sets = w_.rows(), n = w_.cols();
    std::vector<Index> unknown;
    for (Index j = 0; allows_unknown && j < n; ++j) {
      if (is_nan(row.data[j])) unknown.push_back(j);
    }
    for (const Index j : unknown) row.data[j] = 0;
    scale_.apply(row.data, row.cols, row.data);
    placed.sums[0].norm += squared_norm({row.data, row.data + n});
    std::vector<double> targets(sets);
    simd::dispatch<simd::CombineRow<double, simd::Product>>(row.data, 1, n, w_.data(), sets,
                                                            targets.data());
    SimplexQp qp(sets);
    Eigen::MatrixXd reduced;
    placed.solve(0, i, unknown.empty() ? gram_ : (reduced = gram_without(unknown)), targets, qp);
  }

  void place_strip(const Objects& objects, Index task, Index row, PanelSpan<double> strip,
                   Placement& placed) const {
    constexpr Index columns_in_cache = 64;
    const Index sets = w_.rows();
    const auto unknown = clear_unknown(strip, objects.allows_unknown());
    const Panels<double> targets(Objects::height, sets);
    targets.fill(0);
    for (Index col = 0; col < strip.cols; col += columns_in_cache) {
      const auto part = strip.columns(col, std::min(columns_in_cache, strip.cols - col));
      scale_.apply(part.data, part.cols, part.data);
      placed.sums[task].norm += squared_norm({part.data, part.column(0, part.cols)});
      simd::combine<simd::Product>(part, simd::Factors<double>{&w_(0, col), sets, 1},
                                   targets.span());
    }
    SimplexQp qp(sets);
    std::vector<double> own(sets);
    Eigen::MatrixXd reduced;
    for (Index r = 0; r < std::min(Objects::height, objects.size() - row); ++r) {
      for (Index a = 0; a < sets; ++a) own[a] = targets.span()(r, a);
      placed.solve(task, row + r, unknown[r].empty() ? gram_ : (reduced = gram_without(unknown[r])),
                   own, qp);
    }
  }

  const Objects& references_;
  Scale scale_;
  Eigen::MatrixXd w_, gram_;  // Wᵀ and Wᵀ W
  Index n_clusters_;
};

}  // namespace soft_clustering::detail
