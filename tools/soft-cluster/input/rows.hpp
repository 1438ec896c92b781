// The rows of a table's body: those that are left out, and those that are unlike the others.
#pragma once

#include <string>
#include <vector>

#include "input/dataset.hpp"
#include "input/layout.hpp"

namespace tool {

// One pass over the rows, without comments and those that the options drop.
class Rows {
 public:
  Rows(const Layout& layout, const InputOptions& options);

  // False at the end. Throws for a row of another width, or one that may be a comment.
  bool take(Record& record);

  std::size_t bytes_left() const { return rest_.bytes.size(); }
  // After the last row: says what was left out, and throws if a row to be dropped never came.
  void finish(std::vector<std::string>& notes) const;

 private:
  bool is_comment(const Record& record) const;
  bool is_dropped(const Record& record);

  const Layout& layout_;
  const InputOptions& options_;
  Text rest_;
  std::vector<std::string> not_yet_dropped_;
  std::size_t n_seen_ = 0, n_blank_ = 0, n_comments_ = 0, n_dropped_ = 0;
};

// Where the first row and the last few stand in the file, the very last at the back.
struct EdgeLines {
  static constexpr std::size_t n_last = 8;  // enough for a block of mean, deviation and the like

  std::size_t first = 0;
  std::vector<std::size_t> last{};
};

// Throws for a first row that describes the columns, such as times, and for last rows that sum up.
void refuse_odd_rows(const Dataset& data, const EdgeLines& lines, const InputOptions& options);

}  // namespace tool
