#include "report/projection.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "messages.hpp"

namespace tool {
namespace {

using Vector = std::vector<double>;
using Rows = std::vector<Vector>;

double dot(const Vector& a, const Vector& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

void add(Vector& to, double factor, const Vector& from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
}

Vector multiply(const Rows& rows, const Vector& v) {
  Vector product(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) product[i] = dot(rows[i], v);
  return product;
}

void center(Vector& values) {
  double sum = 0, count = 0;
  for (const double x : values) {
    if (!std::isnan(x)) std::tie(sum, count) = std::pair(sum + x, count + 1);
  }
  for (double& x : values) x = std::isnan(x) ? 0 : x - sum / count;
}

// Divides by the largest entry, so that squares stay finite, and returns that.
double shrink(Rows& rows) {
  double unit = 0;
  for (const Vector& row : rows) {
    for (const double x : row) unit = std::max(unit, std::abs(x));
  }
  for (Vector& row : rows) {
    for (double& x : row) x /= unit > 0 ? unit : 1;
  }
  return unit;
}

struct Axis {
  Vector direction;
  double variance = 0;  // the eigenvalue
};

using Product = std::function<Vector(const Vector&)>;  // with a symmetric n x n matrix

// Power iteration on the matrix plus `shift`, at right angles to `other`.
Axis dominant_axis(const Product& product, const Vector& other, double shift = 0) {
  Axis axis{Vector(other.size())};
  Vector next(other.size());
  for (std::size_t i = 0; i < next.size(); ++i) next[i] = std::sin(1.0 + i * i);
  for (int iteration = 0; iteration < 200; ++iteration) {
    add(next, -dot(next, other), other);
    const double norm = std::sqrt(dot(next, next));
    if (norm < 1e-12) return {Vector(other.size())};
    for (double& x : next) x /= norm;
    if (std::abs(dot(next, axis.direction)) > 1 - 1e-12) break;
    axis.direction = next;
    next = product(axis.direction);
    axis.variance = dot(next, axis.direction);
    add(next, shift, axis.direction);
  }
  // Dissimilarities that are not Euclidean give negative eigenvalues too.
  if (axis.variance < 0 && shift == 0) return dominant_axis(product, other, -axis.variance);
  axis.variance = std::max(axis.variance, 0.0);
  return axis;
}

// The two leading axes of the objects' n x n inner products give both projections.
std::pair<Axis, Axis> place(const Product& product, std::size_t n, double unit,
                            std::vector<Point>& points) {
  const Axis x = dominant_axis(product, Vector(n));
  const Axis y = dominant_axis(product, x.direction);
  for (std::size_t i = 0; i < n; ++i) {
    points.push_back({unit * std::sqrt(x.variance) * x.direction[i],
                      unit * std::sqrt(y.variance) * y.direction[i]});
  }
  return {x, y};
}

}  // namespace

std::vector<std::size_t> sample_objects(const Clustering& result, std::size_t budget) {
  const std::vector<std::uint64_t> sizes = result.sizes();
  std::vector<std::uint64_t> credit(sizes.size());
  std::vector<std::size_t> sample;
  for (std::size_t i = 0; i < result.labels.size(); ++i) {
    const int k = result.labels[i];
    const std::uint64_t share = (sizes[k] * budget - 1) / result.labels.size() + 1;
    credit[k] += std::max<std::uint64_t>(share, budget / (4 * sizes.size()));
    if (credit[k] < sizes[k]) continue;
    credit[k] -= sizes[k];
    sample.push_back(i);
  }
  return sample;
}

Projection project_features(const Numbers& features, const std::vector<std::string>& columns,
                            const std::vector<std::size_t>& sample) {
  const std::size_t n = sample.size(), d = features.columns;
  Projection map;
  if (d <= 2) {
    map = {{}, columns[0], d == 1 ? "row" : columns[1], "The features as they were clustered."};
    for (const std::size_t i : sample) {
      map.points.push_back({features(i, 0), d == 1 ? i + 1.0 : features(i, 1)});
    }
    return map;
  }
  Rows centered(d, Vector(n));
  for (std::size_t j = 0; j < d; ++j) {
    for (std::size_t s = 0; s < n; ++s) centered[j][s] = features(sample[s], j);
    center(centered[j]);
  }
  const double unit = shrink(centered);
  const auto product = [&](const Vector& v) {
    Vector sum(n);
    for (const Vector& column : centered) add(sum, dot(column, v), column);
    return sum;
  };
  const auto [x, y] = place(product, n, unit, map.points);
  double total = 0;
  for (const Vector& column : centered) total += dot(column, column);
  const auto title = [&](int number, const Axis& axis) {
    const double share = total > 0 ? axis.variance / total : 0;
    return concat("component ", number, " (", std::round(100 * share), "% of the variance)");
  };
  return {map.points, title(1, x), title(2, y), "The first two principal components."};
}

Projection project_dissimilarities(const Dataset& data, const std::vector<std::size_t>& sample) {
  const std::size_t n = sample.size();
  Rows squares(n, Vector(n));
  double mean = 0, count = 0;
  for (std::size_t s = 0; s < n; ++s) {
    for (std::size_t t = 0; t < s; ++t) {
      const double d = squares[s][t] = squares[t][s] = data.dissimilarity(sample[s], sample[t]);
      if (!std::isnan(d)) mean += (d - mean) / ++count;
    }
  }
  for (Vector& row : squares) {
    for (double& d : row) d = std::isnan(d) ? mean : d;
  }
  const double unit = shrink(squares);
  for (Vector& row : squares) {
    for (double& d : row) d *= -d / 2;
  }
  const auto product = [&](Vector v) {  // -J D² J / 2, where J centres
    center(v);
    v = multiply(squares, v);
    center(v);
    return v;
  };
  Projection map{{}, "coordinate 1", "coordinate 2", "Classical multidimensional scaling."};
  if (data.n_missing > 0) map.method += " Unknown pairs are drawn at the mean dissimilarity.";
  place(product, n, unit, map.points);
  return map;
}

}  // namespace tool
