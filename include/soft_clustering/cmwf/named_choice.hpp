// Choosing among the alternatives of a std::variant by name.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "soft_clustering/core/errors.hpp"

namespace soft_clustering::detail {

template <class T, class Variant>
inline constexpr bool is_alternative = false;
template <class T, class... Alternatives>
inline constexpr bool is_alternative<T, std::variant<Alternatives...>> =
    (std::is_same_v<T, Alternatives> || ...);

template <class T, class Variant>
concept AlternativeOf = is_alternative<T, Variant>;

inline std::size_t place_of_name(const char* what, std::span<const std::string_view> names,
                                 std::string_view name) {
  constexpr std::size_t longest_quote = 40;  // the name may come from a file
  std::string listed;
  for (std::size_t place = 0; place < names.size(); ++place) {
    if (names[place] == name) return place;
    listed.append(place == 0 ? "" : ", ").append(names[place]);
  }
  refuse("the ", what, " is \"", name.substr(0, longest_quote), "\", but must be one of ", listed);
}

/// The alternative with its default value. `names` are those of the first alternatives, in order.
template <class Variant, std::size_t Count>
Variant alternative_named(const char* what, const std::array<std::string_view, Count>& names,
                          std::string_view name) {
  const auto all = []<std::size_t... Place>(std::index_sequence<Place...>) {
    return std::array{Variant(std::in_place_index<Place>)...};
  }(std::make_index_sequence<Count>());
  return all[place_of_name(what, names, name)];
}

}  // namespace soft_clustering::detail
