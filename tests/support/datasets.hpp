// Generated and public data, for the tests and the benchmarks.
#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <numbers>
#include <sstream>
#include <string>
#include <vector>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/core/random.hpp"

namespace datasets {

using Eigen::Index;
using Eigen::MatrixXd;
using soft_clustering::Labels;
using soft_clustering::detail::Random;

inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

struct Dataset {
  MatrixXd x;
  Labels labels;
  bool precomputed = false;

  Index n_clusters() const { return labels.maxCoeff() + 1; }
};

inline MatrixXd normal(Index rows, Index cols, Random& random) {
  MatrixXd values(rows, cols);
  for (Index e = 0; e < values.size(); ++e) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    values(e) = radius * std::cos(2 * std::numbers::pi * random.uniform());
  }
  return values;
}

inline MatrixXd random_masses(Index n, Index sets, Random& random) {
  const Eigen::ArrayXXd positive = normal(n, sets, random).array().exp();
  return positive.colwise() / positive.rowwise().sum();
}

/// Round clusters, one after another.
inline Dataset blobs(const MatrixXd& centers, const std::vector<Index>& sizes, double sd,
                     Random& random) {
  const Index n = std::accumulate(sizes.begin(), sizes.end(), Index(0));
  Dataset data{sd * normal(n, centers.cols(), random), Labels(n)};
  for (Index k = 0, row = 0; k < centers.rows(); row += sizes[k++]) {
    data.x.middleRows(row, sizes[k]).rowwise() += centers.row(k);
    data.labels.segment(row, sizes[k]).setConstant(static_cast<int>(k));
  }
  return data;
}

/// K centres in the smallest cloud that readily keeps them `gap` apart.
inline MatrixXd spaced_centers(Index k, Index d, double gap, Random& random) {
  MatrixXd centers(k, d);
  double radius = gap / std::sqrt(static_cast<double>(d));
  for (Index placed = 0; placed < k;) {
    centers.row(placed) = radius * normal(1, d, random);
    bool clear = true;
    for (Index j = 0; j < placed; ++j)
      clear = clear && (centers.row(j) - centers.row(placed)).norm() >= gap;
    placed += clear ? 1 : 0;
    radius *= clear ? 1 : 1.01;
  }
  return centers;
}

/// K equal clusters of unit variance.
inline Dataset blobs(Index n, Index d, Index k, std::uint64_t seed = 0, double gap = 10) {
  Random random(seed);
  std::vector<Index> sizes(k, n / k);
  sizes[0] += n % k;
  return blobs(spaced_centers(k, d, gap, random), sizes, 1, random);
}

/// Two clusters of n / 2 objects that wind `turns` times around each other, 1 apart.
inline Dataset spirals(Index n, double turns, double noise, std::uint64_t seed = 0) {
  Random random(seed);
  Dataset data{noise * normal(n, 2, random), Labels(n)};
  for (Index i = 0; i < n; ++i) {
    data.labels[i] = static_cast<int>(i % 2);
    // Evenly along the arm, whose length grows as the square of its radius.
    const double radius = std::sqrt(1 + (2 * turns * (2 * turns + 2)) * (i + random.uniform()) / n);
    const double angle = std::numbers::pi * (radius + data.labels[i]);
    data.x(i, 0) += radius * std::cos(angle);
    data.x(i, 1) += radius * std::sin(angle);
  }
  return data;
}

/// Unit Gaussians, with the true probability that each object came from each.
struct Mixture {
  /// The centres are `gap` apart at least, and the sizes grow evenly up to `ratio` to 1.
  Mixture(Index n, Index d, Index k, double gap, double ratio, std::uint64_t seed) {
    Random random(seed);
    MatrixXd centers = spaced_centers(k, d, gap, random);
    double closest = std::numeric_limits<double>::max();
    for (Index a = 0; a < k; ++a) {
      for (Index b = 0; b < a; ++b)
        closest = std::min(closest, (centers.row(a) - centers.row(b)).norm());
    }
    centers *= gap / closest;
    const Eigen::ArrayXd shares = Eigen::ArrayXd::LinSpaced(k, 1, ratio) / (k * (1 + ratio) / 2);
    std::vector<Index> sizes;
    for (const double share : shares) sizes.push_back(std::lround(share * n));
    data = blobs(centers, sizes, 1, random);
    posterior.resize(data.x.rows(), k);
    for (Index c = 0; c < k; ++c)
      posterior.col(c) =
          shares[c] *
          (-(data.x.rowwise() - centers.row(c)).rowwise().squaredNorm() / 2).array().exp();
    posterior.array().colwise() /= posterior.rowwise().sum().array().eval();
  }

  /// The mean total variation, with each found cluster taken for the true one that it shares most
  /// with.
  double distance(const MatrixXd& memberships) const {
    const Labels truth =
        soft_clustering::detail::row_argmax<double>(memberships.transpose().lazyProduct(posterior));
    MatrixXd errors = posterior;
    for (Index c = 0; c < errors.cols(); ++c) errors.col(truth[c]) -= memberships.col(c);
    return errors.cwiseAbs().rowwise().sum().mean() / 2;
  }

  Dataset data;
  MatrixXd posterior;
};

inline MatrixXd distances(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd d(a.rows(), b.rows());
  for (Index j = 0; j < b.rows(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) d(i, j) = (a.row(i) - b.row(j)).norm();
  }
  return d;
}

/// A cell that is not a number is NaN.
inline MatrixXd read_csv(const std::filesystem::path& path, bool has_header) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::string line;
  if (has_header) std::getline(file, line);
  std::vector<double> cells;
  Index rows = 0;
  for (; std::getline(file, line); ++rows) {
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, ',');) {
      char* end = nullptr;
      const double value = std::strtod(cell.c_str(), &end);
      cells.push_back(end == cell.c_str() ? missing : value);
    }
  }
  return Eigen::Map<MatrixXd>(cells.data(), std::ssize(cells) / rows, rows).transpose();
}

inline std::filesystem::path public_folder() {
  return SOFT_CLUSTERING_DATA_DIR;
}

/// The names of the sets of the benchmark suite, in order.
inline std::vector<std::string> suite_names() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(public_folder() / "suite"))
    names.push_back(file.path().stem().string());
  std::sort(names.begin(), names.end());
  return names;
}

/// Its noise points come last, and have no label.
inline Dataset load_from_suite(const std::string& name) {
  MatrixXd table = read_csv(public_folder() / "suite" / (name + ".csv"), true);
  const Eigen::VectorXd is_noise = (table.rightCols(1).array() < 0).cast<double>();
  table = soft_clustering::detail::take_rows(table, soft_clustering::detail::order_by(is_noise));
  return {table.leftCols(table.cols() - 1),
          table.rightCols(1).topRows(table.rows() - std::lround(is_noise.sum())).cast<int>()};
}

inline MatrixXd standardised(MatrixXd x) {
  x.rowwise() -= x.colwise().mean().eval();
  for (Index c = 0; c < x.cols(); ++c) x.col(c) /= std::sqrt(x.col(c).squaredNorm() / x.rows());
  return x;
}

/// Rows with a missing cell are dropped unless asked for.
inline Dataset load(const std::string& name, bool keep_incomplete = false) {
  const auto square = public_folder() / "dissimilarities" / name;
  if (std::filesystem::exists(square.string() + ".csv")) {
    return {read_csv(square.string() + ".csv", false),
            read_csv(square.string() + ".labels.csv", false).cast<int>(), true};
  }
  MatrixXd table = read_csv(public_folder() / "features" / (name + ".csv"), true);
  std::vector<Index> rows;
  for (Index i = 0; i < table.rows(); ++i) {
    if (keep_incomplete || !table.row(i).hasNaN()) rows.push_back(i);
  }
  table = soft_clustering::detail::take_rows(table, rows);
  return {table.leftCols(table.cols() - 1), table.rightCols(1).cast<int>()};
}

}  // namespace datasets
