#include "input/readers.hpp"

#include <fcntl.h>
#include <iconv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "input/doubts.hpp"

namespace tool {
namespace {

bool is_npy(std::string_view bytes) {
  return bytes.starts_with("\x93NUMPY");
}

Dataset read_features(const Text& text, const InputOptions& options) {
  if (!options.transpose) return read_table(find_layout(text, options), options);
  const std::string table = transposed(text, options);
  try {
    return read_table(find_layout({table, 1, text.separator}, options), options);
  } catch (const InputError& error) {
    throw InputError("after --transpose, ", error.what());
  }
}

Dataset read_text(std::string_view bytes, InputOptions options) {
  const Text text = open_text(bytes, options), words{text.bytes, text.line, ' '};
  // Matrix Market starts with a banner. ARFF has comments of the same look, and then a keyword.
  Record first;
  for (Text top = words; take_record(top, first) && first[0].starts_with('%');) {
    const bool is_banner = lower_case(first[0]).find("%matrixmarket") < 2;
    if (is_banner) return read_matrix_market(first.from, options);
  }
  if (lower_case(first[0]) == "@relation") return read_arff(words, options);
  if (options.content == Content::features) return read_features(text, options);
  options.missing.emplace_back("-");
  if (options.content == Content::pairs) return read_pairs(text, options);
  const std::optional<Text> phylip = find_phylip(text);
  if (phylip || options.content == Content::phylip)
    return read_phylip(phylip.value_or(text), options);
  const bool picks_columns = !options.columns.empty() || !options.ignore.empty();
  return picks_columns || is_pair_list(text) ? read_pairs(text, options)
                                             : read_matrix(text, options);
}

}  // namespace

Bytes load_file(const std::string& path, const Limit& limit) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY);
  struct stat status{};
  if (descriptor < 0 || fstat(descriptor, &status) != 0) throw InputError(std::strerror(errno));
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzdopen(descriptor, "rb"), gzclose);
  const bool is_regular = S_ISREG(status.st_mode) && status.st_size > 0 && path != "-";
  if (is_regular && gzdirect(file.get())) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) throw InputError(std::strerror(errno));
    return {{static_cast<const char*>(start), size}, {start, [size](void* p) { munmap(p, size); }}};
  }
  const auto content = std::make_shared<std::string>();
  const auto read_all = [&](std::size_t most_kept) {
    std::array<char, 1 << 16> block{};
    std::size_t total = 0;
    for (int size = 0; (size = gzread(file.get(), block.data(), block.size())) > 0;) {
      limit.check(total += size);
      if (total <= most_kept) content->append(block.data(), size);
    }
    int error = Z_OK;
    gzerror(file.get(), &error);
    if (error == Z_OK) return total;
    throw InputError(error == Z_ERRNO ? std::strerror(errno)
                                      : "the gzip file is damaged or cut short");
  };
  // A large file is measured before it is kept, so that one beyond the limit fills no memory.
  const std::size_t size = read_all(is_regular ? limit.most / 16 : limit.most);
  if (size > content->size()) {
    content->reserve(size);
    gzseek(file.get(), std::ssize(*content), SEEK_SET);
    read_all(size);
  }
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

Dataset read_dataset(const Bytes& bytes, InputOptions options) {
  for (const std::string& mark : options.missing)
    options.missing_numbers.push_back(read_cell(mark, {}).value);
  const Bytes content = decoded(bytes, options.encoding);
  Dataset data = is_npy(content.view)
                     ? read_array(read_npy(content, options.content != Content::features), options)
                     : read_text(content.view, options);
  if (options.doubts_features && data.form == Form::features && data.categories.empty()) {
    refuse_square(data.values);
  }
  return data;
}

}  // namespace tool
