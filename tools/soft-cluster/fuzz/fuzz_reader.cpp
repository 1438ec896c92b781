// A libFuzzer target for the reader that FUZZ_READER names: table, matrix, phylip, pairs or npy.
// The first two also read Matrix Market, and the first ARFF.
// A reader must refuse its input with InputError, or return a Dataset that keeps its promises.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "input/readers.hpp"

namespace {

using namespace tool;

void require(bool holds) {
  if (!holds) std::abort();
}

void check(const Dataset& data) {
  const std::size_t n = data.n_objects;
  require(n > 0 && (data.names.empty() || data.names.size() == n));
  require(data.labels.codes.empty() || data.labels.codes.size() == n);
  require(data.form != Form::features || data.columns.size() == data.values.columns);
  std::size_t n_missing = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const bool has_features = data.form == Form::features;
    for (std::size_t j = 0; j < (has_features ? data.values.columns : i); ++j) {
      const double x = has_features ? data.values(i, j) : data.dissimilarity(i, j);
      require(!std::isinf(x) && (has_features || !(x < 0)));
      n_missing += std::isnan(x);
    }
  }
  require(n_missing == data.n_missing);
}

// The last byte chooses the options.
InputOptions options_for(std::string_view reader, unsigned choice) {
  InputOptions options;
  if (reader == "matrix" || (reader == "npy" && choice & 1)) {
    options.content = Content::dissimilarities;
  }
  if (reader == "phylip") options.content = Content::phylip;
  if (reader == "pairs") options.content = Content::pairs;
  options.absent = choice & 1 ? "far" : "unknown";
  if (choice & 8)
    options.similarity = options.symmetrize = options.keeps_text = options.doubts_features = true;
  options.transpose = options.content == Content::features && (choice & 2) != 0;
  if (choice & 16) options.decimal = choice & 2 ? ',' : '.';
  if (choice & 32) options.header = (choice & 4) != 0;
  if (choice & 64) std::tie(options.labels, options.names) = std::pair("2", "1");
  if (choice & 128) std::tie(options.skip, options.footer) = std::pair(1, 1);
  return options;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const char* const reader = std::getenv("FUZZ_READER");
  if (size == 0) return 0;
  const Bytes file{{reinterpret_cast<const char*>(bytes), size - 1}};
  try {
    check(read_dataset(file, options_for(reader ? reader : "table", bytes[size - 1])));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
