// A graph of near neighbours as SparseRows: each row has an object's neighbours and their
// dissimilarities, the nearest first.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "soft_clustering/core/disjoint_sets.hpp"
#include "soft_clustering/dissimilarity/matrix_objects.hpp"
#include "soft_clustering/dissimilarity/pair_pattern.hpp"

namespace soft_clustering::detail {

/// Appends a row with each of the candidates once, at its least value, but for the object itself.
inline void add_nearest(SparseRows& edges, std::vector<SparseRows::Entry>& candidates, Index self,
                        std::size_t most = std::numeric_limits<std::size_t>::max()) {
  using Entry = SparseRows::Entry;
  std::erase_if(candidates, [=](const Entry& e) { return e.column == self || is_nan(e.value); });
  std::ranges::sort(candidates, {}, [](const Entry& e) { return std::pair(e.column, e.value); });
  candidates.erase(std::ranges::unique(candidates, {}, &Entry::column).begin(), candidates.end());
  std::ranges::sort(candidates, {}, [](const Entry& e) { return std::pair(e.value, e.column); });
  edges.add_row(std::span(candidates).first(std::min(most, candidates.size())));
  candidates.clear();
}

/// An edge joins two objects if either lists the other, and has the lesser of their values.
inline SparseRows undirected(const SparseRows& outward) {
  const SparseRows inward = outward.transposed();
  SparseRows edges(outward.cols());
  std::vector<SparseRows::Entry> both;
  for (Index i = 0; i < outward.rows(); ++i) {
    both.assign(outward.row(i).begin(), outward.row(i).end());
    both.insert(both.end(), inward.row(i).begin(), inward.row(i).end());
    add_nearest(edges, both, i);
  }
  return edges;
}

/// The stored entries, checked as those of a dense matrix are.
inline SparseRows stored_dissimilarities(const MatrixSource<double>& source, bool allow_missing) {
  SparseRows stored(source);
  const double rounding = DissimilarityTolerance::noise * stored.largest();
  for (Index i = 0; i < stored.rows(); ++i) {
    for (auto& [j, d] : stored.row(i)) {
      check_dissimilarity(d, i, j, allow_missing, rounding);
      if (!is_nan(d)) d = std::max(d, 0.0);
    }
  }
  return stored;
}

/// From new objects (rows) to fitted ones.
inline SparseRows edges_to_columns(const MatrixSource<double>& source, bool allow_missing) {
  const SparseRows stored = stored_dissimilarities(source, allow_missing);
  SparseRows edges(stored.cols());
  std::vector<SparseRows::Entry> row;
  for (Index i = 0; i < stored.rows(); ++i) {
    row.assign(stored.row(i).begin(), stored.row(i).end());
    add_nearest(edges, row, -1);
  }
  return edges;
}

/// Whether all values are the same, and so only mark the edges.
inline bool is_unweighted(const SparseRows& edges) {
  const double longest = edges.largest();
  for (Index i = 0; i < edges.rows(); ++i) {
    if (!edges.row(i).empty() && edges.row(i)[0].value < longest) return false;
  }
  return true;
}

/// Among the objects of a square matrix.
inline SparseRows edges_among_rows(const MatrixSource<double>& source, bool allow_missing) {
  const SparseRows stored = stored_dissimilarities(source, allow_missing);
  SparseRows edges = undirected(stored);
  if (edges.n_entries() == 0)
    refuse("the sparse matrix has no entry off its diagonal, so no object has a neighbour");
  const double longest = edges.largest();
  const bool is_flat = is_unweighted(edges);
  for (Index i = 0; i < edges.rows(); ++i) {
    for (const auto& [j, d] : stored.row(i)) {
      if (j == i && !is_flat && !is_nan(d) && d > DissimilarityTolerance::diagonal * longest)
        refuse_fault({MatrixFault::diagonal, i, i, d});
    }
    for (auto& [j, d] : edges.row(i)) d = longest > 0 ? d : 1;
  }
  return edges;
}

inline PairPattern pattern_of(const SparseRows& edges) {
  return {edges.rows(), edges.n_entries(),
          [&](Index i) { return std::vector(edges.row(i).begin(), edges.row(i).end()); }};
}

/// For each object, the first of its copies. A copy is 0 from it, and as far from each neighbour
/// that the two share. They must share one, because the largest similarity also becomes a 0.
inline std::vector<Index> originals_in(const SparseRows& edges) {
  DisjointSets sets(edges.rows());
  SparseSum own(edges.cols());  // 1 + the place of each neighbour in the row
  for (Index i = 0; i < edges.rows(); ++i) {
    const auto row = edges.row(i);
    if (row.empty() || row[0].value > 0) continue;
    for (Index s = 0; s < std::ssize(row); ++s) own.add(row[s].column, 1.0 + s);
    for (const auto& [j, d] : row) {
      // The one with more neighbours looks through those of the other.
      if (d > 0 || edges.row(j).size() > row.size() || sets.find(i) == sets.find(j)) continue;
      Index shared = 0, unequal = 0;
      for (const auto& [l, theirs] : edges.row(j)) {
        if (own[l] == 0) continue;
        const double ours = row[static_cast<Index>(own[l]) - 1].value;
        ++shared;
        unequal += DissimilarityTolerance::disagreement(ours, theirs) > 0 ? 1 : 0;
      }
      if (shared > 0 && unequal == 0) sets.join(i, j);
    }
    own.clear();
  }
  std::vector<Index> originals(edges.rows());
  for (Index i = 0; i < edges.rows(); ++i) originals[i] = sets.find(i);
  return originals;
}

/// The graph whose objects are groups, each with its `most` nearest. `depths` say how far each
/// object is from the middle of its group. One of the group -1 is left out.
inline SparseRows contracted(const SparseRows& edges, const std::vector<Index>& groups,
                             Index n_groups, Values depths, std::size_t most) {
  Labels labels(edges.rows());
  std::copy(groups.begin(), groups.end(), labels.data());
  const SparseRows members = SparseRows(labels, n_groups).transposed();
  SparseRows outward(n_groups);
  std::vector<SparseRows::Entry> all;
  for (Index g = 0; g < n_groups; ++g) {
    for (const auto& [i, one] : members.row(g)) {
      for (const auto& [j, d] : edges.row(i)) {
        if (groups[j] != g) all.push_back({groups[j], depths[i] + d + depths[j]});
      }
    }
    add_nearest(outward, all, -1, most);
  }
  return undirected(outward);
}

}  // namespace soft_clustering::detail
