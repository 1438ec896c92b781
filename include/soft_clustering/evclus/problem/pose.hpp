// Which scaling an input gets, which of its objects are the references, and in what form δ is kept.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "soft_clustering/evclus/input.hpp"
#include "soft_clustering/evclus/problem/dense_problem.hpp"
#include "soft_clustering/evclus/problem/list_problem.hpp"
#include "soft_clustering/evclus/problem/walk_problem.hpp"
#include "soft_clustering/evclus/walks/gather_evidence.hpp"

namespace soft_clustering::detail {

/// How many objects the centres of round clusters are taken from.
inline Index anchors_for(const Neighbourhood& around, Index n_objects, Index n_clusters) {
  constexpr Index per_feature = 100;  // a centre's error grows with the features
  const Index usual = 4 * pilot_size(n_clusters);
  if (around.nodes().is_euclidean())
    return std::max(usual, per_feature * around.nodes().features().dims());
  // Each object that is placed is then measured against all of them.
  return around.references().size() < n_objects ? usual / 2 : usual;
}

/// None if walks were not asked for by name, and do not suit the input.
inline std::unique_ptr<Problem> pose_by_walks(EVCLUSInput& input, Neighbourhood* around,
                                              MassContext& context) {
  // Dissimilarities that are mostly at their ceiling, such as those of texts without a common word,
  // say already which pairs are apart. Walks add to that only if their clusters are clean.
  constexpr double mostly = 0.5, clean = 0.1;
  const bool asked = context.options.scaling == Scaling::walks();
  const Index k = context.options.n_clusters;
  if (!around || around->distinct().unknown_share > 1 - least_known_for_walks) {
    if (asked) refuse("Scaling::walks() needs at least half of the pairs to be known");
    return nullptr;
  }
  if (!asked && (k == 1 || around->distinct().size() == 1)) return nullptr;

  EvidenceGatherer gatherer(*around, k, anchors_for(*around, input.n_objects(), k),
                            context.threads);
  if (!asked && around->distinct().tied_share > mostly && gatherer.leakage() > clean)
    return nullptr;
  return std::make_unique<WalkProblem>(around->references(), gatherer.gather(), context);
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
                               input.links().objects()));
}

/// `references` are none for a list of pairs.
inline std::unique_ptr<Problem> pose_by_formula(const EVCLUSInput& input,
                                                std::unique_ptr<Objects> references,
                                                const Optimiser& optimiser, MassContext& context) {
  if (!references)
    return std::make_unique<ListProblem>(*input.listed(), input.links(), optimiser, context);
  const EVCLUSOptions& options = context.options;
  const Links links = input.links().among(references->ids());
  const double unknown =
      options.allow_missing ? take_census(*references, context.threads).unknown : 0;
  if (!are_few(unknown, references->size()))
    return std::make_unique<ListProblem>(std::move(references), links, optimiser, context);
  const Scaling scaling =
      options.scaling == Scaling::automatic() ? Scaling::max() : options.scaling;
  return std::make_unique<DenseProblem>(std::move(references), unknown > 0, scaling, links,
                                        context);
}

}  // namespace soft_clustering::detail
