#include "input/readers.hpp"

#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>

#include "input/cells.hpp"
#include "input/layout.hpp"
#include "input/limits.hpp"
#include "input/lookalikes.hpp"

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

Bytes decoded(const Bytes& bytes, const std::string& encoding) {
  if (encoding.empty() || is_npy(bytes.view)) return bytes;
  text_limit.check(bytes.view.size());
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError("the encoding ", in_quotes(encoding), " is unknown; iconv -l lists the names");
  }
  const std::shared_ptr<void> closer(converter, [converter](void*) { iconv_close(converter); });
  constexpr std::size_t longest_character = 4;
  std::size_t left = bytes.view.size(), room = longest_character * left;
  const std::shared_ptr<char[]> text(new char[room]);  // pages that are not written cost nothing
  char* from = const_cast<char*>(bytes.view.data());
  char* to = text.get();
  if (iconv(converter, &from, &left, &to, &room) == static_cast<std::size_t>(-1)) {
    throw InputError("byte ", bytes.view.size() - left + 1, " is not ", printable(encoding));
  }
  return {{text.get(), static_cast<std::size_t>(to - text.get())}, {text, text.get()}};
}

namespace {

Dataset read_text(std::string_view bytes, const InputOptions& options) {
  const Text text = open_text(bytes, options);
  if (options.content == Content::features) return read_table(text, options);
  if (options.content != Content::pairs) {
    const std::optional<Text> phylip = find_phylip(text);
    if (phylip || options.content == Content::phylip)
      return read_phylip(phylip.value_or(text), options);
  }
  const bool picks_columns = !options.columns.empty() || !options.ignore.empty();
  if (options.content == Content::pairs || picks_columns || is_pair_list(text)) {
    return read_pairs(text, options);
  }
  return read_matrix(text, options);
}

}  // namespace

Dataset read_dataset(const Bytes& bytes, const InputOptions& given) {
  InputOptions options = given;
  for (const std::string& mark : given.missing)
    options.missing_numbers.push_back(read_cell(mark, {}).value);
  const Bytes content = decoded(bytes, options.encoding);
  Dataset data =
      is_npy(content.view) ? read_npy(content, options) : read_text(content.view, options);
  if (options.doubts_features && data.form == Form::features && data.categories.empty()) {
    refuse_square(data.values);
  }
  return data;
}

}  // namespace tool
