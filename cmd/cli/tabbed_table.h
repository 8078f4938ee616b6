#pragma once

#include "cmd/cli/output.h"

#include <vector>

namespace beck::cmd {

using Rows = std::vector<std::vector<std::string>>;

template <class Value> std::string cell(const Value& value) {
  return fmt::format("{}", value);
}

/// As Kafka's newer scripts print a table: each cell is padded to its column's longest, and a tab
/// follows. The first row has the titles. For a person's window it is laid out as a Table is.
void print_table(const Rows& rows, Output& output);

} // namespace beck::cmd
