// The definitions, written as plainly as possible, for the fast paths to be checked against.
#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "soft_clustering/credal/focal_sets.hpp"
#include "soft_clustering/evclus/scaling/scaling.hpp"
#include "support/datasets.hpp"

namespace oracle {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The point in [low, high] at which `below` turns false.
template <class Below>
double bisect(double low, double high, const Below& below) {
  for (int step = 0; step < 55; ++step) {
    const double middle = (low + high) / 2;
    (below(middle) ? low : high) = middle;
  }
  return (low + high) / 2;
}

/// The minimiser of Σ g(u_j) d_j on the simplex, for positive d.
template <class Weight>
VectorXd memberships(const Weight& g, const VectorXd& d) {
  const auto at = [&](double log_lambda) -> VectorXd {
    return d.unaryExpr([&](double dj) {
      const double level = std::exp(log_lambda) / dj;
      return bisect(0, 1 - 1e-15, [&](double u) { return g.derivative(u) < level; });
    });
  };
  return at(bisect(-700, 100, [&](double log_lambda) { return at(log_lambda).sum() < 1; }));
}

/// Σ term(x_f, y_f) over the columns that both rows have, scaled up to all columns.
template <class Term>
double partial_sum(const VectorXd& x, const VectorXd& y, const Term& term) {
  double sum = 0;
  double shared = 0;
  for (Index f = 0; f < x.size(); ++f) {
    if (std::isnan(x[f]) || std::isnan(y[f])) continue;
    sum += term(x[f], y[f]);
    ++shared;
  }
  return sum * static_cast<double>(x.size()) / shared;
}

inline double squared_distance(const VectorXd& x, const VectorXd& y) {
  return partial_sum(x, y, [](double a, double b) { return (a - b) * (a - b); });
}

struct Iteration {
  MatrixXd memberships, centers;  // the last column of the first is the noise cluster, if any
  double objective = 0;
};

/// One iteration of c-means. `noise` is 0 for no noise cluster.
template <class Weight>
Iteration c_means_iteration(const Weight& g, const MatrixXd& x, const VectorXd& weights,
                            const MatrixXd& centers, double noise) {
  const Index k = centers.rows();
  Iteration next{MatrixXd(x.rows(), noise > 0 ? k + 1 : k), MatrixXd::Zero(k, x.cols())};
  MatrixXd totals = next.centers;
  for (Index i = 0; i < x.rows(); ++i) {
    VectorXd d = VectorXd::Constant(next.memberships.cols(), noise * noise);
    for (Index j = 0; j < k; ++j) d[j] = squared_distance(x.row(i), centers.row(j));
    next.memberships.row(i) = memberships(g, d);
    const double present = (x.row(i).array() == x.row(i).array()).cast<double>().mean();
    for (Index j = 0; j < d.size(); ++j) {
      const double w = weights[i] * g.value(next.memberships(i, j));
      next.objective += w * d[j];
      for (Index f = 0; j < k && f < x.cols(); ++f) {
        if (std::isnan(x(i, f))) continue;
        next.centers(j, f) += w / present * x(i, f);
        totals(j, f) += w / present;
      }
    }
  }
  next.centers.array() /= totals.array();
  return next;
}

inline MatrixXd scaled(const MatrixXd& d, const soft_clustering::Scaling& scaling) {
  if (scaling.d0() == 0) return d / d.maxCoeff<Eigen::PropagateNumbers>();
  return d.unaryExpr([&](double v) { return 1 - std::pow(0.05, std::pow(v / scaling.d0(), 2)); });
}

/// κ between each row of `a` and each row of `b`.
inline MatrixXd conflict(const MatrixXd& a, const MatrixXd& b,
                         const std::vector<soft_clustering::FocalSet>& sets) {
  MatrixXd kappa = MatrixXd::Zero(a.rows(), b.rows());
  for (Index s = 0; s < a.cols(); ++s) {
    for (Index t = 0; t < a.cols(); ++t) {
      std::set<int> both(sets[s].begin(), sets[s].end());
      both.insert(sets[t].begin(), sets[t].end());
      if (both.size() == sets[s].size() + sets[t].size())
        kappa += a.col(s).lazyProduct(b.col(t).transpose());
    }
  }
  return kappa;
}

/// NaN marks an unknown pair.
inline double stress(const MatrixXd& masses, const std::vector<soft_clustering::FocalSet>& sets,
                     const MatrixXd& delta) {
  const MatrixXd kappa = conflict(masses, masses, sets);
  double misfit = 0;
  double norm = 0;
  for (Index j = 0; j < delta.cols(); ++j) {
    for (Index i = 0; i < j; ++i) {
      if (std::isnan(delta(i, j))) continue;
      misfit += std::pow(kappa(i, j) - delta(i, j), 2);
      norm += std::pow(delta(i, j), 2);
    }
  }
  return misfit / norm;
}

/// δ of one vote, from its chances (n x K), the typicality and its reliability.
inline MatrixXd scaled_by_vote(const MatrixXd& chances, const VectorXd& typicality,
                               const VectorXd& reliability,
                               const std::vector<soft_clustering::FocalSet>& sets) {
  const auto is_focal = [&](const soft_clustering::FocalSet& set) {
    return std::count(sets.begin() + chances.cols() + 1, sets.end(), set) > 0;
  };
  const Index n = chances.rows();
  MatrixXd y = chances.colwise() - chances.rowwise().minCoeff();
  VectorXd committed = typicality.cwiseProduct(reliability).cwiseProduct(y.rowwise().sum());
  for (Index i = 0; i < n; ++i) {
    if (committed[i] == 0) continue;
    const std::vector<Index> order = soft_clustering::detail::order_by(-y.row(i));
    const auto [a, b] = std::minmax(order[0], order[1]);
    const bool paired = is_focal({static_cast<int>(a), static_cast<int>(b)});
    committed[i] *= 1 - std::pow(y(i, order[paired ? 2 : 1]) / y(i, order[0]), 2);
    y.row(i) /= y.row(i).sum();
    if (paired) y.row(i) = y.row(i).array().pow(0.75).matrix().normalized();
  }
  MatrixXd delta(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      delta(i, j) = committed[i] * committed[j] * (1 - y.row(i).dot(y.row(j))) +
                    (is_focal({}) ? 1 - typicality[i] * typicality[j] : 0);
    }
  }
  return delta;
}

/// Σ (pl(not S) + 1 - pl(S)) / 2 over the must-links, where S says "in the same cluster", plus 1
/// minus that for each cannot-link.
inline double link_cost(const MatrixXd& masses, const std::vector<soft_clustering::FocalSet>& sets,
                        const std::vector<std::pair<Index, Index>>& must,
                        const std::vector<std::pair<Index, Index>>& cannot) {
  const auto cost = [&](Index i, Index j) {
    double together = 0;
    double apart = 0;
    for (std::size_t a = 0; a < sets.size(); ++a) {
      for (std::size_t b = 0; b < sets.size(); ++b) {
        bool can_agree = false;
        bool can_differ = false;
        for (const int ours : sets[a]) {
          for (const int theirs : sets[b]) (ours == theirs ? can_agree : can_differ) = true;
        }
        together += can_agree ? masses(i, a) * masses(j, b) : 0;
        apart += can_differ ? masses(i, a) * masses(j, b) : 0;
      }
    }
    return (apart + 1 - together) / 2;
  };
  double total = 0;
  for (const auto& [i, j] : must) total += cost(i, j);
  for (const auto& [i, j] : cannot) total += 1 - cost(i, j);
  return total;
}

}  // namespace oracle
