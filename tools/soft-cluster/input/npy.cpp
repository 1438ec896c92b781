// NumPy's .npy format, versions 1 to 3: a magic string, a Python dictionary, then the array.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "input/cells.hpp"
#include "input/readers.hpp"

namespace tool {
namespace {

template <class Stored>
double load(const char* bytes, bool swapped) {
  std::array<char, sizeof(Stored)> copy{};
  std::memcpy(copy.data(), bytes, copy.size());
  if (swapped) std::reverse(copy.begin(), copy.end());
  return static_cast<double>(std::bit_cast<Stored>(copy));
}

// IEEE binary16: a sign, five bits of exponent and ten of fraction.
double load_half(const char* bytes, bool swapped) {
  const auto bits = static_cast<int>(load<std::uint16_t>(bytes, swapped));
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  const double size = exponent == 31  ? (fraction == 0 ? HUGE_VAL : missing_value)
                      : exponent == 0 ? std::ldexp(fraction, -24)
                                      : std::ldexp(fraction + 1024, exponent - 25);
  return bits >> 15 ? -size : size;
}

struct ElementType {
  std::string_view names;  // between spaces: the code, and then NumPy's other spellings
  double (*read)(const char*, bool);

  std::size_t size() const { return names[2] - '0'; }
};

constexpr std::array<ElementType, 12> element_types{{
    {" f8 d float64 double float ", load<double>},
    {" f4 f float32 single ", load<float>},
    {" f2 e float16 half ", load_half},
    {" i8 q l int64 int ", load<std::int64_t>},
    {" i4 i int32 ", load<std::int32_t>},
    {" i2 h int16 ", load<std::int16_t>},
    {" i1 b int8 ", load<std::int8_t>},
    {" u8 Q L uint64 ", load<std::uint64_t>},
    {" u4 I uint32 ", load<std::uint32_t>},
    {" u2 H uint16 ", load<std::uint16_t>},
    {" u1 B uint8 ", load<std::uint8_t>},
    {" b1 ? bool ", load<std::uint8_t>},
}};

// Removes everything before the array, and returns the dictionary without its spaces.
std::string take_dictionary(std::string_view& bytes) {
  constexpr std::size_t longest = 65535;
  if (bytes.size() < 12) throw InputError("the .npy header is cut short");
  if (bytes[6] < 1 || bytes[6] > 3) throw InputError("unknown .npy version ", int{bytes[6]});
  const bool swapped = std::endian::native == std::endian::big, is_wide = bytes[6] > 1;
  const auto length = static_cast<std::size_t>(is_wide ? load<std::uint32_t>(&bytes[8], swapped)
                                                       : load<std::uint16_t>(&bytes[8], swapped));
  bytes.remove_prefix(is_wide ? 12 : 10);
  if (length > std::min(bytes.size(), longest)) {
    throw InputError("the .npy header claims a length of ", length, " bytes");
  }
  std::string dictionary(bytes.substr(0, length));
  bytes.remove_prefix(length);
  std::erase_if(dictionary, [](unsigned char c) { return c <= ' '; });
  std::replace(dictionary.begin(), dictionary.end(), '"', '\'');
  if (const std::size_t at = dictionary.find(":u'"); at != dictionary.npos)
    dictionary.erase(at + 1, 1);
  return dictionary;
}

std::string_view between(std::string_view dictionary, std::string_view before, const char* ends) {
  const std::size_t start = dictionary.find(before);
  if (start == std::string_view::npos) {
    throw InputError("the .npy header does not describe a plain array: ", in_quotes(dictionary));
  }
  dictionary.remove_prefix(start + before.size());
  return dictionary.substr(0, dictionary.find_first_of(ends));
}

// A vector is one column.
std::pair<std::size_t, std::size_t> read_shape(std::string shape) {
  std::erase(shape, 'L');  // as Python 2 wrote them
  Text text{shape};
  Record sizes;
  if (take_record(text, sizes) && sizes.filled() <= 2) {
    const std::size_t rows = read_count(sizes[0]).value_or(0);
    const std::size_t columns = sizes.filled() == 1 ? 1 : read_count(sizes[1]).value_or(0);
    if (rows > 0 && columns > 0) return {rows, columns};
  }
  throw InputError("the array has shape (", printable(shape), "), not one or two sizes above 0");
}

}  // namespace

Numbers read_npy(const Bytes& file, bool may_be_condensed) {
  std::string_view bytes = file.view;
  const std::string dictionary = take_dictionary(bytes);
  const std::string_view descr = between(dictionary, "'descr':'", "'");
  const std::string name = concat(' ', descr.substr(descr.find_first_of("<>=|") == 0), ' ');
  const auto type = std::find_if(element_types.begin(), element_types.end(),
                                 [&](const auto& t) { return t.names.find(name) != name.npos; });
  if (type == element_types.end()) {
    throw InputError("the array's type ", in_quotes(descr), " is not a real number");
  }
  const bool swapped = descr[0] == (std::endian::native == std::endian::big ? '<' : '>');
  const std::string_view order = between(dictionary, "'fortran_order':", ",}");
  if (order != "True" && order != "False") throw InputError("fortran_order is ", in_quotes(order));
  const bool column_major = order == "True";
  const auto [rows, columns] = read_shape(std::string(between(dictionary, "'shape':(", ")")));
  if (!may_be_condensed || columns > 1) row_limit.check(rows);
  if (rows > bytes.size() / type->size() / columns) {
    throw InputError("the header claims ", rows, " x ", columns, " values, but only ", bytes.size(),
                     " bytes follow it");
  }
  if (const std::size_t extra = bytes.size() - rows * columns * type->size()) {
    throw InputError("the ", rows, " x ", columns, " values are followed by ",
                     counted(extra, "byte"),
                     ". The file holds more than one array, or was changed as if it were text");
  }

  const bool is_aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % type->size() == 0;
  if (is_aligned && !swapped && type->names[1] == 'f' && type->size() >= 4) {
    return {{file.owner, bytes.data()}, rows, columns, column_major, type->size() == 4};
  }
  std::vector<double> values(rows * columns);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = type->read(&bytes[i * type->size()], swapped);
  }
  return Numbers::owning(std::move(values), rows, columns, column_major);
}

}  // namespace tool
