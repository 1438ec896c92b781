// Building the text of errors and notes.
#pragma once

#include <cstddef>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tool {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

// A fault in the user's file or command.
struct InputError : std::runtime_error {
  template <class... Parts>
  explicit InputError(const Parts&... parts) : std::runtime_error(concat(parts...)) {}
};

// Both count from 1; a column is a field, not a character. Line 0 is nowhere.
struct Position {
  std::size_t line = 0;
  std::size_t column = 0;

  explicit operator bool() const { return line != 0; }
  friend std::ostream& operator<<(std::ostream& out, const Position& at) {
    return out << "line " << at.line << ", column " << at.column;
  }
};

// The user's text, cut short and without the control characters that a terminal would obey.
inline std::string printable(std::string_view text, std::size_t longest = 60) {
  std::size_t size = std::min(text.size(), longest);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;  // inside UTF-8
  std::string shown(text.substr(0, size));
  for (char& c : shown) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') c = ' ';
  }
  return size < text.size() ? shown + "..." : shown;
}

inline std::string in_quotes(std::string_view text) {
  return "'" + printable(text) + "'";
}

inline std::string counted(std::size_t count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

inline std::string listed(const std::vector<std::string>& items, std::size_t most = 40) {
  std::string text;
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + printable(items[i], 120);
  }
  return items.size() > most ? concat(text, " and ", items.size() - most, " more") : text;
}

}  // namespace tool
