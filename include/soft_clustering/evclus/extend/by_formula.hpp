// Placing objects under Scaling::max() or gaussian().
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/dissimilarity/objects.hpp"
#include "soft_clustering/evclus/extend/placement.hpp"
#include "soft_clustering/evclus/objective/panel_products.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"

namespace soft_clustering::detail {

/// Sets the unknown dissimilarities of a strip to 0, and returns their columns for each row.
inline std::vector<std::vector<Index>> clear_unknown(PanelSpan<double> strip, bool any) {
  std::vector<std::vector<Index>> unknown(Objects::height);
  for (Index e = 0; any && e < Objects::height * strip.cols; ++e) {
    if (!is_nan(strip.data[e])) continue;
    strip.data[e] = 0;
    unknown[e % Objects::height].push_back(e / Objects::height);
  }
  return unknown;
}

inline Eigen::MatrixXd gram_matrix(const Eigen::MatrixXd& w) {
  const Panels<double> panels(w);
  return inner_products(panels.span(), panels.span());
}

/// Wᵀ W without some rows of W.
inline Eigen::MatrixXd gram_without(Eigen::MatrixXd gram, const Eigen::MatrixXd& w,
                                    const std::vector<Index>& rows) {
  if (std::ssize(rows) == w.rows()) return Eigen::MatrixXd::Zero(w.cols(), w.cols());
  const Eigen::MatrixXd left_out = gram_matrix(take_rows(w, rows));
  add_scaled(entries(gram), -1, entries(left_out));
  return gram;
}

/// `conflicts` is W of the references.
inline Placement place(const Objects& objects, const Objects& references, const Scale& scale,
                       const Eigen::MatrixXd& conflicts, Index n_clusters, const Threads& threads) {
  constexpr Index height = Objects::height;
  constexpr Index columns_in_cache = 64;
  const Index sets = conflicts.cols();
  const Eigen::MatrixXd w = transposed(conflicts);
  const Eigen::MatrixXd gram = gram_matrix(conflicts);
  Placement placed(objects.size(), n_clusters, sets, strip_tasks(objects, references));
  const auto place_strip = [&](Index task, Index row, PanelSpan<double> strip) {
    const auto unknown = clear_unknown(strip, objects.allows_unknown());
    const Panels<double> targets(height, sets);
    targets.fill(0);
    for (Index col = 0; col < strip.cols; col += columns_in_cache) {
      const auto part = strip.columns(col, std::min(columns_in_cache, strip.cols - col));
      scale.apply(part.data, part.cols, part.data);
      placed.sums[task].norm += squared_norm({part.data, part.column(0, part.cols)});
      simd::combine<simd::Product>(part, simd::Factors<double>{&w(0, col), sets, 1},
                                   targets.span());
    }
    SimplexQp qp(sets);
    std::vector<double> own(sets);
    Eigen::MatrixXd reduced;
    for (Index r = 0; r < std::min(height, objects.size() - row); ++r) {
      for (Index a = 0; a < sets; ++a) own[a] = targets.span()(r, a);
      const Eigen::MatrixXd& curvature =
          unknown[r].empty() ? gram : (reduced = gram_without(gram, conflicts, unknown[r]));
      placed.solve(task, row + r, curvature, own, qp);
    }
  };
  scan_strips(objects, references, std::ssize(placed.sums), threads, place_strip);
  return placed;
}

}  // namespace soft_clustering::detail
