// Objects of which only the near neighbours are known. All other pairs are far.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <queue>
#include <vector>

#include "soft_clustering/dissimilarity/edges.hpp"

namespace soft_clustering::detail {

/// The shortest path from each object to any of some sources, by Dijkstra's method.
struct ShortestPaths {
  static constexpr double none = std::numeric_limits<double>::max();

  ShortestPaths(const SparseRows& edges, const std::vector<Index>& sources)
      : lengths(edges.rows(), none), source(edges.rows(), -1) {
    using Step = std::pair<double, Index>;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> front;
    const auto reach = [&](Index i, double length, Index from) {
      std::tie(lengths[i], source[i]) = std::pair(length, from);
      front.emplace(length, i);
    };
    for (Index s = 0; s < std::ssize(sources); ++s) reach(sources[s], 0, s);
    while (!front.empty()) {
      const auto [length, i] = front.top();
      front.pop();
      if (length > lengths[i]) continue;
      for (const auto& [j, d] : edges.row(i)) {
        if (length + d < lengths[j]) reach(j, length + d, source[i]);
      }
    }
  }

  std::vector<double> lengths;
  std::vector<Index> source;  // the nearest, by its place among the sources; -1 if none is in reach
};

class GraphObjects : public Objects {
 public:
  /// See edges.hpp.
  GraphObjects(SparseRows edges, const Threads& threads)
      : Objects(all_indices(edges.rows()), true),
        edges_(std::make_shared<SparseRows>(std::move(edges))),
        threads_(threads) {}

  const SparseRows* edges() const override { return edges_.get(); }
  double cycles() const override { return 1; }

  std::unique_ptr<Objects> part(const std::vector<Index>& indices) const override {
    auto some = std::make_unique<GraphObjects>(*this);
    some->ids_ = taken(ids_, indices);
    return some;
  }

  /// A sample has hardly any edges, so all its pairs are measured by shortest paths. Those run
  /// from each of its objects to the next, through the rest, which costs one pass over the graph.
  /// Objects without a path are twice as far apart as any others.
  std::unique_ptr<Objects> subset(const std::vector<Index>& indices) const override {
    constexpr std::size_t most_next = 32;  // for each object; more would hardly shorten a path
    const auto m = std::ssize(indices);
    const ShortestPaths homes(*edges_, taken(ids_, indices));
    const SparseRows steps = contracted(*edges_, homes.source, m, homes.lengths, most_next);
    Eigen::MatrixXd all(m, m);
    threads_.for_each(m, 10.0 * steps.n_entries(), [&](Index s) {
      std::ranges::copy(ShortestPaths(steps, {s}).lengths, column(all, s).begin());
    });
    double longest = 0;
    for (const double d : entries(all))
      longest = d < ShortestPaths::none ? std::max(longest, d) : longest;
    for (double& d : entries(all)) d = std::min(d, longest > 0 ? 2 * longest : 1);
    return std::make_unique<MatrixObjects>(std::move(all));
  }

  /// A pair without an edge has no value.
  void measure(Index row, const Objects& others, Index col, Index count,
               double* out) const override {
    std::fill_n(out, count * height, std::numeric_limits<double>::quiet_NaN());
    for (Index i = row; i < std::min(size(), row + height); ++i)
      write(i, others, col, count, height, out + (i - row));
  }

  void measure_row(Index row, const Objects& others, double* out) const override {
    std::fill_n(out, others.n_panels() * height, std::numeric_limits<double>::quiet_NaN());
    write(row, others, 0, others.size(), 1, out);
  }

 private:
  void write(Index i, const Objects& others, Index col, Index count, Index step,
             double* out) const {
    for (const auto& [id, d] : edges_->row(ids_[i])) {
      if (const Index c = others.place_of(id) - col; c >= 0 && c < count) out[c * step] = d;
    }
  }

  std::shared_ptr<const SparseRows> edges_;
  Threads threads_;
};

}  // namespace soft_clustering::detail
