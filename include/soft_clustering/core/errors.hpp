// Checks on arguments and data. Each failure throws std::invalid_argument.
#pragma once

#include <cstdint>
#include <cstring>
#include <sstream>
#include <stdexcept>
#include <string>

#include "soft_clustering/core/types.hpp"

namespace soft_clustering::detail {

/// Anything that can be written to a stream. One type for all, so that the code for a message is
/// compiled once.
class Printable {
 public:
  template <class T>
  Printable(const T& value)
      : value_(&value),
        print_([](std::ostream& out, const void* x) { out << *static_cast<const T*>(x); }) {}
  Printable(const char* text)
      : value_(text),
        print_([](std::ostream& out, const void* x) { out << static_cast<const char*>(x); }) {}

  [[gnu::noinline]] static std::string join(std::initializer_list<Printable> parts) {
    std::ostringstream text;
    text.precision(10);
    for (const Printable& part : parts) part.print_(text, part.value_);
    return text.str();
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void refuse(
      std::initializer_list<Printable> parts) {
    throw std::invalid_argument(join(parts));
  }

 private:
  const void* value_;
  void (*print_)(std::ostream&, const void*);
};

std::string concat(const auto&... parts) {
  return Printable::join({parts...});
}

[[noreturn, gnu::cold]] void refuse(const auto&... parts) {
  Printable::refuse({parts...});
}

// These read the bits, because -ffast-math folds std::isnan and std::isfinite to constants.
template <class T>
int compare_to_infinity(const T& value) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr auto infinity = static_cast<Bits>(sizeof(T) == 8 ? 0xffeULL << 52 : 0xffULL << 24);
  Bits bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  bits <<= 1;
  return (bits > infinity) - (bits < infinity);
}

template <class T>
bool is_finite(const T& value) {
  return compare_to_infinity(value) < 0;
}

template <class T>
bool is_nan(const T& value) {
  return compare_to_infinity(value) > 0;
}

template <class T>
void require_at_least(const char* name, const T& value, int least) {
  if (!is_finite(static_cast<double>(value)) || value < least) {
    refuse(name, " is ", value, ", but must be at least ", least,
           std::is_integral_v<T> ? "" : " and finite");
  }
}

inline void require_above(const char* name, const double& value, double bound) {
  if (!is_finite(value) || value <= bound) {
    refuse(name, " is ", value, ", but must be finite and greater than ", bound);
  }
}

template <class Dense>
void require_finite(const char* name, const Dense& values) {
  for (Index c = 0; c < values.cols(); ++c) {
    for (Index r = 0; r < values.rows(); ++r) {
      if (!is_finite(values(r, c))) refuse(name, " is not finite at row ", r, ", column ", c);
    }
  }
}

inline void require_not_empty(Index rows, Index cols) {
  if (rows == 0 || cols == 0) refuse("the input is empty: it is ", rows, " x ", cols);
}

inline void require_enough_objects(Index n_objects, Index n_clusters) {
  if (n_clusters > n_objects) {
    refuse("n_clusters is ", n_clusters, ", but must be between 1 and the number of objects, ",
           n_objects, "; rows are objects, so is the table transposed?");
  }
}

inline void require_fitted_columns(Index cols, Index fitted) {
  if (cols != fitted) refuse("the input has ", cols, " columns, but the fit needs ", fitted);
}

/// Returns whether the cell is missing, and refuses one that is neither that nor a number.
template <class T>
bool check_cell(const T& value, Index row, Index col, bool allow_missing) {
  if (is_finite(value)) return false;
  if (!is_nan(value)) {
    refuse("the value at row ", row, ", column ", col, " is infinite",
           sizeof(T) == 4 ? ", or too large for float" : "");
  }
  if (!allow_missing) {
    refuse("the value at row ", row, ", column ", col,
           " is NaN; set allow_missing if NaN marks a missing value");
  }
  return true;
}

/// The fields that every options aggregate has.
template <class Options>
void check_common_options(const Options& options) {
  require_at_least("n_clusters", options.n_clusters, 1);
  require_at_least("max_iter", options.max_iter, 1);
  require_at_least("n_init", options.n_init, 1);
  require_at_least("tol", options.tol, 0);
  require_at_least("n_threads", options.n_threads, 0);
}

}  // namespace soft_clustering::detail
