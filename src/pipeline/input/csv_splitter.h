#pragma once

#include "pipeline/input/csv_layout.h"
#include "pipeline/input/splitter.h"

namespace beck::pipeline {

/// The rows of a CSV file below its header. After a fault that hides where the next row starts, or
/// what the columns are, there are no more items, and the error is an `unreadable_input`.
class CsvSplitter final : public Splitter {
public:
  /// `on_header` need not be set. It is called before the first row, and may refuse the table.
  CsvSplitter(size_t max_bytes, CsvHints hints, Callback<Status(const CsvLayout&)> on_header = {})
      : Splitter(max_bytes), hints_(hints), on_header_(std::move(on_header)) {}

  std::optional<InputItem> next(std::string_view& rest, bool is_last) override;

  // These need an item that is not faulty. The cells last while its text does.
  const CsvLayout& layout() const { return layout_; }
  std::span<const std::string_view> cells() const { return reader_->cells(); }
  bool is_quoted_empty(size_t index) const { return reader_->is_quoted_empty(index); }

private:
  Status find_header(std::string_view& rest, bool is_last);
  InputItem faulty_row(const Error& error);
  InputItem give_up(const Error& error);

  const CsvHints hints_;
  const Callback<Status(const CsvLayout&)> on_header_;
  CsvLayout layout_;
  /// From when the header has been found.
  std::optional<CsvReader> reader_;
  /// Of the latest row, if that looks like one of totals.
  int64_t totals_line_ = 0;
  bool has_given_up_ = false;
};

} // namespace beck::pipeline
