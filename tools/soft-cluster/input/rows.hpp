// The rows of a table's body.
#pragma once

#include <string>
#include <vector>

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

}  // namespace tool
