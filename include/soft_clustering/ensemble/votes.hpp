// What several clusterings of the same objects say together. Their labels need not match, because
// only pairs are compared: two objects are companions under a clustering with the chance ⟨P_i,
// P_j⟩.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "soft_clustering/core/threads.hpp"
#include "soft_clustering/partition/graph.hpp"

namespace soft_clustering::detail {

struct Vote {
  SparseRows chances;  // P: n x its clusters. The row of an object that it leaves out is empty
  double weight = 1;   // those of an ensemble sum to 1
  std::vector<double> reliability{};  // n, up to 1: how far its word on each object counts
};

class Tally {
 public:
  /// `sizes` says how many objects each row stands for.
  Tally(const std::vector<Vote>& votes, std::vector<double> sizes, const Threads& threads)
      : threads_(threads), sizes_(std::move(sizes)) {
    for (const Vote& vote : votes) first_.push_back(first_.back() + vote.chances.cols());
    joint_ = SparseRows(first_.back());
    for (Index i = 0; i < std::ssize(sizes_); ++i) {
      for (std::size_t m = 0; m < votes.size(); ++m) {
        for (const auto& [k, chance] : votes[m].chances.row(i))
          joint_.add(first_[m] + k, std::sqrt(votes[m].weight) * chance);
      }
      joint_.end_row();
    }
  }

  /// n x votes: the cosine between an object's companions under one vote, and under all.
  Eigen::MatrixXd agreement() const {
    const SparseRows clusters = joint_.transposed();
    const Index n = joint_.rows(), n_votes = std::ssize(first_) - 1;
    // The inner products of its companions under one vote with those under all, and with
    // themselves.
    Eigen::MatrixXd shared = Eigen::MatrixXd::Zero(n, n_votes), own = shared;
    threads_.run(n_votes, n_votes, [&](const Task& task) {
      const Index m = task.index;
      SparseSum overlaps(joint_.cols());
      for (Index c = first_[m]; c < first_[m + 1]; ++c) {
        for (const auto& [i, part] : clusters.row(c)) overlaps.add(joint_.row(i), sizes_[i] * part);
        for (const auto& [i, part] : clusters.row(c)) {
          double with_all = 0, with_own = 0;
          for (const auto& [b, theirs] : joint_.row(i)) {
            const double product = theirs * overlaps[b];
            with_all += product;
            with_own += b >= first_[m] && b < first_[m + 1] ? product : 0;
          }
          shared(i, m) += part * with_all;
          own(i, m) += part * with_own;
        }
        overlaps.clear();
      }
    });
    std::vector<double> all(n);
    for (Index m = 0; m < n_votes; ++m) add_scaled(all, 1, column(shared, m));
    for (Index e = 0; e < own.size(); ++e)
      shared(e) = own(e) > 0 ? shared(e) / std::sqrt(own(e) * all[e % n]) : 0;
    return shared;
  }

  /// K groups that keep companions together: k-means on the votes side by side, from the labels of
  /// each of `starts`. There must be K rows, and each group gets one.
  Labels best_groups(std::vector<Labels> starts, Index n_clusters) const {
    std::vector<double> costs(starts.size());
    threads_.run(std::ssize(starts), std::ssize(starts), [&](const Task& task) {
      costs[task.index] = settle(starts[task.index], n_clusters);
    });
    return starts[place_of_least(costs)];
  }

 private:
  /// Lloyd's iteration. Returns the scatter.
  double settle(Labels& labels, Index n_clusters) const {
    constexpr int most_rounds =
        4;  // a start is a good clustering already, and the fit goes on from here
    std::vector<double> costs(labels.size());
    for (int round = 0; round < most_rounds; ++round) {
      Interruption::poll();
      const Labels before = labels;
      assign(centres(labels, n_clusters), labels, costs);
      fill_empty(n_clusters, labels, costs);
      if (std::equal(labels.data(), labels.data() + labels.size(), before.data())) break;
    }
    return dot(costs, sizes_);
  }

  /// K x the clusters of all votes.
  Eigen::MatrixXd centres(const Labels& labels, Index n_clusters) const {
    Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(n_clusters, joint_.cols());
    std::vector<double> totals(n_clusters);
    for (Index i = 0; i < labels.size(); ++i) {
      if (labels[i] >= 0) totals[labels[i]] += sizes_[i];
    }
    for (Index i = 0; i < labels.size(); ++i) {
      if (labels[i] < 0) continue;
      for (const auto& [c, part] : joint_.row(i))
        sums(labels[i], c) += part * sizes_[i] / totals[labels[i]];
    }
    return sums;
  }

  void assign(const Eigen::MatrixXd& means, Labels& labels, std::vector<double>& costs) const {
    std::vector<double> norms(means.rows()), squares;
    for (Index c = 0; c < means.cols(); ++c) {
      for (Index k = 0; k < means.rows(); ++k) norms[k] += means(k, c) * means(k, c);
    }
    for (Index i = 0; i < labels.size(); ++i) {
      squares = norms;
      costs[i] = 0;
      for (const auto& [c, part] : joint_.row(i)) {
        add_scaled(squares, -2 * part, column(means, c));
        costs[i] += part * part;
      }
      labels[i] = static_cast<int>(place_of_least(squares));
      costs[i] += squares[labels[i]];
    }
  }

  /// An empty group takes the row that is served worst, of those that another group can spare.
  static void fill_empty(Index n_clusters, Labels& labels, std::vector<double>& costs) {
    std::vector<Index> counts(n_clusters);
    for (const int label : entries(labels)) ++counts[label];
    for (int k = 0; k < n_clusters; ++k) {
      if (counts[k] > 0) continue;
      Index worst = -1;
      for (Index i = 0; i < labels.size(); ++i) {
        if (counts[labels[i]] > 1 && (worst < 0 || costs[i] > costs[worst])) worst = i;
      }
      --counts[std::exchange(labels[worst], k)];
      costs[worst] = 0;
    }
  }

  Threads threads_;
  std::vector<double> sizes_;
  std::vector<Index> first_{0};  // the first column of each vote
  SparseRows joint_;             // each vote's chances times the root of its weight, side by side
};

/// For each label, the column of `chances` that it shares most with, and how much that is.
inline std::vector<SparseRows::Entry> best_matches(const SparseRows& labels,
                                                   const SparseRows& chances) {
  const SparseRows members = labels.transposed();
  std::vector<SparseRows::Entry> matches(members.rows(), {0, 0});
  SparseSum overlap(chances.cols());
  for (Index c = 0; c < members.rows(); ++c) {
    for (const auto& [i, chance] : members.row(c)) overlap.add(chances.row(i), chance);
    for (const SparseRows::Entry& entry : overlap.sums())
      matches[c] = entry.value > matches[c].value ? entry : matches[c];
    overlap.clear();
  }
  return matches;
}

/// The K largest clusters of a vote, and -1 for the objects of the others.
inline Labels largest_clusters(const SparseRows& chances, Index n_clusters) {
  Labels labels = chances.row_argmax();
  Eigen::VectorXd minus_sizes = Eigen::VectorXd::Zero(chances.cols());
  for (const int label : entries(labels)) {
    if (label >= 0) minus_sizes[label] -= 1;
  }
  std::vector<int> numbers(chances.cols(), -1);
  const std::vector<Index> order = order_by(minus_sizes);
  for (int k = 0; k < std::min(n_clusters, chances.cols()); ++k) numbers[order[k]] = k;
  for (int& label : entries(labels)) label = label < 0 ? -1 : numbers[label];
  return labels;
}

inline Labels consensus_labels(const std::vector<Vote>& votes, const std::vector<double>& sizes,
                               Index n_clusters, const Threads& threads) {
  constexpr Index most_starts = 4;  // the heaviest votes, and of those the last
  Eigen::VectorXd weights(votes.size());
  for (Index m = 0; m < weights.size(); ++m) weights[m] = votes[m].weight;
  std::vector<Index> order = order_by(weights);
  std::vector<Labels> starts;
  for (; !order.empty() && std::ssize(starts) < most_starts; order.pop_back())
    starts.push_back(largest_clusters(votes[order.back()].chances, n_clusters));
  return Tally(votes, sizes, threads).best_groups(std::move(starts), n_clusters);
}

struct Consensus {
  std::vector<Vote> votes;
  Labels labels;  // a hard clustering that agrees with them as far as one can

  /// Of these rows, which may repeat.
  Consensus take(const std::vector<Index>& rows) const {
    Consensus some{{}, taken(labels, rows)};
    for (const Vote& vote : votes)
      some.votes.push_back({vote.chances.take(rows), vote.weight, taken(vote.reliability, rows)});

    return some;
  }
};

/// A vote's word on an object counts as far as the others give that object the same companions. The
/// fourth root is mild: a stronger power gives more ignorance, and a few more wrong labels.
inline Consensus consensus(std::vector<Vote> votes, const std::vector<double>& sizes,
                           Index n_clusters, const Threads& threads) {
  const Eigen::MatrixXd agreement = Tally(votes, sizes, threads).agreement();
  for (Index m = 0; m < agreement.cols(); ++m) {
    for (const double cosine : column(agreement, m))
      votes[m].reliability.push_back(std::sqrt(std::sqrt(std::min(cosine, 1.0))));
  }
  Labels labels = consensus_labels(votes, sizes, n_clusters, threads);
  return {std::move(votes), std::move(labels)};
}

}  // namespace soft_clustering::detail
