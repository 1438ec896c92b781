#include "describe.hpp"

#include "fit/fit.hpp"
#include "messages.hpp"

namespace tool {
namespace {

// Objects without a true label or without a cluster do not count.
void add_agreement(const Dataset& data, Clustering& result) {
  std::vector<int> truth, found;
  for (std::size_t i = 0; i < data.n_objects; ++i) {
    if (data.labels.codes[i] == Factor::missing || result.labels[i] == Clustering::no_cluster)
      continue;
    truth.push_back(data.labels.codes[i]);
    found.push_back(result.labels[i]);
  }
  if (truth.empty()) throw InputError("no object has a true label");
  result.facts.push_back({"ari", adjusted_rand_index(truth, found)});
  if (truth.size() < data.n_objects) {
    result.facts.push_back({"n_labelled", std::uint64_t{truth.size()}});
  }
}

}  // namespace

void describe(const Dataset& data, const ModelColumns& columns, Clustering& result) {
  const bool has_features = data.form == Form::features;
  std::vector<Fact> facts{{"n_objects", std::uint64_t{data.n_objects}}};
  if (has_features) {
    facts.push_back({"columns_used", data.columns});
    std::vector<std::string> categorical;
    for (std::size_t j = 0; j < data.columns.size(); ++j) {
      if (data.is_categorical(j)) categorical.push_back(data.columns[j]);
    }
    if (!categorical.empty()) facts.push_back({"categorical", categorical});
    if (!data.unused_columns.empty()) facts.push_back({"columns_not_used", data.unused_columns});
    facts.push_back({"standardized", !columns.mean.empty()});
    if (columns.standardize_rows) facts.push_back({"standardized_rows", true});
  }
  if (columns.similarity_top) facts.push_back({"largest_similarity", *columns.similarity_top});
  facts.push_back(
      {has_features ? "missing_cells" : "unknown_pairs", std::uint64_t{data.n_missing}});
  if (const std::uint64_t n_blank =
          std::count(result.labels.begin(), result.labels.end(), Clustering::no_cluster)) {
    facts.push_back({"n_without_cluster", n_blank});
  }
  facts.push_back({"n_clusters", std::uint64_t{result.n_clusters()}});
  facts.push_back({"cluster_sizes", result.sizes()});
  if (!result.outliers.empty() || result.outlyingness.rows > 0) {
    facts.push_back({"n_outliers", std::uint64_t{result.outliers.size()}});
  }
  if (!result.outliers.empty()) facts.push_back({"outliers", data.names_of(result.outliers)});
  for (Fact& fact : result.facts) facts.push_back(std::move(fact));
  result.facts = std::move(facts);
  result.notes.insert(result.notes.begin(), data.notes.begin(), data.notes.end());
  for (std::string& note : notes_on_strays(data)) result.notes.push_back(std::move(note));
  if (!data.labels.codes.empty()) add_agreement(data, result);
}

}  // namespace tool
