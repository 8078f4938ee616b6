#include "pipeline/input/csv_splitter.h"

#include "base/logging.h"
#include "base/text.h"
#include "base/text_encoding.h"

#include <algorithm>
#include <utility>

namespace beck::pipeline {
namespace {

/// What spreadsheets put first in a row of sums.
bool is_label_of_totals(std::string_view cell) {
  constexpr std::string_view labels[] = {"total", "totals", "total:", "grand total", "sum",
                                         "summe", "gesamt", "totaal", "totale"};
  return std::ranges::any_of(labels, [&](std::string_view label) {
    return label.size() == cell.size() && (cell[0] | ' ') == label[0] && to_lower(cell) == label;
  });
}

} // namespace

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
    if (!has_row) {
      return faulty_row(has_row.error());
    }
    if (*has_row) {
      if (reader_->last_line() > number_) [[unlikely]] {
        if (const Status checked = check_is_one_row(reader_->text(), layout_); !checked) {
          return give_up(checked.error());
        }
      }
      totals_line_ = is_label_of_totals(reader_->cells().front()) ? number_ : 0;
      return InputItem{reader_->text(), number_};
    }
    if (is_last && totals_line_ != 0) {
      log_warning("line {}, the last row, looks like a row of totals, and is sent like any other",
                  std::exchange(totals_line_, 0));
    }
  }
  if (rest.size() > max_bytes_) {
    const bool spans_lines = reader_ && reader_->last_line() >= number_;
    return give_up(failure("{}; {}raise the limit with -X max.request.size=BYTES",
                           oversized().status.error().message,
                           spans_lines ? "is a quotation mark not closed? If it is closed, " : ""));
  }
  return std::nullopt;
}

InputItem CsvSplitter::faulty_row(const Error& error) {
  const Error fault = with_quotes_remedy(error);
  if (reader_->last_line() > number_) {
    return give_up(
        failure("in the row from here to line {}, {}", reader_->last_line(), fault.message));
  }
  // With a quotation mark left open, the next line may be the rest of this row.
  return std::ranges::count(reader_->text(), '"') % 2 == 1 ? give_up(fault)
                                                           : InputItem{{}, number_, fault};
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
  if (layout_.rule_line) {
    BECK_TRY(reader_->next(rest, is_last));
  }
  return on_header_ ? on_header_(layout_) : Status();
}

InputItem CsvSplitter::give_up(const Error& error) {
  has_given_up_ = true;
  return {{}, number_, failure(unreadable_input, "{}", error.message)};
}

} // namespace beck::pipeline
