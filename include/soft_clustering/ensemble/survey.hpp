// From the references of a fit to their votes and outlier scores.
#pragma once

#include <algorithm>
#include <utility>

#include "soft_clustering/ensemble/ensemble.hpp"
#include "soft_clustering/ensemble/outliers.hpp"

namespace soft_clustering::detail {

/// With fewer nodes than clusters, the last clusters stay empty. `links` and `known` count the
/// references.
inline Question question_for(const Nodes& nodes, Index n_clusters, const Links& links,
                             const Labels& known = {}) {
  // A table that repeats each row says no more than the table once.
  std::vector<double> copies = nodes.copies;
  const double usual = quantile(copies, 0.5);
  for (double& count : copies) count = std::max(count / usual, 1.0);
  Question question{std::min(n_clusters, nodes.size()), std::move(copies),
                    links.renumbered([&](Index i) { return nodes.node_of[i]; })};
  for (Index i = 0; i < known.size(); ++i) {
    if (known[i] < 0 || known[i] >= question.n_clusters) continue;
    if (question.known.size() == 0) question.known.setConstant(nodes.size(), -1);
    question.known[nodes.node_of[i]] = known[i];
  }
  return question;
}

struct Survey {
  Consensus consensus;  // with a row for each reference
  OutlierScores scores;
};

inline Survey survey(Nodes& nodes, Question question, bool walks_alone, const Threads& threads) {
  Space space = nodes.smooth(threads);
  NeighbourGraph graph(space, question);
  const Inliers inliers(nodes, graph, question, threads);
  if (std::ssize(inliers.kept) < nodes.size()) {
    space = space.among(inliers.kept);
    question = {question.n_clusters, taken(question.copies, inliers.kept),
                question.links.among(inliers.kept), taken(question.known, inliers.kept)};
    graph = NeighbourGraph(space, question);
  }
  Ensemble ensemble(space, graph, question, threads);
  Consensus all = (walks_alone ? std::move(ensemble).walks() : std::move(ensemble).all())
                      .take(taken(inliers.stand_in, nodes.node_of));
  OutlierScores scores = inliers.scores(all.labels);
  return {std::move(all), std::move(scores)};
}

/// For references that were clustered in another way.
inline OutlierScores outlier_scores(const Nodes& nodes, const Question& question,
                                    const Labels& labels, const Threads& threads) {
  const NeighbourGraph graph(nodes.measured(), question);
  return Inliers(nodes, graph, question, threads).scores(labels);
}

}  // namespace soft_clustering::detail
