#pragma once

#include "cmd/cli/output.h"

#include <vector>

namespace beck::cmd {

/// A table as Kafka's tools print one: each cell is padded on the right, and a space follows all
/// but the last.
class Table {
public:
  struct Column {
    std::string_view title;
    size_t width = 0;
    /// Whether it widens to its longest cell. Otherwise a long cell pushes the next ones along.
    bool grows = false;
    /// A hidden column still takes a cell in each row.
    bool is_shown = true;
  };

  explicit Table(std::vector<Column> columns);

  void add_row(std::vector<std::string> cells);
  void print(Output& output) const;

private:
  std::vector<Column> columns_;
  /// The titles come first.
  std::vector<std::vector<std::string>> rows_;
};

} // namespace beck::cmd
