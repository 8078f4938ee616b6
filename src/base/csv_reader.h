#pragma once

#include "base/result.h"

#include <memory>
#include <span>
#include <vector>

struct csv_parser;

namespace beck {

struct CsvDialect {
  char separator = ',';
  /// Whether spaces and tabs around a cell are dropped. Those inside quotes always stay.
  bool trims = false;
  /// Without this, a quotation mark is an ordinary character everywhere, and each line is a row.
  bool has_quotes = true;
};

/// The separator of a line such as `sep=;`, which Excel reads above a table.
std::optional<char> csv_separator_named_by(std::string_view line);

/// Reads the rows of CSV (RFC 4180) from a stream that may be cut anywhere. It does no I/O. A row
/// ends at LF, CRLF or CR, and rows with only blank cells are passed over. A quotation mark in a
/// cell that does not start with one is an ordinary character.
class CsvReader {
public:
  explicit CsvReader(CsvDialect dialect, int64_t first_line = 1);

  /// Takes the next row off the front of `rest`. False means that it needs more of the stream,
  /// after what it has left in `rest`, or with `is_last` that there are no more rows. After an
  /// error it goes on at the line after the fault.
  Result<bool> next(std::string_view& rest, bool is_last);

  /// They last while the text does, and until the next call.
  std::span<const std::string_view> cells() const { return cells_; }
  /// Whether that cell is written `""`, which PostgreSQL tells from a cell with nothing in it.
  bool is_quoted_empty(size_t index) const;
  /// The row as it was written, without its ending. A faulty one is cut after its fault's line.
  std::string_view text() const { return text_; }
  /// The first and the last line of the row, or of the faulty or unfinished one.
  int64_t line() const { return line_; }
  int64_t last_line() const { return next_line_ - 1; }

private:
  Result<bool> read_row(std::string_view& rest, bool is_last);
  void split_unquoted(std::string_view line);
  /// Whether the row ends with this line, which includes its ending.
  Result<bool> parse_line(std::string_view line);
  Result<bool> parse_last_line(std::string_view line);
  size_t feed(std::string_view text);

  const CsvDialect dialect_;
  std::unique_ptr<csv_parser, void (*)(csv_parser*)> parser_;
  int64_t line_;
  int64_t next_line_;
  bool follows_carriage_return_ = false;
  /// How much of an unfinished row libcsv has had.
  size_t fed_bytes_ = 0;
  bool has_row_ended_ = false;
  /// What libcsv has made of the row's cells, one after another.
  std::string unquoted_;
  std::vector<size_t> cell_ends_;
  std::vector<size_t> quoted_empty_indexes_;
  std::vector<std::string_view> cells_;
  std::string_view text_;
};

} // namespace beck
