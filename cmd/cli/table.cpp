#include "cmd/cli/table.h"

#include "base/text_encoding.h"
#include "cmd/cli/fitted_table.h"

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

std::string Table::fitted(size_t width) const {
  std::vector<FittedColumn> shown;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].is_shown && !columns_[i].title.empty()) {
      shown.push_back({.title = rows_[0][i], .is_minor = columns_[i].is_minor});
      for (size_t row = 1; row < rows_.size(); ++row) {
        shown.back().cells.push_back(rows_[row][i]);
      }
    }
  }
  return fit_table(std::move(shown), width);
}

void Table::print(Output& output) const {
  if (const auto width = output.window_width()) {
    output.write(fitted(*width));
    return;
  }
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
