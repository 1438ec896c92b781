// Groups within groups, from one graph, for every number of clusters.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/partition/graph.hpp"

namespace soft_clustering::detail {

/// Joins the two groups between which a walk passes most often for their size, w(A, B) / (vol A
/// vol B), again and again. That is average linkage, so a chain of nearest groups finds each join.
class Hierarchy {
 public:
  explicit Hierarchy(const Graph& graph) : n_(graph.size()) {
    nodes_.reserve(2 * n_);
    for (Index i = 0; i < n_; ++i)
      nodes_.push_back({-1, -1, graph.arcs.row_sum(i), graph.volume[i]});
    std::vector<Index> roots = join_all(graph);
    first_loose_ = std::ssize(nodes_);
    for (std::size_t r = 0; r + 1 < roots.size(); r += 2)
      roots.push_back(join(roots[r], roots[r + 1], 0));
  }

  /// The K disjoint groups that walks leave least often: the least Σ (cut + prior) / volume. They
  /// need not cover all objects, and the rest get -1. There must be K objects.
  Labels cores(Index n_clusters, double prior) const {
    // least[v][k] is the least cost of k groups within node v.
    std::vector<std::vector<double>> least(nodes_.size());
    for (Index v = 0; v < std::ssize(nodes_); ++v) {
      least[v] = v < n_ ? std::vector<double>{0, never}
                        : best_sums(least[nodes_[v].left], least[nodes_[v].right], n_clusters);
      least[v][1] = std::min(least[v][1], cost(v, prior));
    }
    std::vector<Index> quota(nodes_.size()), chosen;
    quota.back() = n_clusters;
    for (Index v = std::ssize(nodes_) - 1; v >= 0; --v) {
      if (quota[v] == 1 && (v < n_ || cost(v, prior) <= least[v][1])) {
        chosen.push_back(v);
      } else if (quota[v] > 0) {
        const Node& node = nodes_[v];
        quota[node.left] = best_split(least[node.left], least[node.right], quota[v]);
        quota[node.right] = quota[v] - quota[node.left];
      }
    }
    return label_within(chosen);
  }

 private:
  using Arc = SparseRows::Entry;
  static constexpr double never = std::numeric_limits<double>::max() / 4;

  struct Node {
    Index left, right;
    double cut, volume;
  };

  /// The groups that are not yet joined, with their arcs. An arc's end is brought up to date only
  /// when its group is next looked at.
  struct Forest {
    explicit Forest(const Graph& graph)
        : arcs(2 * graph.size()), top(all_indices(2 * graph.size())), place(top.size(), -1) {
      for (Index i = 0; i < graph.size(); ++i)
        arcs[i].assign(graph.arcs.row(i).begin(), graph.arcs.row(i).end());
    }

    Index find(Index v) {
      while (top[v] != v) v = top[v] = top[top[v]];
      return v;
    }

    /// One for each neighbouring group.
    const std::vector<Arc>& arcs_of(Index v) {
      std::vector<Arc>& own = arcs[v];
      Index count = 0;
      for (const Arc arc : own) {
        const Index other = find(arc.column);
        if (other == v) continue;
        if (place[other] < 0) own[place[other] = count++] = {other, 0};
        own[place[other]].value += arc.value;
      }
      own.resize(count);
      for (const Arc& arc : own) place[arc.column] = -1;
      return own;
    }

    void join(Index a, Index b, Index both) {
      top[a] = top[b] = both;
      arcs[both] = std::move(arcs[a]);
      arcs[both].insert(arcs[both].end(), arcs[b].begin(), arcs[b].end());
      arcs[b] = std::vector<Arc>();
    }

    std::vector<std::vector<Arc>> arcs;
    std::vector<Index> top, place;
  };

  Index join(Index a, Index b, double weight) {
    const Node &left = nodes_[a], &right = nodes_[b];
    nodes_.push_back(
        {a, b, std::max(left.cut + right.cut - 2 * weight, 0.0), left.volume + right.volume});
    return std::ssize(nodes_) - 1;
  }

  /// Returns the components.
  std::vector<Index> join_all(const Graph& graph) {
    Forest forest(graph);
    std::vector<Index> roots, chain;
    std::vector<double> steps;  // the weight from each group of the chain to the one before it
    std::vector<bool> seen(2 * n_);
    for (Index next = 0; next < std::ssize(nodes_); ++next) {
      if (seen[next]) continue;
      chain = {next};
      steps = {0};
      while (!chain.empty()) {
        const Index v = chain.back();
        seen[v] = true;
        Arc closest{-1, 0};
        double pull = 0;
        for (const Arc& arc : forest.arcs_of(v)) {
          if (arc.value <= pull * nodes_[arc.column].volume) continue;
          closest = arc;
          pull = arc.value / nodes_[arc.column].volume;
        }
        if (closest.column >= 0 && !seen[closest.column]) {
          chain.push_back(closest.column);
          steps.push_back(closest.value);
        } else if (chain.size() == 1) {
          roots.push_back(v);
          chain.clear();
        } else {  // the closest is the one before, but for ties and rounding
          const Index before = chain[chain.size() - 2];
          forest.join(before, v, join(before, v, steps.back()));
          chain.resize(chain.size() - 2);
          steps.resize(chain.size());
        }
      }
    }
    return roots;
  }

  double cost(Index v, double prior) const {
    return v < first_loose_ ? (nodes_[v].cut + prior) / nodes_[v].volume : never;
  }

  /// How many of k groups to take from `a`.
  static Index best_split(const std::vector<double>& a, const std::vector<double>& b, Index k) {
    Index best = std::max<Index>(0, k + 1 - std::ssize(b));
    for (Index s = best + 1; s <= k && s < std::ssize(a); ++s) {
      if (a[s] + b[k - s] < a[best] + b[k - best]) best = s;
    }
    return best;
  }

  static std::vector<double> best_sums(const std::vector<double>& a, const std::vector<double>& b,
                                       Index most) {
    std::vector<double> sums(std::min<Index>(most + 1, std::ssize(a) + std::ssize(b) - 1));
    for (Index k = 0; k < std::ssize(sums); ++k) {
      const Index s = best_split(a, b, k);
      sums[k] = a[s] + b[k - s];
    }
    return sums;
  }

  Labels label_within(const std::vector<Index>& chosen) const {
    Labels labels = Labels::Constant(std::ssize(nodes_), -1);
    for (int k = 0; k < std::ssize(chosen); ++k) labels[chosen[k]] = k;
    for (Index v = labels.size() - 1; v >= n_; --v) {
      if (labels[v] >= 0) labels[nodes_[v].left] = labels[nodes_[v].right] = labels[v];
    }
    labels.conservativeResize(n_);
    return labels;
  }

  Index n_;
  Index first_loose_;        // the nodes from here on only tie the components into one tree
  std::vector<Node> nodes_;  // the objects, and then each join after its parts
};

}  // namespace soft_clustering::detail
