// The stress over a list of pairs, which serves unknown, listed and sampled pairs alike.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "soft_clustering/dissimilarity/inputs.hpp"
#include "soft_clustering/dissimilarity/matrix_objects.hpp"
#include "soft_clustering/evclus/policies.hpp"
#include "soft_clustering/evclus/scaling.hpp"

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
    const Index sets = masses.cols();
    w_.setZero(ceil_div(sets, 4) * 4, graph_.n);
    w_.topRows(sets) = conflicts.transpose();
    sets_ = sets;
    residuals.resizeLike(masses);
    const Index tasks = task_count(graph_.n, 2.0 * delta_.size() * sets);
    Eigen::VectorXd misfits(tasks);
    threads_.run(graph_.n, tasks, [&](const Task& task) {
      Eigen::VectorXd mass = Eigen::VectorXd::Zero(w_.rows());
      Eigen::VectorXd errors;
      double misfit = 0;
      for (Index i = task.begin; i < task.end; ++i) {
        const Index begin = graph_.first[i];
        const Index degree = graph_.degree(i);
        mass.head(sets) = masses.row(i);
        errors = -delta_.segment(begin, degree);
        for (Index a = 0; a < sets; a += 4) {
          const Quad m = mass.segment<4>(a);
          for (Index e = 0; e < degree; ++e) errors[e] += m.dot(quad(begin + e, a));
        }
        misfit += errors.squaredNorm();
        for (Index a = 0; a < sets; a += 4) {
          Quad sum = Quad::Zero();
          for (Index e = 0; e < degree; ++e) sum += errors[e] * quad(begin + e, a);
          for (Index b = a; b < std::min(a + 4, sets); ++b) residuals(i, b) = sum[b - a];
        }
      }
      misfits[task.index] = misfit;
    });
    return misfits.sum() / 2 / norm();
  }

  const Eigen::MatrixXd& curvature(Index i, Eigen::MatrixXd& buffer) const override {
    buffer.resize(sets_, sets_);
    for (Index a = 0; a < sets_; a += 4) {
      for (Index b = 0; b <= a; b += 4) {
        Eigen::Matrix4d sum = Eigen::Matrix4d::Zero();
        for (Index e = graph_.first[i]; e < graph_.first[i + 1]; ++e) {
          sum.noalias() += quad(e, a) * quad(e, b).transpose();
        }
        for (Index r = a; r < std::min(a + 4, sets_); ++r) {
          for (Index c = b; c < std::min(b + 4, sets_); ++c)
            buffer(r, c) = buffer(c, r) = sum(r - a, c - b);
        }
      }
    }
    return buffer;
  }

 private:
  using Quad = Eigen::Vector4d;  // focal sets are taken four at a time, in registers

  Eigen::Map<const Quad> quad(Index entry, Index first_set) const {
    return Eigen::Map<const Quad>(&w_(first_set, graph_.partner[entry]));
  }

  const PairGraph& graph_;
  Eigen::VectorXd delta_;
  Threads threads_;
  Eigen::MatrixXd w_;  // Wᵀ, padded with zeros
  Index sets_ = 0;
};

}  // namespace soft_clustering::detail
