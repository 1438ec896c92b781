// Which scaling an input gets, which of its objects are the references, and in what form δ is kept.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "soft_clustering/evclus/input.hpp"
#include "soft_clustering/evclus/problem/dense_problem.hpp"
#include "soft_clustering/evclus/problem/ensemble_problem.hpp"
#include "soft_clustering/evclus/problem/list_problem.hpp"

namespace soft_clustering::detail {

/// None if the scaling is automatic, and an ensemble does not suit the input.
inline std::unique_ptr<Problem> pose_by_ensemble(EVCLUSInput& input, ReferenceSet* sample,
                                                 MassContext& context) {
  Scaling asked = context.options.scaling;
  if (input.is_graph() && asked == Scaling::automatic()) asked = Scaling::ensemble();
  const bool is_automatic = asked == Scaling::automatic();
  const Index k = context.options.n_clusters;
  if (!sample || !sample->has_enough_pairs()) {
    if (!is_automatic)
      refuse("Scaling::", asked.name(), "() needs at least half of the pairs to be known");
    return nullptr;
  }
  if (is_automatic && k == 1) return nullptr;
  Nodes& nodes = sample->nodes(k);
  if (is_automatic && nodes.size() == 1) return nullptr;
  const Links links = input.links().among(sample->references().ids());
  return std::make_unique<EnsembleProblem>(
      &sample->references(),
      survey(nodes,
             question_for(nodes, k, links,
                          taken(context.options.known_labels, sample->references().ids())),
             asked == Scaling::walks(), context.threads),
      is_automatic ? Scaling::ensemble() : asked, links, context);
}

/// The caller's clusterings, with equal weights.
inline std::unique_ptr<Problem> pose_by_votes(const EVCLUSInput& input, MassContext& context) {
  const std::vector<SparseRows>& members = input.partitions()->members();
  const Links links = input.links_and_classes(context.options);
  const Reconciler reconcile(links, input.n_objects());
  std::vector<Vote> votes;
  votes.reserve(members.size());
  for (const SparseRows& chances : members)
    votes.push_back({reconcile(chances), 1 / static_cast<double>(members.size())});
  const std::vector<double> sizes(input.n_objects(), 1);
  return std::make_unique<EnsembleProblem>(
      nullptr,
      Survey{consensus(std::move(votes), sizes, context.options.n_clusters, context.threads), {}},
      Scaling::ensemble(), links, context);
}

/// Up to this share, unknown pairs are cheaper to take out of the triangle than the rest to list.
inline bool are_few(double unknown, Index n) {
  constexpr double share = 0.1;
  return unknown <= share * static_cast<double>(n) * static_cast<double>(n - 1) / 2;
}

inline bool fits_all_objects(const EVCLUSInput& input, const MassContext& context) {
  constexpr double most_listed = 2e6;  // they cost about as much as dense_limit objects
  const EVCLUSOptions& options = context.options;
  const Index n = input.n_objects();
  if (options.coverage != Coverage::automatic) return options.coverage == Coverage::dense;
  // With many unknown pairs the cost is in the known ones, which a matrix lets us count.
  if (options.allow_missing && !input.has_features() &&
      (n <= dense_limit || !input.source()->is_pairwise())) {
    const double unknown = take_census(*input.objects(), context.threads).unknown;
    if (!are_few(unknown, n)) return static_cast<double>(n) * (n - 1) / 2 - unknown <= most_listed;
  }
  return n <= dense_limit;
}

/// The references under a formula. All ranks make this call.
inline std::unique_ptr<Objects> draw_references(const EVCLUSInput& input, MassContext& context) {
  const Objects& objects = *input.objects();
  const Index n = input.n_objects();
  if (fits_all_objects(input, context)) return objects.subset(all_indices(n));
  return objects.subset(united(stratified_landmarks(objects, n, landmarks_asked(context.options),
                                                    context.options.n_clusters, context.random),
                               input.links_and_classes(context.options).objects()));
}

/// Gives a Scaling::gaussian() without d0 the default of R's evclust. All ranks make this call.
inline Scaling with_d0(const Scaling& scaling, const EVCLUSInput& input) {
  constexpr double share = 0.9;
  constexpr Index most_objects = 2000;  // their pairs tell that quantile to about 1%
  if (scaling != Scaling::gaussian()) return scaling;
  const Index n = input.n_objects();
  const PairList known =
      input.listed()
          ? input.listed()->among(all_indices(n))
          : list_pairs(*input.objects()->subset(Random(0).spread_sample(n, most_objects)));
  std::vector<double> all;
  all.reserve(known.pairs.size());
  for (const Pair& pair : known.pairs) all.push_back(pair.dissimilarity);
  if (all.empty() || largest_of(all) == 0) return Scaling::gaussian(1);  // every d0 gives δ = 0
  require_usable_range(largest_of(all));
  const double d0 = interpolated_quantile(all, share);
  return Scaling::gaussian(d0 > 0 ? d0 : largest_of(all));
}

/// `references` are none for a list of pairs.
inline std::unique_ptr<Problem> pose_by_formula(const EVCLUSInput& input,
                                                std::unique_ptr<Objects> references,
                                                Scaling scaling, const Optimiser& optimiser,
                                                MassContext& context) {
  if (!references)
    return std::make_unique<ListProblem>(
        *input.listed(), scaling, input.links_and_classes(context.options), optimiser, context);
  const EVCLUSOptions& options = context.options;
  if (options.coverage == Coverage::dense)
    require_memory_for_dense(references->size(), options.n_clusters, true);
  const Links links = input.links_and_classes(options).among(references->ids());
  const double unknown =
      options.allow_missing ? take_census(*references, context.threads).unknown : 0;
  if (!are_few(unknown, references->size()))
    return std::make_unique<ListProblem>(std::move(references), scaling, links, optimiser, context);
  if (scaling == Scaling::automatic()) scaling = Scaling::max();
  return std::make_unique<DenseProblem>(std::move(references), unknown > 0, scaling, links,
                                        context);
}

}  // namespace soft_clustering::detail
