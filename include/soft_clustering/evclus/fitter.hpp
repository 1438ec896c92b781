// A whole fit: which objects are fitted together, how the rest are placed, and the cluster order.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include "soft_clustering/evclus/model.hpp"
#include "soft_clustering/evclus/solver.hpp"

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

namespace soft_clustering::detail {

struct EVCLUSFit {
  MassFit fit;  // with a row for each object of this process
  EVCLUSModel model;
  bool estimated;
};

inline void require_memory_for_dense(Index n) {
#ifdef _SC_PHYS_PAGES
  const double has =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (const double needs = Triangle<float>::bytes(n); needs > has) {
    throw std::length_error(concat("a dense fit of ", n, " objects needs ",
                                   std::ceil(needs / 1e8) / 10, " GB, but this machine has ",
                                   std::floor(has / 1e8) / 10, " GB; use Coverage::landmarks"));
  }
#endif
}

/// Numbers the clusters in the order in which they first appear among the rows.
inline void order_clusters(EVCLUSFit& result, Index first_row, const Collective& ranks) {
  const Index k = result.model.n_clusters;
  const Eigen::MatrixXd& masses = result.fit.masses;
  const Labels labels = row_argmax(masses, k);
  Eigen::VectorXd first = Eigen::VectorXd::Constant(k, std::numeric_limits<double>::max());
  for (Index i = masses.rows() - 1; i >= 0; --i) {
    // An object that is mostly ignorant could fall either way from one seed to the next.
    if (masses(i, labels[i]) >= 1e-3) first[labels[i]] = static_cast<double>(first_row + i);
  }
  const Eigen::MatrixXd by_rank = ranks.gather(entries(first));
  for (Index r = 0; r < by_rank.cols(); ++r) cap(entries(first), column(by_rank, r));
  std::vector<Index> order = order_by(first);
  while (std::ssize(order) < masses.cols()) order.push_back(std::ssize(order));
  result.fit.masses = take_columns(result.fit.masses, order);
  result.model.masses = take_columns(result.model.masses, order);
}

template <class Conflict, class Gradient>
class Fitter {
 public:
  Fitter(EVCLUSOptions options, std::uint64_t seed)
      : options_(std::move(options)),
        threads_(options_.n_threads),
        monitor_(options_.observer),
        random_(seed) {}

  EVCLUSFit fit(const PairList& list) {
    const PairGraph graph(list, options_.allow_missing);
    require_enough_objects(graph.n, options_.n_clusters);
    check_start(graph.n);
    return in_stages(0, Collective::alone(), [&] {
      MassFit fit = Solver(options_, options_.init_masses, monitor_, random_).solve(graph);
      EVCLUSModel model = model_of(fit, graph.n, all_indices(graph.n));
      return EVCLUSFit{std::move(fit), std::move(model), false};
    });
  }

  EVCLUSFit fit(const MatrixSource<double>& X) {
    const RowRange range(X);
    const Collective& ranks = X.collective();
    ranks.together([&] {
      require_enough_objects(range.total, options_.n_clusters);
      check_start(X.rows());
      if (options_.coverage == Coverage::dense) require_memory_for_dense(range.total);
    });
    const auto objects = make_objects(X, {options_.metric, options_.allow_missing, threads_});
    const std::vector<Index> rows = choose_references(X, *objects, range.total);
    const auto references = objects->subset(rows);
    EVCLUSFit result = in_stages(
        range.first, ranks, [&] { return fit_once(*objects, *references, rows, range, ranks); });
    if (!holds_dissimilarities(X, options_.metric)) {
      result.model.metric = options_.metric;
      result.model.features = gather_rows(X, range, rows, threads_);
    }
    return result;
  }

 private:
  using Solver = MassSolver<Conflict, Gradient>;

  void check_start(Index n) const {
    if (options_.init_masses && options_.init_masses->rows() != n) {
      refuse("init_masses has ", options_.init_masses->rows(), " rows for ", n, " objects");
    }
  }

  /// Pairs and larger sets start from a fit without them, which also gives the clusters their
  /// numbers.
  EVCLUSFit in_stages(Index first_row, const Collective& ranks,
                      const std::function<EVCLUSFit()>& fit_stage) {
    if (options_.init_masses) {
      normalise_rows(*options_.init_masses);
      return fit_stage();
    }
    const FocalSets wanted = std::exchange(options_.focal_sets, options_.focal_sets.base());
    EVCLUSFit base = fit_stage();
    order_clusters(base, first_row, ranks);
    const auto n_sets = std::ssize(wanted.list(options_.n_clusters));
    base.model.focal_sets = options_.focal_sets = wanted;
    if (n_sets == base.fit.masses.cols()) return base;

    options_.scaling = base.fit.scaling;
    options_.init_masses = Eigen::MatrixXd::Zero(base.fit.masses.rows(), n_sets);
    std::copy_n(base.fit.masses.data(), base.fit.masses.size(), options_.init_masses->data());
    return fit_stage();
  }

  bool is_dense(const MatrixSource<double>& X, const Objects& objects, Index n) const {
    if (options_.coverage != Coverage::automatic) return options_.coverage == Coverage::dense;
    // With unknown pairs the cost is in the known ones, which a matrix lets us count.
    if (options_.allow_missing && holds_dissimilarities(X, options_.metric) &&
        (n <= dense_limit || !X.is_pairwise())) {
      const double unknown = take_census(objects, threads_).unknown;
      if (unknown > 0) return static_cast<double>(n) * (n - 1) / 2 - unknown <= 2e6;
    }
    return n <= dense_limit;
  }

  std::vector<Index> choose_references(const MatrixSource<double>& X, const Objects& objects,
                                       Index n) {
    if (is_dense(X, objects, n)) return all_indices(n);
    const Index count = std::max(options_.n_landmarks, 50 * options_.n_clusters);
    const std::vector<Index> pool = random_.spread_sample(n, 10 * count);
    std::vector<Index> rows =
        representatives(*objects.subset(pool), count, options_.n_clusters, random_);
    for (Index& row : rows) row = pool[row];
    return rows;
  }

  /// Every rank fits the references alike, and then places its own objects.
  EVCLUSFit fit_once(const Objects& objects, const Objects& references,
                     const std::vector<Index>& rows, const RowRange& range,
                     const Collective& ranks) {
    std::optional<Eigen::MatrixXd> start;
    if (options_.init_masses) {
      const StridedSource<double> given(*options_.init_masses);
      start = gather_rows(given, RowRange(given, ranks), rows);
    }
    MassFit fit;
    monitor_.jointly(ranks, [&] {
      fit = Solver(options_, std::move(start), monitor_, random_).solve(references);
    });
    if (monitor_.cancelled()) fit.stop_reason = StopReason::cancelled;
    fit.masses = ranks.from_first_rank(fit.masses);
    EVCLUSModel model = model_of(fit, range.total, rows);

    const bool estimated = references.size() < range.total;
    if (!estimated) {
      fit.masses = take_rows(model.masses, all_indices(objects.size(), range.first));
    } else {
      const Conflict conflict(options_.focal_sets.list(options_.n_clusters));
      const Placer placer(references, conflict(fit.masses), options_.n_clusters, fit.scale(),
                          options_.allow_missing);
      Placement placed;
      ranks.together([&] { placed = placer.place(objects, threads_); });
      fit.masses = std::move(placed.masses);
      fit.stress = ranks.total(placed.misfit) / std::max(ranks.total(placed.norm), 1e-300);
    }
    return {std::move(fit), std::move(model), estimated};
  }

  EVCLUSModel model_of(const MassFit& fit, Index n, std::vector<Index> rows) const {
    return {.n_clusters = options_.n_clusters,
            .focal_sets = options_.focal_sets,
            .scaling = fit.scaling,
            .max_dissimilarity = fit.scaling == Scaling::max() ? fit.largest : 0,
            .allow_missing = options_.allow_missing,
            .n_objects = n,
            .references = std::move(rows),
            .masses = fit.masses};
  }

  EVCLUSOptions options_;
  Threads threads_;
  Monitor monitor_;
  Random random_;
};

}  // namespace soft_clustering::detail
