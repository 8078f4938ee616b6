#include "cmd/cli/table.h"

#include "base/text_encoding.h"

namespace beck::cmd {

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
  for (const Column& column : columns_) {
    rows_[0].emplace_back(column.title);
  }
}

void Table::add_row(std::vector<std::string> cells) {
  BECK_INVARIANT(cells.size() == columns_.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (columns_[i].grows) {
      columns_[i].width = std::max(columns_[i].width, utf16_size(cells[i]));
    }
  }
  rows_.push_back(std::move(cells));
}

void Table::print(Output& output) const {
  for (const std::vector<std::string>& row : rows_) {
    std::string_view separator;
    for (size_t i = 0; i < row.size(); ++i) {
      if (columns_[i].is_shown) {
        const size_t padding = columns_[i].width - std::min(columns_[i].width, utf16_size(row[i]));
        output.print("{}{}{}", std::exchange(separator, " "), row[i], std::string(padding, ' '));
      }
    }
    output.write("\n");
  }
}

} // namespace beck::cmd
