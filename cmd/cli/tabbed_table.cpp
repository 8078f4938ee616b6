#include "cmd/cli/tabbed_table.h"

#include "base/text_encoding.h"

namespace beck::cmd {

void print_table(const Rows& rows, Output& output) {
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
