#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>

#include "soft_clustering/core/errors.hpp"

namespace soft_clustering {

/// The processes that each hold some rows of one table. By default that is this process alone;
/// mpi.hpp overrides the three virtual functions, and every exchange is built on `sum`.
class Collective {
 public:
  virtual ~Collective() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }

  /// Replaces each entry by its total over the ranks.
  virtual void sum(Eigen::MatrixXd& /*values*/) const {}

  static const Collective& alone() {
    static const Collective instance;
    return instance;
  }

  double total(double value) const { return size() == 1 ? value : gather(value).sum(); }

  /// Column r is what rank r passed.
  Eigen::MatrixXd gather(const Eigen::VectorXd& values) const {
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(values.size(), size());
    all.col(rank()) = values;
    sum(all);
    return all;
  }

  Eigen::VectorXd gather(double value) const {
    return gather(Eigen::VectorXd::Constant(1, value)).transpose();
  }

  Eigen::MatrixXd from_first_rank(Eigen::MatrixXd values) const {
    if (rank() != 0) values.setZero();
    sum(values);
    return values;
  }

  /// The first rank's seed, or a fresh one of 32 bits, which survives being written as a number.
  std::uint64_t agree_on_seed(const std::optional<std::uint64_t>& wanted) const {
    const std::uint64_t seed = wanted ? *wanted : std::random_device()();
    const Eigen::MatrixXd halves = from_first_rank(
        Eigen::Vector2d(static_cast<double>(seed >> 32), static_cast<double>(seed & 0xffffffff)));
    return static_cast<std::uint64_t>(halves(0)) << 32 | static_cast<std::uint64_t>(halves(1));
  }

  /// Runs work that exchanges nothing. If it throws on any rank it throws on all, so that none is
  /// left waiting: the failing rank gets its own exception, the others a std::runtime_error.
  void together(const std::function<void()>& work) const {
    if (size() == 1) return work();
    std::exception_ptr error;
    std::string message;
    try {
      work();
    } catch (const std::exception& thrown) {
      error = std::current_exception();
      message = thrown.what();
    } catch (...) {
      error = std::current_exception();
    }
    if (total(error ? 1 : 0) == 0) return;

    Index first = 0;
    const double length = gather(error ? 1.0 + message.size() : 0.0).maxCoeff(&first) - 1;
    Eigen::MatrixXd letters = Eigen::MatrixXd::Zero(static_cast<Index>(length), 1);
    for (Index i = 0; rank() == first && i < letters.size(); ++i) letters(i) = message[i];
    sum(letters);
    if (error) std::rethrow_exception(error);
    for (Index i = 0; i < letters.size(); ++i) message += static_cast<char>(letters(i));
    throw std::runtime_error(detail::concat("on rank ", first, ": ", message));
  }
};

}  // namespace soft_clustering
