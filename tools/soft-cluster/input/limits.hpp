// The sizes above which input is refused. docs/formats.md states them.
#pragma once

#include <cstddef>
#include <string_view>

#include "messages.hpp"

namespace tool {

struct Limit {
  std::size_t most;
  std::string_view unit;

  void check(std::size_t count) const {
    if (count > most) throw InputError(count, ' ', unit, " are more than the limit of ", most);
  }
};

inline constexpr Limit row_limit{1'000'000'000, "rows"};
inline constexpr Limit column_limit{1'000'000, "columns"};
inline constexpr Limit matrix_limit{200'000, "objects in a dissimilarity matrix"};
inline constexpr Limit sparse_limit{20'000'000, "rows or columns of a sparse matrix"};
inline constexpr Limit cell_limit{1'000'000'000, "cells, with the zeros,"};
inline constexpr Limit text_limit{std::size_t{16} << 30,
                                  "bytes of text, or of piped or unpacked input,"};

}  // namespace tool
