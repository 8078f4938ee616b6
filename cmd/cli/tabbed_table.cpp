#include "cmd/cli/tabbed_table.h"

#include "base/text_encoding.h"
#include "cmd/cli/table.h"

namespace beck::cmd {

void print_table(const Rows& rows, Output& output) {
  if (output.window_width()) {
    std::vector<Table::Column> columns;
    for (const std::string& title : rows.front()) {
      columns.push_back({title});
    }
    Table table(std::move(columns));
    for (size_t row = 1; row < rows.size(); ++row) {
      table.add_row(rows[row]);
    }
    table.print(output);
    return;
  }
  std::vector<size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], utf16_size(row[i]));
    }
  }
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      output.print("{}{}\t", row[i], std::string(widths[i] - utf16_size(row[i]), ' '));
    }
    output.write("\n");
  }
}

} // namespace beck::cmd
