#pragma once

#include "pipeline/input/csv_layout.h"
#include "pipeline/input/splitter.h"

namespace beck::pipeline {

/// The rows of a CSV file below its header. After a fault that hides where the next row starts, or
/// what the columns are, there are no more items, and the error is an `unreadable_input`.
class CsvSplitter final : public Splitter {
public:
  /// `on_title` need not be set. It is told the header's line if a title above it is passed over.
  CsvSplitter(size_t max_bytes, CsvHints hints, Callback<void(int64_t)> on_title = {})
      : Splitter(max_bytes), hints_(hints), on_title_(std::move(on_title)) {}

  std::optional<InputItem> next(std::string_view& rest, bool is_last) override;

  // These two need an item that is not faulty. The cells last while its text does.
  const CsvLayout& layout() const { return layout_; }
  std::span<const std::string_view> cells() const { return reader_->cells(); }

private:
  Status find_header(std::string_view& rest, bool is_last);
  InputItem give_up(const Error& error);

  const CsvHints hints_;
  const Callback<void(int64_t)> on_title_;
  CsvLayout layout_;
  /// From when the header has been found.
  std::optional<CsvReader> reader_;
  bool has_given_up_ = false;
};

} // namespace beck::pipeline
