#pragma once

#include "cmd/cli/output.h"

#include <vector>

namespace beck::cmd {

/// A table as Kafka's tools print one: each cell is padded on the right, and a space follows all
/// but the last. For a person's window it is laid out by fit_table() instead.
class Table {
public:
  struct Column {
    std::string_view title;
    size_t width = 0;
    /// Whether it widens to its longest cell. Otherwise a long cell pushes the next ones along.
    bool grows = false;
    /// A hidden column still takes a cell in each row.
    bool is_shown = true;
    /// See FittedColumn.
    bool is_minor = false;
  };

  explicit Table(std::vector<Column> columns);

  void add_row(std::vector<std::string> cells);
  void print(Output& output) const;
  /// What print() shows in a window of this width.
  std::string fitted(size_t width) const;

private:
  std::vector<Column> columns_;
  /// The titles come first.
  std::vector<std::vector<std::string>> rows_;
};

} // namespace beck::cmd
