// All that walks know of a set of objects before they are told the number of clusters.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/neighbour_graph.hpp"
#include "soft_clustering/evclus/walks/hierarchy.hpp"

namespace soft_clustering::detail {

/// The graph under each of the kernels.
struct Terrain {
  struct View {
    explicit View(WalkGraph weighted) : graph(std::move(weighted)), hierarchy(graph) {}

    WalkGraph graph;
    Hierarchy hierarchy;
  };

  Terrain(const Distinct& distinct, const Neighbours& neighbours, Horizon counts,
          const Links& links, const Threads& threads)
      : horizon(counts), density(distinct, neighbours, horizon), views(kernels.size()) {
    const std::vector<Edge> edges = list_edges(neighbours, density, horizon.linked, links);
    for_each_view(threads, [&](Index v) {
      views[v] = std::make_unique<View>(WalkGraph(edges, distinct, density, kernels[v]));
    });
  }

  void for_each_view(const Threads& threads, const std::function<void(Index)>& visit) const {
    threads.run(std::ssize(views), std::ssize(views), [&](const Task& task) { visit(task.index); });
  }

  /// The geometric mean over the views.
  double leakage(const Labels& labels, Index n_clusters, double toll) const {
    double logs = 0;
    for (const auto& view : views) logs += std::log(view->graph.leakage(labels, n_clusters, toll));
    return std::exp(logs / static_cast<double>(views.size()));
  }

  Horizon horizon;
  Density density;
  std::vector<std::unique_ptr<View>> views;
};

class Neighbourhood {
 public:
  /// `links` count the references. Those must outlive it.
  Neighbourhood(const Objects& references, const Links& links, const Threads& threads)
      : references_(references),
        threads_(threads),
        distinct_(references, threads),
        nodes_(references.part(distinct_.rows)),
        links_(links.renumbered([&](Index i) { return distinct_.original[i]; })) {}

  const Objects& references() const { return references_; }
  const Distinct& distinct() const { return distinct_; }

  /// The distinct references, which the graphs and all that follows count.
  const Objects& nodes() const { return *nodes_; }
  const Links& links() const { return links_; }

  /// It is built when first needed, and again only if clusters are so small that it must differ.
  const Terrain& terrain(Index n_clusters) {
    if (!neighbours_) neighbours_.emplace(nearest_others(*nodes_, Horizon::most, threads_));
    const Horizon horizon(distinct_.size(), n_clusters);
    if (!terrain_ || terrain_->horizon != horizon)
      terrain_ = std::make_unique<Terrain>(distinct_, *neighbours_, horizon, links_, threads_);
    return *terrain_;
  }

 private:
  const Objects& references_;
  Threads threads_;
  Distinct distinct_;
  std::unique_ptr<Objects> nodes_;
  Links links_;
  std::optional<Neighbours> neighbours_;
  std::unique_ptr<Terrain> terrain_;
};

}  // namespace soft_clustering::detail
