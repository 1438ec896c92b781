// The input of a fit, checked, with all that several fits of it can share.
#pragma once

#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "soft_clustering/dissimilarity/make_objects.hpp"
#include "soft_clustering/dissimilarity/memo.hpp"
#include "soft_clustering/ensemble/partitions.hpp"
#include "soft_clustering/evclus/known_labels.hpp"
#include "soft_clustering/evclus/objective/pair_graph.hpp"
#include "soft_clustering/evclus/objective/triangle.hpp"
#include "soft_clustering/evclus/options.hpp"
#include "soft_clustering/evclus/reference_set.hpp"
#include "soft_clustering/evclus/start/landmarks.hpp"

namespace soft_clustering::detail {

/// A formula keeps all pairs. An ensemble keeps its graphs and coordinates, and L-BFGS its history.
inline void require_memory_for_dense(Index n, Index n_clusters, bool by_formula) {
  constexpr double for_graphs = 8000, for_each_mass = 200;  // bytes for each object
  const double needs = by_formula
                           ? Triangle<float>::bytes(n)
                           : static_cast<double>(n) * (for_graphs + for_each_mass * n_clusters);
  if (const double has = usable_memory(); needs > has) {
    throw std::length_error(concat("a dense fit of ", n, " objects needs ",
                                   std::ceil(needs / 1e8) / 10, " GB, but this process may use ",
                                   std::floor(has / 1e8) / 10, " GB; use Coverage::landmarks"));
  }
}

/// Fits that share it must differ in nothing but K and the start.
class EVCLUSInput {
 public:
  /// X must outlive it. With `many_fits`, costly dissimilarities are remembered at any size.
  EVCLUSInput(const MatrixSource<double>& X, const EVCLUSOptions& options, bool many_fits = false)
      : threads_(options.n_threads), links_{options.must_link, options.cannot_link}, source_(&X) {
    const RowRange range(X);
    std::tie(first_row_, n_) = std::pair(range.first, range.total);
    ranks().together([&] {
      check(options);
      if (options.coverage == Coverage::dense)
        require_memory_for_dense(n_, options.n_clusters, options.scaling.is_formula());
    });
    // Beyond this, one fit asks for a small share of the pairs, and for few of them twice.
    constexpr Index mostly_asked = 4 * dense_limit;
    is_costly_ = X.is_costly();
    if ((many_fits || n_ <= mostly_asked || options.coverage == Coverage::dense) && Memo::suits(X))
      source_ = (own_source_ = std::make_unique<Memo>(X)).get();
    objects_ = make_objects(*source_, {options.metric, options.allow_missing, threads_});
    has_features_ = !holds_dissimilarities(X, options.metric);
    if (is_graph()) check_graph(options);
  }

  EVCLUSInput(const PairList& list, const EVCLUSOptions& options)
      : threads_(options.n_threads),
        links_{options.must_link, options.cannot_link},
        n_(list.n_objects),
        listed_(std::in_place, list, options.allow_missing) {
    check(options);
    is_thin(listed_->first.back()) ? check_thin_list() : fill_square();
  }

  /// The list must outlive it.
  EVCLUSInput(const Partitions& list, const EVCLUSOptions& options)
      : threads_(options.n_threads),
        links_{options.must_link, options.cannot_link},
        n_(list.n_objects()),
        partitions_(&list) {
    if (n_ == 0) refuse("the list of clusterings is empty");
    if (options.scaling != Scaling::automatic() && options.scaling != Scaling::ensemble())
      refuse("a list of clusterings has no dissimilarities for Scaling::", options.scaling.name(),
             "()");
    check(options);
  }

  EVCLUSInput(const EVCLUSInput&) = delete;
  EVCLUSInput& operator=(const EVCLUSInput&) = delete;

  Index n_objects() const { return n_; }
  Index first_row() const { return first_row_; }
  Index n_local() const { return objects_ ? objects_->size() : n_; }
  const Collective& ranks() const { return source_ ? source_->collective() : Collective::alone(); }
  const Threads& threads() const { return threads_; }
  const Links& links() const { return links_; }

  /// Those, and the links that the known labels amount to.
  Links links_and_classes(const EVCLUSOptions& options) const {
    return with_classes(links_, examples_of_classes(options.known_labels, options.n_clusters));
  }

  bool has_features() const { return has_features_; }
  bool has_sparse_rows() const { return dynamic_cast<const SparseObjects*>(objects()) != nullptr; }
  bool is_graph() const { return objects_ && objects_->edges(); }

  /// Neither of the two exists for a thin list of pairs, or for a list of clusterings.
  const MatrixSource<double>* source() const { return source_; }
  const Objects* objects() const { return objects_.get(); }

  /// The pairs, if they came as a list.
  const std::optional<PairGraph>& listed() const { return listed_; }

  /// The clusterings, if the input is a list of those.
  const Partitions* partitions() const { return partitions_; }

  /// The objects that an ensemble takes, or none for a thin list. They are kept for the next fit.
  ReferenceSet* ensemble_references(const EVCLUSOptions& options, std::uint64_t seed) {
    if (!objects_) return nullptr;
    const Index count = landmarks_for_ensemble(options);
    if (references_ && count == sampled_ && (count == n_ || seed == seed_))
      return references_.get();
    Random random(seed_ = seed);
    sampled_ = count;
    references_.reset();
    std::shared_ptr<const Objects> drawn =
        is_graph()
            ? objects_
            : objects_->subset(count == n_ ? all_indices(n_)
                                           : united(even_landmarks(*objects_, n_, count, ranks(),
                                                                   threads_, random),
                                                    links_and_classes(options).objects()));
    ranks().together(
        [&] { references_ = std::make_unique<ReferenceSet>(std::move(drawn), threads_); });
    return references_.get();
  }

 private:
  void check(const EVCLUSOptions& options) const {
    require_enough_objects(n_, options.n_clusters);
    const Index rows = source_ ? source_->rows() : n_;
    if (options.init_masses && options.init_masses->rows() != rows)
      refuse("init_masses has ", options.init_masses->rows(), " rows for ", rows, " objects");
    links_.check(n_);
    check_known_labels(options.known_labels, n_, links_);
  }

  /// Each pair counts under both of its objects.
  bool is_thin(Index n_entries) const {
    return n_entries < least_known_for_neighbours * n_ * (n_ - 1.0);
  }

  void check_graph(const EVCLUSOptions& options) const {
    const char* if_unknown =
        "If the absent pairs are unknown and not far, pass a PairList (in Python "
        "absent=\"unknown\", in the tool --absent unknown)";
    if (options.scaling.is_formula())
      refuse(
          "a sparse matrix is a graph of near neighbours, which needs an ensemble and not the "
          "scaling ",
          options.scaling.name(), ". ", if_unknown);
    // With most pairs stored, an object's nearest are about the same under either meaning.
    const SparseRows& edges = *objects_->edges();
    if (is_thin(edges.n_entries()) && pattern_of(edges).is_random_sample())
      refuse(
          "a sparse matrix is a graph of near neighbours, but its pairs look like a random "
          "sample. ",
          if_unknown);
  }

  void check_thin_list() const {
    const PairPattern pattern(n_, listed_->first.back(), [&](Index i) {
      std::vector<SparseRows::Entry> partners;
      for (Index e = listed_->first[i]; e < listed_->first[i + 1]; ++e)
        partners.push_back({listed_->partner[e], listed_->d[e]});
      return partners;
    });
    if (pattern.has_only_neighbours())
      refuse(
          "only near neighbours are listed, so the absent pairs are far and not unknown. Pass "
          "a sparse matrix (in Python with absent=\"far\", in the tool --absent far)");
  }

  Index landmarks_for_ensemble(const EVCLUSOptions& options) const {
    if (options.coverage == Coverage::dense || listed_ || is_graph()) return n_;
    if (options.coverage == Coverage::landmarks) return std::min(n_, landmarks_asked(options));
    constexpr Index per_cluster = Space::most_neighbours + 1;
    const Index usual = is_costly_ ? dense_limit : walks_limit;
    return std::min(n_, std::max({usual, options.n_landmarks, per_cluster * options.n_clusters}));
  }

  void fill_square() {
    square_.setConstant(n_, n_, std::numeric_limits<double>::quiet_NaN());
    for (Index i = 0; i < n_; ++i) {
      square_(i, i) = 0;
      for (Index e = listed_->first[i]; e < listed_->first[i + 1]; ++e)
        square_(listed_->partner[e], i) = listed_->d[e];
    }
    source_ = (own_source_ = std::make_unique<StridedSource<double>>(square_)).get();
    objects_ = std::make_unique<MatrixObjects>(*source_, true);
  }

  Threads threads_;
  Links links_;
  const MatrixSource<double>* source_ = nullptr;
  Index first_row_ = 0, n_ = 0;
  bool has_features_ = false, is_costly_ = false;
  std::optional<PairGraph> listed_;
  const Partitions* partitions_ = nullptr;
  Eigen::MatrixXd square_;
  std::unique_ptr<MatrixSource<double>> own_source_;
  std::shared_ptr<const Objects> objects_;
  std::unique_ptr<ReferenceSet> references_;
  Index sampled_ = 0;
  std::uint64_t seed_ = 0;
};

}  // namespace soft_clustering::detail
