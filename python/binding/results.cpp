// The credal partition and the indices.
#include <soft_clustering/credal/credal_partition.hpp>
#include <soft_clustering/metrics/adjusted_rand_index.hpp>
#include <soft_clustering/metrics/credal_rand_index.hpp>
#include <soft_clustering/metrics/margin_silhouette.hpp>
#include <soft_clustering/metrics/validity.hpp>

#include "gil.hpp"
#include "input.hpp"
#include "module.hpp"

namespace binding {
namespace {

using Partition = sc::CredalPartition<double>;

void construct_partition(Partition* place, const MatrixArgument<double>& masses, Index n_clusters,
                         const std::optional<std::vector<sc::FocalSet>>& sets,
                         const std::optional<VectorArgument<double>>& typicality) {
  const sc::FocalSets listed = sets ? sc::FocalSets::from_list(*sets, n_clusters) : sc::FocalSets();
  new (place) Partition(to_eigen(masses),
                        sc::detail::FocalFamily::make<sc::ClosedFormConflict>(n_clusters, listed),
                        typicality ? sc::detail::Values(typicality->data(), typicality->size())
                                   : sc::detail::Values());
}

void construct_validity(sc::ValidityOptions* place, std::string_view metric, bool allow_missing,
                        Index max_objects, std::uint64_t random_state, Index n_threads) {
  new (place) sc::ValidityOptions{sc::metric_named(metric), allow_missing, max_objects,
                                  random_state, n_threads};
}

}  // namespace

void bind_credal_partition(nb::module_& module) {
  using P = const Partition&;
  using Set = const sc::FocalSet&;
  nb::class_<Partition>(module, "CredalPartition")
      .def("__init__", construct_partition, nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg().none())
      .def("masses", [](P p) { return view(p.masses(), nb::find(p)); })
      .def("n_clusters", &Partition::n_clusters)
      .def("focal_sets", [](P p) { return p.focal_sets(); })
      .def("ignorance", [](P p) { return to_numpy(p.ignorance()); })
      .def("empty_mass", [](P p) { return to_numpy(p.empty_mass()); })
      .def("nonspecificity", [](P p) { return to_numpy(p.nonspecificity()); })
      .def("belief", [](P p) { return to_numpy(p.belief()); })
      .def("belief", [](P p, Set set) { return to_numpy(p.belief(set)); })
      .def("plausibility", [](P p) { return to_numpy(p.plausibility()); })
      .def("plausibility", [](P p, Set set) { return to_numpy(p.plausibility(set)); })
      .def("pignistic", [](P p) { return to_numpy(p.pignistic()); })
      .def("labels", [](P p) { return to_numpy(p.labels()); })
      .def("lower_approximations", [](P p) { return each_to_numpy(p.lower_approximations()); })
      .def("upper_approximations", [](P p) { return each_to_numpy(p.upper_approximations()); })
      .def("typicality", [](P p) { return to_numpy(p.typicality()); })
      .def("outliers", [](P p) { return to_numpy(p.outliers()); })
      .def("conflict", [](P p, Index i, Index j) { return p.conflict(i, j); });
}

void bind_indices(nb::module_& module) {
  using Table = const MatrixArgument<double>&;
  using Labels = const VectorArgument<int>&;
  nb::class_<sc::ValidityOptions>(module, "Validity").def("__init__", construct_validity);
  module.def("adjusted_rand_index",
             [](Labels a, Labels b) { return sc::adjusted_rand_index(to_eigen(a), to_eigen(b)); });
  module.def("credal_rand_index",
             [](const Partition& a, const Partition& b) { return sc::credal_rand_index(a, b); });
  module.def("credal_rand_index",
             [](const Partition& a, Labels b) { return sc::credal_rand_index(a, to_eigen(b)); });
  module.def("partition_coefficient",
             [](Table u) { return sc::partition_coefficient(to_eigen(u)); });
  module.def("partition_entropy", [](Table u) { return sc::partition_entropy(to_eigen(u)); });
  module.def(
      "xie_beni", [](const Input& x, Table u, Table centers, bool allow_missing, Index n_threads) {
        const sc::ValidityOptions options{.allow_missing = allow_missing, .n_threads = n_threads};
        return without_gil(
            [&] { return sc::xie_beni(x.matrix(), to_eigen(u), to_eigen(centers), options); });
      });
  module.def(
      "margin_silhouette",
      [](Table distances, Table u, const std::optional<VectorArgument<double>>& weights) {
        return sc::margin_silhouette(to_eigen(distances), to_eigen(u),
                                     weights ? to_eigen(*weights) : Eigen::VectorXd());
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def("silhouette", [](const Input& x, Labels labels, const sc::ValidityOptions& options) {
    return without_gil([&] { return sc::silhouette(x.matrix(), to_eigen(labels), options); });
  });
  module.def("fuzzy_silhouette", [](const Input& x, Table u, const sc::ValidityOptions& options) {
    return without_gil([&] { return sc::fuzzy_silhouette(x.matrix(), to_eigen(u), options); });
  });
}

}  // namespace binding
