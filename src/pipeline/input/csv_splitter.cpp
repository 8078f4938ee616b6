#include "pipeline/input/csv_splitter.h"

#include "base/text_encoding.h"

namespace beck::pipeline {

std::optional<InputItem> CsvSplitter::next(std::string_view& rest, bool is_last) {
  if (has_given_up_) {
    rest = {};
    return std::nullopt;
  }
  if (const Status found = reader_ ? Status() : find_header(rest, is_last); !found) {
    return give_up(found.error());
  }
  if (reader_) {
    const Result<bool> has_row = reader_->next(rest, is_last);
    number_ = reader_->line();
    if (!has_row && reader_->last_line() > number_) {
      return give_up(failure("in the row from here to line {}, {}", reader_->last_line(),
                             has_row.error().message));
    }
    if (!has_row) {
      return InputItem{{}, number_, has_row.error()};
    }
    if (*has_row) {
      return InputItem{reader_->text(), number_};
    }
  }
  if (rest.size() > max_bytes_) {
    return give_up(
        failure("{}; is a quotation mark not closed?", oversized().status.error().message));
  }
  return std::nullopt;
}

Status CsvSplitter::find_header(std::string_view& rest, bool is_last) {
  // Long rows may fill the limit before the sample is complete.
  const bool is_full = !is_last && rest.size() > max_bytes_;
  const std::string_view start = is_full ? rest.substr(0, rest.find_last_of("\r\n") + 1) : rest;
  BECK_ASSIGN(auto layout, find_csv_layout(start, is_last || is_full, hints_, number_));
  if (!layout || layout->names.empty()) {
    return {};
  }
  layout_ = *std::move(layout);
  for (int64_t line = 1; line < layout_.header_line; ++line) {
    take_line(rest);
  }
  BECK_TRY(reader_.emplace(layout_.dialect, layout_.header_line).next(rest, is_last));
  if (layout_.has_title && on_title_) {
    on_title_(layout_.header_line);
  }
  return {};
}

InputItem CsvSplitter::give_up(const Error& error) {
  has_given_up_ = true;
  return {{}, number_, failure(unreadable_input, "{}", error.message)};
}

} // namespace beck::pipeline
