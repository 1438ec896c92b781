// The stress over a list of pairs, which serves unknown, listed and sampled pairs alike.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/dissimilarity/matrix_objects.hpp"
#include "soft_clustering/evclus/policies.hpp"
#include "soft_clustering/evclus/scaling.hpp"
#include "soft_clustering/simd/listed_rows.hpp"

namespace soft_clustering::detail {

/// Each known pair, once under each of its two objects.
struct PairGraph {
  PairGraph(const PairList& list, bool allow_missing) : n(list.n_objects) {
    require_at_least("n_objects", n, 1);
    if (n > INT32_MAX) refuse("n_objects is ", n, ", but must be at most ", INT32_MAX);
    first.assign(n + 1, 0);
    const auto counts = [](const Pair& pair) {
      return pair.i != pair.j && !is_nan(pair.dissimilarity);
    };
    for (const Pair& pair : list.pairs) {
      if (std::min(pair.i, pair.j) < 0 || std::max(pair.i, pair.j) >= n) {
        refuse("the pair (", pair.i, ", ", pair.j, ") must name objects from 0 to ", n - 1);
      }
      check_dissimilarity(pair.dissimilarity, pair.i, pair.j, allow_missing);
      if (pair.i == pair.j && !is_nan(pair.dissimilarity) && pair.dissimilarity > 0) {
        refuse("the dissimilarity of object ", pair.i,
               " to itself must be 0; are these similarities?");
      }
      if (!counts(pair)) continue;
      ++first[pair.i + 1];
      ++first[pair.j + 1];
    }
    std::partial_sum(first.begin(), first.end(), first.begin());
    partner.resize(first.back());
    d.setZero(ceil_div(first.back() + 1, Objects::height) * Objects::height);
    std::vector<Index> next = first;
    for (const Pair& pair : list.pairs) {
      if (!counts(pair)) continue;
      for (const auto& [own, other] : {std::pair(pair.i, pair.j), std::pair(pair.j, pair.i)}) {
        partner[next[own]] = static_cast<std::int32_t>(other);
        d[next[own]++] = pair.dissimilarity;
      }
    }
  }

  Index degree(Index i) const { return first[i + 1] - first[i]; }

  /// The rows of the partners of object i.
  simd::ListedRows partners(Index i, const Eigen::MatrixXd& padded) const {
    return {padded.data(), padded.rows(), partner.data() + first[i], degree(i)};
  }

  /// The pairs among some of the objects, which are numbered anew.
  PairList among(const std::vector<Index>& rows) const {
    PairList list{std::ssize(rows)};
    std::vector<Index> number(n, -1);
    for (Index s = 0; s < list.n_objects; ++s) {
      number[rows[s]] = s;
      for (Index e = first[rows[s]]; e < first[rows[s] + 1]; ++e) {
        if (number[partner[e]] >= 0) list.pairs.push_back({number[partner[e]], s, d[e]});
      }
    }
    return list;
  }

  Eigen::VectorXd scaled(const Scale& scale) const {
    Eigen::VectorXd delta(d.size());
    scale.apply(d.data(), d.size() / Objects::height, delta.data());
    return delta;
  }

  Index n;
  std::vector<Index> first;  // object i's pairs are first[i] to first[i + 1]
  std::vector<std::int32_t> partner;
  Eigen::VectorXd d;  // padded with zeros to whole panels
};

class ListStress : public Stress {
 public:
  ListStress(const PairGraph& graph, const Scale& scale, const Threads& threads)
      : graph_(graph), delta_(graph.scaled(scale)), threads_(threads) {
    norm_ = delta_.squaredNorm() / 2;
  }

  double evaluate(const Eigen::MatrixXd& masses, const Eigen::MatrixXd& conflicts,
                  Eigen::MatrixXd& residuals) override {
    w_ = simd::padded_rows(conflicts);
    sets_ = masses.cols();
    residuals.resizeLike(masses);
    const Index tasks = task_count(graph_.n, static_cast<double>(delta_.size() * w_.rows()));
    Eigen::VectorXd misfits(tasks);
    threads_.run(graph_.n, tasks, [&](const Task& task) {
      Eigen::VectorXd mass = Eigen::VectorXd::Zero(w_.rows()), sum = mass, buffer;
      double misfit = 0;
      for (Index i = task.begin; i < task.end; ++i) {
        const simd::ListedRows partners = graph_.partners(i, w_);
        if (buffer.size() < partners.count + 4) buffer.resize(partners.count + 4);
        mass.head(sets_) = masses.row(i);
        simd::dispatch_with_subnormals<simd::DotRows>(partners, mass.data(), buffer.data());
        auto errors = buffer.head(partners.count);
        errors -= delta_.segment(graph_.first[i], partners.count);
        misfit += errors.squaredNorm();
        simd::dispatch_with_subnormals<simd::SumRows>(partners, buffer.data(), sum.data());
        residuals.row(i) = sum.head(sets_);
      }
      misfits[task.index] = misfit;
    });
    return misfits.sum() / 2 / norm();
  }

  const Eigen::MatrixXd& curvature(Index i, Eigen::MatrixXd& buffer) const override {
    buffer.resize(w_.rows(), w_.rows());
    simd::dispatch_with_subnormals<simd::GramOfRows>(graph_.partners(i, w_), buffer.data());
    return buffer;
  }

 private:
  const PairGraph& graph_;
  Eigen::VectorXd delta_;
  Threads threads_;
  Eigen::MatrixXd w_;  // Wᵀ, padded with zeros
  Index sets_ = 0;
};

}  // namespace soft_clustering::detail
