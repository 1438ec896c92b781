// The ways to make an Input.
#include "input.hpp"

#include "gil.hpp"
#include "module.hpp"

namespace binding {
namespace {

using AnyMatrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using AnyVector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Returns use(pointer), with the pointer of whichever of the two types the array has.
template <class Narrow, class Wide>
Input with_entries(const auto& array, const auto& use) {
  if (array.dtype() == nb::dtype<Narrow>()) return use(static_cast<const Narrow*>(array.data()));
  if (array.dtype() != nb::dtype<Wide>()) throw nb::type_error("the array has the wrong dtype");
  return use(static_cast<const Wide*>(array.data()));
}

template <template <class...> class Source, class Element, class... Rest>
Input table(std::vector<nb::ndarray<nb::ro>> arrays, const auto& layout) {
  Input input{std::move(arrays), std::make_shared<Source<double, Element, Rest...>>(layout)};
  if constexpr (std::is_same_v<Element, float>) {
    input.narrow = std::make_shared<Source<float, Element, Rest...>>(layout);
  }
  return input;
}

Input dense(const AnyMatrix& x) {
  return with_entries<float, double>(x, [&]<class T>(const T* entries) {
    const sc::detail::StridedLayout<T> layout{entries, Index(x.shape(0)), Index(x.shape(1)),
                                              x.stride(0), x.stride(1)};
    return table<sc::detail::StridedSource, T>({nb::ndarray<nb::ro>(x)}, layout);
  });
}

Input sparse(const AnyVector& values, const AnyVector& inner, const AnyVector& starts,
             std::pair<Index, Index> shape, bool by_rows) {
  if (inner.dtype() != starts.dtype()) throw nb::type_error("the indices differ in dtype");
  return with_entries<float, double>(values, [&]<class T>(const T* entries) {
    return with_entries<std::int32_t, std::int64_t>(inner, [&]<class P>(const P* positions) {
      const sc::detail::SparseLayout<T, P> layout{
          entries,     positions,    static_cast<const P*>(starts.data()),
          shape.first, shape.second, by_rows};
      using Any = nb::ndarray<nb::ro>;
      return table<sc::detail::SparseSource, T, P>({Any(values), Any(inner), Any(starts)}, layout);
    });
  });
}

Input condensed(const AnyVector& values) {
  return with_entries<float, double>(values, [&]<class T>(const T* entries) {
    auto source = sc::condensed(std::span(entries, values.size()));
    return Input{{nb::ndarray<nb::ro>(values)}, std::make_shared<decltype(source)>(source)};
  });
}

double dissimilarity(nb::handle function, Index i, Index j) {
  const nb::object result = call(function, i, j);
  const double value = PyFloat_AsDouble(result.ptr());
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
  return value;
}

/// A Python function of two indices: those of two objects, or of a new one and a fitted one. Such a
/// function may be bound to the caller's thread, so this is only ever read with n_threads = 1.
class FunctionSource : public sc::MatrixSource<double> {
 public:
  FunctionSource(nb::object function, Index rows, std::optional<Index> n_fitted)
      : function_(std::move(function)), rows_(rows), n_fitted_(n_fitted) {
    sc::detail::require_at_least("the number of objects", rows, 0);
  }

  Index rows() const override { return rows_; }
  Index cols() const override { return n_fitted_.value_or(rows_); }
  bool is_pairwise() const override { return !n_fitted_; }
  bool is_costly() const override { return true; }

  void copy_block(Index row, Index col, Block out) const override {
    const WithGil gil;
    const auto measure = [this](Index i, Index j) { return dissimilarity(function_, i, j); };
    if (!n_fitted_) return sc::pairwise(rows_, measure).copy_block(row, col, out);
    for (Index c = 0; c < out.cols(); ++c) {
      for (Index r = 0; r < out.rows(); ++r) out(r, c) = measure(row + r, col + c);
    }
  }

 private:
  nb::object function_;
  Index rows_;
  std::optional<Index> n_fitted_;
};

Input function(nb::object measure, Index rows, std::optional<Index> n_fitted) {
  return {.wide = std::make_shared<FunctionSource>(std::move(measure), rows, n_fitted)};
}

Input listed(Index n, const VectorArgument<Index>& i, const VectorArgument<Index>& j,
             const VectorArgument<double>& d) {
  if (i.size() != d.size() || j.size() != d.size()) {
    sc::detail::refuse("the pairs have ", i.size(), " and ", j.size(), " indices for ", d.size(),
                       " dissimilarities");
  }
  sc::PairList list{n, std::vector<sc::Pair>(d.size())};
  for (std::size_t p = 0; p < d.size(); ++p) list.pairs[p] = {i(p), j(p), d(p)};
  return {.pairs = std::move(list)};
}

Input clusterings(const nb::list& list) {
  sc::Partitions all;
  for (const nb::handle one : list) {
    if (nb::cast<int>(one.attr("ndim")) == 1) {
      all.add(sc::Labels(to_eigen(nb::cast<VectorArgument<int>>(one))));
    } else {
      all.add(to_eigen(nb::cast<MatrixArgument<double>>(one)));
    }
  }
  return {.partitions = std::move(all)};
}

Index n_columns(const Input& x) {
  if (x.partitions) return x.partitions->n_objects();
  return x.pairs ? x.pairs->n_objects : x.wide->cols();
}

nb::tuple random_partners(Index n, Index k, const nb::object& measure, std::uint64_t seed) {
  const auto between = [&](Index i, Index j) { return dissimilarity(measure, i, j); };
  const std::vector<sc::Pair> pairs = sc::random_partners(n, k, between, seed).pairs;
  return nb::make_tuple(field(pairs, &sc::Pair::i), field(pairs, &sc::Pair::j),
                        field(pairs, &sc::Pair::dissimilarity));
}

}  // namespace

void bind_input(nb::module_& module) {
  nb::class_<Input>(module, "Input")
      .def_static("dense", dense)
      .def_static("sparse", sparse)
      .def_static("condensed", condensed)
      .def_static("function", function, nb::arg(), nb::arg(), nb::arg().none())
      .def_static("listed", listed)
      .def_static("clusterings", clusterings)
      .def_prop_ro("calls_python",
                   [](const Input& x) {
                     return dynamic_cast<const FunctionSource*>(x.wide.get()) != nullptr;
                   })
      .def_prop_ro("cols", n_columns);
  module.def("random_partners", random_partners);
}

}  // namespace binding
