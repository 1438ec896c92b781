// Which part each column of a table plays.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "input/column.hpp"
#include "input/layout.hpp"

namespace tool {

struct ColumnRoles {
  std::vector<std::size_t> features{};
  std::vector<bool> is_categorical{};  // for each column of the table
  std::optional<std::size_t> names{};
  std::optional<std::size_t> labels{};
  std::optional<std::size_t> known{};
  std::optional<std::size_t> weights{};
  std::vector<std::size_t> texts{};   // not features, but fit to describe clusters; if asked for
  std::vector<std::string> unused{};  // each with the reason
};

// The header's name for column j, or "column 3".
std::string column_title(const std::vector<std::string>& header, std::size_t j);

// The roles that the options give; all other columns are features unless they name some.
ColumnRoles requested_roles(const Layout& layout, const InputOptions& options);

// The same, less the columns whose content shows that they are no features. Throws for one that
// may be either.
ColumnRoles assign_roles(const Layout& layout, const std::vector<Column>& columns,
                         const InputOptions& options);

}  // namespace tool
