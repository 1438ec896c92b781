// The caller's own clusterings, as an input of EVCLUS.
#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <type_traits>
#include <vector>

#include "soft_clustering/core/source.hpp"
#include "soft_clustering/core/sparse_rows.hpp"

namespace soft_clustering {

/// Several clusterings of the same n objects, which may have different numbers of clusters. EVCLUS
/// fits their consensus, and is ignorant where they disagree.
class Partitions {
 public:
  /// Adds a hard clustering: n labels, which are any numbers from 0, or -1 for an object that it
  /// leaves out.
  /// @throws std::invalid_argument for a label below -1, or another n than the first one has.
  Partitions& add(const Labels& labels) {
    std::vector<int> names(labels.data(), labels.data() + labels.size());
    std::sort(names.begin(), names.end());
    names.erase(std::unique(names.begin(), names.end()), names.end());
    if (!names.empty() && names[0] < -1)
      refuse("has the label ", names[0],
             ", but labels are from 0, or -1 for an object that is left out");
    std::erase(names, -1);
    detail::SparseRows chances(std::ssize(names));
    for (const int label : detail::entries(labels)) {
      if (label >= 0)
        chances.add(std::lower_bound(names.begin(), names.end(), label) - names.begin(), 1);
      chances.end_row();
    }
    return keep(std::move(chances));
  }

  /// The same from a std::vector.
  Partitions& add(const std::vector<int>& labels) {
    return add(Labels(Labels::Map(labels.data(), std::ssize(labels))));
  }

  /// Adds a soft clustering: n x clusters memberships. A row sums to 1, or to 0 for an object that
  /// it leaves out.
  /// @throws std::invalid_argument for another row, or another n than the first one has.
  template <detail::EigenDense Memberships>
    requires std::is_floating_point_v<typename Memberships::Scalar>
  Partitions& add(const Memberships& memberships) {
    return add_memberships(memberships.template cast<double>());
  }

  /// n, or 0 while there is no clustering.
  Index n_objects() const { return members_.empty() ? 0 : members_[0].rows(); }

  /// For the library.
  const std::vector<detail::SparseRows>& members() const { return members_; }

 private:
  [[noreturn]] void refuse(const auto&... cause) const {
    detail::refuse("clustering ", members_.size(), " of the list ", cause...);
  }

  Partitions& add_memberships(const Eigen::MatrixXd& memberships) {
    constexpr double rounding = 1e-2;  // of memberships that were printed with a few digits
    for (Index i = 0; i < memberships.rows(); ++i) {
      double total = 0;
      for (Index k = 0; k < memberships.cols(); ++k) {
        const double& value = memberships(i, k);
        if (!detail::is_finite(value) || value < 0)
          refuse("has the membership ", value, " at row ", i, ", column ", k);
        total += value;
      }
      if (total != 0 && std::abs(total - 1) > rounding)
        refuse("has memberships that sum to ", total, " in row ", i, "; labels must be integers");
    }
    return keep(detail::chances_from(memberships, memberships.cols()));
  }

  Partitions& keep(detail::SparseRows chances) {
    if (!members_.empty() && chances.rows() != n_objects())
      refuse("has ", chances.rows(), " objects, but the first has ", n_objects());
    if (chances.n_entries() == 0) refuse("puts no object in a cluster");
    members_.push_back(std::move(chances));
    return *this;
  }

  std::vector<detail::SparseRows> members_;
};

/// An input of EVCLUS from a list of labels, or of matrices of memberships; see Partitions::add.
template <class List = std::vector<Labels>>
Partitions partitions(const List& list) {
  Partitions all;
  for (const auto& clustering : list) all.add(clustering);
  return all;
}

/// The same from a list in braces.
template <class Clustering>
Partitions partitions(std::initializer_list<Clustering> list) {
  return partitions<std::initializer_list<Clustering>>(list);
}

}  // namespace soft_clustering
