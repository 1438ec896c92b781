// From the bytes of a file to a Dataset. Every reader throws InputError for what it cannot read.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "input/dataset.hpp"
#include "input/layout.hpp"
#include "input/limits.hpp"

namespace tool {

struct Bytes {
  std::string_view view{};
  std::shared_ptr<const void> owner{};
};

// Maps a regular file, and reads anything else, up to the limit. Unpacks gzip. "-" is standard
// input.
Bytes load_file(const std::string& path, const Limit& limit = text_limit);

// Recognises the format by content, and calls one of the readers below.
Dataset read_dataset(const Bytes& bytes, InputOptions options);

// The same text in UTF-8, if an encoding is given. Arrays stay as they are.
Bytes decoded(const Bytes& bytes, const std::string& encoding);

// The true class of each object of `data`: by its name if the file has those, or else by its place.
Factor read_labels(std::string_view bytes, const Dataset& data);

// Two objects of `data` on each line, by name or by number from 1.
std::vector<ObjectPair> read_object_pairs(std::string_view bytes, const Dataset& data);

Dataset read_table(const Layout& layout, const InputOptions& options);
Dataset read_arff(Text text, const InputOptions& options);
Dataset read_matrix(const Text& text, const InputOptions& options);

// The text from the number of objects, below any titles; none if this is not PHYLIP.
std::optional<Text> find_phylip(Text text);
Dataset read_phylip(Text text, const InputOptions& options);

bool is_pair_list(const Text& text);
Dataset read_pairs(const Text& text, const InputOptions& options);

Dataset read_matrix_market(Text text, const InputOptions& options);

// Aligned float32 and float64 arrays are read in place; others are converted to double.
Numbers read_npy(const Bytes& file, bool may_be_condensed);
Dataset read_array(Numbers array, const InputOptions& options);

}  // namespace tool
