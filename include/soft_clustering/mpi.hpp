// Fits on rows that are spread over MPI ranks. Only this header needs MPI.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <stdexcept>

#include "soft_clustering/core/source.hpp"

/// Fits over MPI. Start it with MPI_Init_thread and MPI_THREAD_FUNNELED: a fit runs threads, but
/// calls MPI only from the one that called it.
namespace soft_clustering::mpi {

/// The ranks of an MPI communicator. Each member throws std::runtime_error if MPI fails.
class Communicator : public Collective {
 public:
  /// `comm` must outlive it.
  explicit Communicator(MPI_Comm comm) : comm_(comm) {
    check(MPI_Comm_rank(comm, &rank_));
    check(MPI_Comm_size(comm, &size_));
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  /// Summed on one rank and sent back: MPI_Allreduce may round differently on each, and ranks that
  /// disagree on whether to stop would hang.
  void sum(Eigen::MatrixXd& values) const override {
    constexpr Index most = Index(1) << 28;  // MPI counts are int
    for (Index first = 0; first < values.size(); first += most) {
      const auto count = static_cast<int>(std::min(most, values.size() - first));
      double* part = values.data() + first;
      check(MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : part, rank_ == 0 ? part : nullptr, count,
                       MPI_DOUBLE, MPI_SUM, 0, comm_));
      check(MPI_Bcast(part, count, MPI_DOUBLE, 0, comm_));
    }
  }

 private:
  static void check(int status) {
    if (status != MPI_SUCCESS)
      throw std::runtime_error(detail::concat("MPI failed with code ", status));
  }

  MPI_Comm comm_;
  int rank_ = 0, size_ = 1;
};

/// This rank's rows of a table whose parts follow one another in rank order. A rank may have none.
/// Every rank must make the same call with it, and gets the results for its own rows. It is a view:
/// the Eigen matrix, block or map must outlive it.
template <class Element>
class Rows : public detail::StridedSource<double, Element> {
 public:
  /// `local` has this rank's rows, in memory, and `comm` the ranks that share the table.
  template <detail::DenseInMemory Dense>
  explicit Rows(const Dense& local, MPI_Comm comm = MPI_COMM_WORLD)
      : detail::StridedSource<double, Element>(local), ranks_(comm) {}

  /// A temporary matrix would be gone before its rows are read: give it a name.
  template <detail::OwnsEntries Dense>
  explicit Rows(const Dense&& temporary, MPI_Comm comm = MPI_COMM_WORLD) = delete;

  /// The ranks of `comm`.
  const Collective& collective() const override { return ranks_; }

 private:
  Communicator ranks_;
};

/// The element type is that of the matrix.
template <class Dense, class... Comm>
Rows(const Dense&, Comm...) -> Rows<typename Dense::Scalar>;

}  // namespace soft_clustering::mpi
