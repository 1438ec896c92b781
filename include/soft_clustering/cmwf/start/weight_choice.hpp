// Choosing the weight of a fit: the softest that keeps the hard clusters, and never so crisp that
// noise looks clustered.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/cmwf/passes/overlap.hpp"
#include "soft_clustering/cmwf/passes/pull.hpp"
#include "soft_clustering/cmwf/start/hard_centers.hpp"
#include "soft_clustering/cmwf/start/sample.hpp"

namespace soft_clustering::detail {

/// Finds rungs of the WeightLadder from the Pull alone. A run under each would take longer than the
/// rest of the fit.
template <class T>
class WeightChoice {
 public:
  /// The centres are hard ones, and must outlive it.
  WeightChoice(BlockScanner<T>& sample, FitContext<T>& context, const Prototypes<T>& centers)
      : sample_(sample), context_(context), centers_(centers) {}

  /// A crisp enough weight finds clusters even in noise (Schwämmle and Jensen 2010). So only
  /// clusters that hold well under the last safe rung may go beyond it.
  Index first_rung() {
    const WeightLadder<T>& ladder = context_.ladder;
    if (ladder.size == 1) return 0;
    const Pull first = pull(0);
    if (first.is_within(tolerable) && (first.foreign <= harmless.foreign || survives_trial())) {
      return 0;
    }
    const Index rung = first_harmless(1, ladder.n_safe + 1);
    if (rung < ladder.n_safe) return rung;
    return are_clear() ? first_harmless(rung, ladder.size) : rung - 1;
  }

  /// Where to go on after centres have merged, unless the rows may be noise.
  std::optional<Index> rung_after(Index rung) {
    const WeightLadder<T>& ladder = context_.ladder;
    if (rung + 1 < ladder.n_safe) return first_harmless(rung + 1, ladder.n_safe);
    if (rung + 1 == ladder.size || !stands_out_from_noise()) return std::nullopt;
    return first_harmless(rung + 1, ladder.size);
  }

 private:
  /// The first weight is what users expect, so it stays if the clusters just survive it. One that
  /// has to move goes on until the centres hardly move, and so settle in a few iterations.
  static constexpr Pull tolerable{0.15, 0.08}, harmless{0.05, 0.03};

  /// Under the last safe rung, noise has a foreign share of 0.3 or more. With more columns than
  /// rows it has less, since each row has drawn its own centre nearer.
  bool are_clear() {
    constexpr double clear = 0.1;
    const bool is_wide = static_cast<double>(sample_.points().dims()) > context_.ladder.n_rows;
    return pull(context_.ladder.n_safe - 1).foreign <= clear &&
           (!is_wide || stands_out_from_noise());
  }

  /// Among the rungs [low, end), or else the one before `end`.
  Index first_harmless(Index low, Index end) {
    Index high = end - 1;
    while (low < high) {
      const Index middle = low + (high - low) / 3;  // the answer is mostly an early one
      if (pull(middle).is_within(harmless)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return high;
  }

  /// Whether hard clusters explain more of the sample than of its columns in shuffled order.
  bool stands_out_from_noise() const {
    constexpr double margin = 1.25;  // two draws of noise differ by less
    const Index k = centers_.centers.rows();
    const FloatRows rows = float_copy(sample_, column_scales(sample_));
    const auto count = static_cast<Index>(std::min<double>(
        context_.ladder.n_rows, context_.samples_all_rows ? 2 * sample_size(k) : rows.n));
    Random random(0);
    const double real = explained_share(rows, k, random);
    return real > margin * explained_share(rows.shuffled(count, random), k, random);
  }

  /// Among many clusters it is measured on a few rows, which tell nothing of single clusters.
  Pull pull(Index rung) {
    constexpr Index most_distances = 1 << 18, enough_rows = 256;  // for a mean to within a tenth
    const MembershipStep<T> step = context_.ladder.step(rung);
    const Points<T>& points = sample_.points();
    if (points.rows() <= most_distances / centers_.centers.rows()) {
      return measure_pull(sample_, step, centers_);
    }
    const Eigen::VectorXd odds = sample_.row_weights();
    Random random(0);
    std::vector<Index> drawn = draw_by_odds(entries(odds), enough_rows, random);
    std::sort(drawn.begin(), drawn.end());
    const Sample<T> few(points, drawn, {});
    BlockScanner<T> rows(few.points(), sample_.geometry(), sample_.noise_distance());
    return {measure_pull(rows, step, centers_).foreign, 0};
  }

  /// A slow collapse is found far sooner on a sample. If that has all rows, the final run tells.
  bool survives_trial() {
    if (context_.samples_all_rows) return true;
    const MembershipStep<T> step = context_.ladder.step(0);
    const PrototypeRun<T> run = trial_run(sample_, step, centers_, context_.monitor);
    return largest_overlap(sample_, step, run.prototypes) <= merged_overlap;
  }

  BlockScanner<T>& sample_;
  FitContext<T>& context_;
  const Prototypes<T>& centers_;
};

}  // namespace soft_clustering::detail
