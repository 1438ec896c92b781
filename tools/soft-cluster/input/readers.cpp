#include "input/readers.hpp"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>
#include <set>

#include "input/layout.hpp"
#include "input/limits.hpp"

namespace tool {

Bytes load_file(const std::string& path) {
  const auto failure = [] { return InputError(std::strerror(errno)); };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"), std::fclose);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) throw failure();

  if (S_ISREG(status.st_mode) && status.st_size > 0 && path != "-") {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
    if (start == MAP_FAILED) throw failure();
    return {{static_cast<const char*>(start), size}, {start, [size](void* p) { munmap(p, size); }}};
  }
  const auto content = std::make_shared<std::string>();
  std::array<char, 1 << 16> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    text_limit.check(content->size() + size);
    content->append(block.data(), size);
  }
  if (std::ferror(file.get())) throw failure();
  return {*content, content};
}

Dataset read_dataset(const Bytes& bytes, const InputOptions& options) {
  if (is_npy(bytes.view)) return read_npy(bytes, options);
  const Text text = open_text(bytes.view, options);
  if (options.content == Content::features) return read_table(text, options);
  const bool is_open = options.content == Content::dissimilarities;
  if (options.content == Content::phylip || (is_open && is_phylip(text))) return read_phylip(text);
  const bool picks_columns = !options.columns.empty() || !options.ignore.empty();
  if (options.content == Content::pairs || picks_columns || is_pair_list(text))
    return read_pairs(text, options);
  return read_matrix(text, options);
}

std::vector<std::string> read_labels(std::string_view bytes, std::size_t n) {
  Text text = open_text(bytes, {});
  // There may be no numbers to tell the separator by, and "group 1" is one label.
  const std::size_t mark = text.bytes.find_first_of("\t;,");
  text.separator = mark == std::string_view::npos ? ',' : text.bytes[mark];
  std::vector<Record> records;
  for (Record record; take_record(text, record);) records.push_back(record);
  if (records.size() == n + 1) records.erase(records.begin());
  if (records.size() != n)
    throw InputError(counted(records.size(), "label"), " for ", n, " objects");

  const auto column = [&](std::size_t j) {
    std::vector<std::string> cells;
    cells.reserve(n);
    for (const Record& record : records)
      cells.push_back(j < record.size() ? record.fields[j].unescaped() : "");
    return cells;
  };
  // Classes, unlike names and remarks, are neither all different nor all the same.
  std::optional<std::size_t> classes;
  for (std::size_t j = 0; j < records[0].size(); ++j) {
    const std::vector<std::string> cells = column(j);
    const std::size_t distinct = std::set(cells.begin(), cells.end()).size();
    if (distinct == 1 || distinct == n) continue;
    if (classes) {
      throw InputError("columns ", *classes + 1, " and ", j + 1,
                       " could both be the labels. Keep only one");
    }
    classes = j;
  }
  const std::size_t last_filled = std::max<std::size_t>(records[0].filled(), 1) - 1;
  return column(classes.value_or(last_filled));
}

}  // namespace tool
