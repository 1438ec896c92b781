#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "soft_clustering/core/errors.hpp"
#include "soft_clustering/core/vectors.hpp"

namespace soft_clustering {

/// The processes that each hold some rows of one table. By default that is this process alone;
/// mpi.hpp overrides the three virtual functions, and every exchange is built on `sum`.
class Collective {
 public:
  virtual ~Collective() = default;

  /// The number of this process, from 0.
  virtual int rank() const { return 0; }

  /// The number of processes.
  virtual int size() const { return 1; }

  /// Replaces each entry by its total over the ranks.
  virtual void sum(Eigen::MatrixXd& /*values*/) const {}

  /// This process by itself.
  static const Collective& alone() {
    static const Collective instance;
    return instance;
  }

  /// The sum of `value` over the ranks.
  double total(double value) const { return size() == 1 ? value : detail::sum(gather(value)); }

  /// Column r is what rank r passed.
  Eigen::MatrixXd gather(detail::Values values) const {
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(std::ssize(values), size());
    std::copy(values.begin(), values.end(), detail::column(all, rank()).begin());
    sum(all);
    return all;
  }

  /// Entry r is what rank r passed.
  std::vector<double> gather(double value) const {
    const Eigen::MatrixXd all = gather({&value, 1});
    return {all.data(), all.data() + size()};
  }

  /// What rank 0 passed. All must pass the same shape.
  Eigen::MatrixXd from_first_rank(Eigen::MatrixXd values) const {
    if (rank() != 0) values.setZero();
    sum(values);
    return values;
  }

  /// The first rank's seed, or a fresh one of 32 bits, which survives being written as a number.
  std::uint64_t agree_on_seed(const std::optional<std::uint64_t>& wanted) const {
    const std::uint64_t seed = wanted ? *wanted : std::random_device()();
    const auto agreed = [&](std::uint64_t half) {
      return static_cast<std::uint64_t>(gather(static_cast<double>(half))[0]);
    };
    const std::uint64_t high = agreed(seed >> 32);
    return high << 32 | agreed(seed & 0xffffffff);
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

    const std::vector<double> lengths = gather(error ? 1.0 + message.size() : 0.0);
    const Index first = detail::place_of_largest(lengths);
    Eigen::MatrixXd letters = Eigen::MatrixXd::Zero(static_cast<Index>(lengths[first] - 1), 1);
    for (Index i = 0; rank() == first && i < letters.size(); ++i) letters(i) = message[i];
    sum(letters);
    if (error) std::rethrow_exception(error);
    for (Index i = 0; i < letters.size(); ++i) message += static_cast<char>(letters(i));
    throw std::runtime_error(detail::concat("on rank ", first, ": ", message));
  }
};

}  // namespace soft_clustering
