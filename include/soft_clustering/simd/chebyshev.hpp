#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

namespace soft_clustering::detail::simd {

/// Σ c_i T_i(2 x / width - 1): a function on (0, width), interpolated at the Chebyshev nodes.
class ChebyshevSeries {
 public:
  static constexpr int n_nodes = 24;

  /// f is called at ascending x.
  ChebyshevSeries(const std::function<double(double)>& f, double width)
      : width_(width), c_(n_nodes) {
    for (int node = n_nodes - 1; node >= 0; --node) {
      const double t = std::cos(std::numbers::pi * (node + 0.5) / n_nodes);
      const double share = f((t + 1) * width / 2) * 2 / n_nodes;
      double term = 1;
      double previous = t;
      for (double& c : c_) {
        c += share * term;
        previous = std::exchange(term, 2 * t * term - previous);
      }
    }
    c_[0] /= 2;
  }

  /// The even number of terms after which the rest together are below `error`.
  int terms_for(double error) const {
    int n = n_nodes;
    while (n > 2 && (error -= std::abs(c_[n - 1]) + std::abs(c_[n - 2])) > 0) n -= 2;
    return n;
  }

  /// The first n terms, as the coefficients of 1, x, x², ...
  std::vector<double> powers(int n) const {
    std::vector<double> c(c_.begin(), c_.begin() + n);
    for (int done = 0; done < n; ++done) {  // to powers of t, by T_i = 2 t T_(i-1) - T_(i-2)
      for (int i = n - 1; i >= done + 2; --i) {
        c[i - 2] -= c[i];
        c[i] *= 2;
      }
    }
    for (int done = 0; done < n; ++done) {  // to powers of t + 1
      for (int i = n - 2; i >= done; --i) c[i] -= c[i + 1];
    }
    for (int i = 0; i < n; ++i) c[i] *= std::pow(2 / width_, i);
    return c;
  }

 private:
  double width_;
  std::vector<double> c_;
};

}  // namespace soft_clustering::detail::simd
