// Between NumPy's arrays and Eigen's.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <soft_clustering/core/source.hpp>

namespace binding {

namespace nb = nanobind;
namespace sc = soft_clustering;
using sc::Index;

/// nanobind converts an array of another type or order.
template <class T>
using MatrixArgument = nb::ndarray<const T, nb::ndim<2>, nb::f_contig, nb::device::cpu>;
template <class T>
using VectorArgument = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

inline Eigen::MatrixXd to_eigen(const MatrixArgument<double>& array) {
  return Eigen::MatrixXd::Map(array.data(), array.shape(0), array.shape(1));
}

template <class T>
sc::Vector<T> to_eigen(const VectorArgument<T>& array) {
  return sc::Vector<T>::Map(array.data(), array.size());
}

/// A value on the heap, which lives as long as a Python object refers to `owner`.
template <class T>
struct Shared {
  explicit Shared(T moved)
      : value(new T(std::move(moved))),
        owner(value, [](void* held) noexcept { delete static_cast<T*>(held); }) {}

  T* value;
  nb::capsule owner;
};

/// An array over the entries of `matrix`, which `owner` keeps alive.
template <class T, int Cols>
nb::object view(const Eigen::Matrix<T, Eigen::Dynamic, Cols>& matrix, nb::handle owner) {
  const std::size_t shape[]{static_cast<std::size_t>(matrix.rows()),
                            static_cast<std::size_t>(matrix.cols())};
  const std::int64_t strides[]{1, matrix.rows()};
  return nb::ndarray<nb::numpy, T>(const_cast<T*>(matrix.data()), Cols == 1 ? 1 : 2, shape, owner,
                                   strides)
      .cast();
}

template <class T, int Cols>
nb::object to_numpy(Eigen::Matrix<T, Eigen::Dynamic, Cols> matrix) {
  const Shared held(std::move(matrix));
  return view(*held.value, held.owner);
}

inline nb::object to_numpy(const std::vector<Index>& indices) {
  return to_numpy(sc::Vector<Index>(sc::Vector<Index>::Map(indices.data(), std::ssize(indices))));
}

/// One member of each record, as an array.
template <class Record, class T>
nb::object field(const std::vector<Record>& records, T Record::* member) {
  sc::Vector<T> values(records.size());
  for (Index r = 0; r < values.size(); ++r) values[r] = records[r].*member;
  return to_numpy(std::move(values));
}

template <class T>
nb::list each_to_numpy(const std::vector<T>& items) {
  nb::list arrays;
  for (const T& item : items) arrays.append(to_numpy(item));
  return arrays;
}

}  // namespace binding
