// The classes of some objects. Class c is then cluster c.
#pragma once

#include <algorithm>
#include <vector>

#include "soft_clustering/core/random.hpp"
#include "soft_clustering/core/sparse_rows.hpp"
#include "soft_clustering/partition/links.hpp"

namespace soft_clustering::detail {

/// For each class, the rows of some of its objects. These are always among the references.
inline std::vector<std::vector<Index>> examples_of_classes(const Labels& known, Index n_clusters) {
  constexpr Index most = 50;  // more would only lengthen the fit; the others still get their class
  const SparseRows classes = SparseRows(known, n_clusters).transposed();
  std::vector<std::vector<Index>> examples(n_clusters);
  for (Index c = 0; c < n_clusters; ++c) {
    for (const Index s : Random(0).spread_sample(std::ssize(classes.row(c)), most))
      examples[c].push_back(classes.row(c)[s].column);
  }
  return examples;
}

/// Adds the links that say the same as the classes of the examples.
inline Links with_classes(Links links, const std::vector<std::vector<Index>>& examples) {
  for (std::size_t c = 0; c < examples.size(); ++c) {
    for (const Index i : examples[c]) links.must.emplace_back(examples[c][0], i);
    for (std::size_t b = 0; b < c && !examples[c].empty(); ++b) {
      if (!examples[b].empty()) links.cannot.emplace_back(examples[b][0], examples[c][0]);
    }
  }
  return links;
}

inline void check_known_labels(const Labels& known, Index n, const Links& links) {
  if (known.size() == 0) return;
  if (known.size() != n) refuse("known_labels has ", known.size(), " labels for ", n, " objects");
  // Must-links hand a class on, so that a contradiction shows also along a chain.
  const std::vector<Index> leaders = links.leaders(n);
  std::vector<Index> source(n, -1);  // for each leader, a labelled object of its group
  for (Index i = 0; i < n; ++i) {
    if (known[i] < 0) continue;
    const Index other = std::exchange(source[leaders[i]], i);
    if (other >= 0 && known[other] != known[i])
      refuse("must_link joins objects ", other, " and ", i, ", but their known labels differ");
  }
  for (const auto& [i, j] : links.cannot) {
    const Index a = source[leaders[i]], b = source[leaders[j]];
    if (a >= 0 && b >= 0 && known[a] == known[b])
      refuse("cannot_link parts objects ", i, " and ", j, ", but both are of the known class ",
             known[a]);
  }
}

/// The columns of the masses, with each class in its place, and the other clusters in the places
/// that are left. A class takes the cluster that it has most mass on.
inline std::vector<Index> order_of_classes(const Eigen::MatrixXd& masses, Index n_clusters,
                                           const Labels& known) {
  Eigen::MatrixXd shared = Eigen::MatrixXd::Zero(n_clusters, n_clusters);  // clusters x classes
  for (Index i = 0; i < known.size(); ++i) {
    for (Index k = 0; known[i] >= 0 && k < n_clusters; ++k) shared(k, known[i]) -= masses(i, k);
  }
  std::vector<Index> order = all_indices(masses.cols());
  std::vector<bool> is_taken(n_clusters), is_placed(n_clusters);
  for (const Index e : order_by(shared.reshaped())) {
    const Index k = e % n_clusters, c = e / n_clusters;
    if (is_taken[k] || is_placed[c]) continue;
    order[c] = k;
    is_taken[k] = is_placed[c] = true;
  }
  return order;
}

/// Makes each labelled row sure of its class. The rows are those of the labels from `first` on.
inline void impose_classes(const Labels& known, Index first, Eigen::MatrixXd& masses) {
  for (Index i = 0; known.size() > 0 && i < masses.rows(); ++i) {
    for (Index a = 0; known[first + i] >= 0 && a < masses.cols(); ++a)
      masses(i, a) = a == known[first + i] ? 1 : 0;
  }
}

}  // namespace soft_clustering::detail
