// When two texts name the same category, class, object or column. This header needs no Eigen.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace soft_clustering {
namespace detail {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

/// Removes the characters of `allowed`, up to `most` of them, from the front and returns them.
inline std::string_view take_any(std::string_view& text, std::string_view allowed,
                                 std::size_t most = std::string_view::npos) {
  const std::string_view taken = text.substr(0, std::min(text.find_first_not_of(allowed), most));
  text.remove_prefix(taken.size());
  return taken;
}

/// One spelling for each decimal number: 0.50, +.5 and 0,5 all give 5e-1. The digits are never
/// rounded, so long identifiers stay apart.
inline std::optional<std::string> number_key(std::string_view text) {
  constexpr std::string_view decimal_digits = "0123456789";
  const bool is_negative = take_any(text, "+-", 1) == "-";
  std::string digits(take_any(text, decimal_digits));
  const std::size_t n_whole = digits.size();
  if (!take_any(text, ".,", 1).empty()) digits += take_any(text, decimal_digits);
  int power = 0;
  if (!take_any(text, "eE", 1).empty()) {
    const int sign = take_any(text, "+-", 1) == "-" ? -1 : 1;
    const std::string_view exponent = take_any(text, decimal_digits, 3);
    if (exponent.empty()) return std::nullopt;
    std::from_chars(exponent.data(), exponent.data() + exponent.size(), power);
    power *= sign;
  }
  if (digits.empty() || !text.empty()) return std::nullopt;
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.empty()) return "0";
  const auto last_place = power + static_cast<std::ptrdiff_t>(n_whole) - std::ssize(digits);
  digits.erase(0, digits.find_first_not_of('0'));
  return (is_negative ? "-" : "") + digits + 'e' + std::to_string(last_place);
}

}  // namespace detail

/// Two texts are the same name if they have the same key, which is not meant to be shown.
/// - Spaces around a name and a full stop after it do not count.
/// - A number counts by its value: 1, 01, 1.0 and 1e0 are one name.
/// - The case of A to Z does not count, except in a code of one or two letters, such as Aa.
inline std::string name_key(std::string_view text) {
  detail::take_any(text, " \t");
  text = text.substr(0, text.find_last_not_of(" \t") + 1);
  if (text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
  if (const auto number = detail::number_key(text)) return *number;
  const std::string lower = detail::lower_case(text);
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const bool is_code = lower.size() <= 2 && std::all_of(lower.begin(), lower.end(), is_letter);
  return is_code ? std::string(text) : lower;
}

/// Finds the names of one input, such as its objects or columns, by the texts of another.
class NameIndex {
 public:
  /// Keeps a copy of the names.
  explicit NameIndex(std::span<const std::string> names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      by_spelling_[names[i]].push_back(i);
      by_key_[caseless_key(names[i])].push_back(i);
    }
  }

  /// The places of the names that are spelt exactly as `text`, or else of those with its
  /// name_key(). Here a short code matches in any case too, since its exact spelling comes first.
  /// Several places mean that `text` is ambiguous.
  std::span<const std::size_t> find(std::string_view text) const {
    if (const auto exact = by_spelling_.find(std::string(text)); exact != by_spelling_.end()) {
      return exact->second;
    }
    if (const auto alike = by_key_.find(caseless_key(text)); alike != by_key_.end()) {
      return alike->second;
    }
    return {};
  }

 private:
  static std::string caseless_key(std::string_view text) {
    return detail::lower_case(name_key(text));
  }

  std::unordered_map<std::string, std::vector<std::size_t>> by_spelling_;
  std::unordered_map<std::string, std::vector<std::size_t>> by_key_;
};

}  // namespace soft_clustering
