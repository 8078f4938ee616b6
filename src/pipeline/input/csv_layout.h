#pragma once

#include "base/csv_reader.h"
#include "pipeline/input/csv_cell.h"

namespace beck::pipeline {

/// What a person has said about a table, so that it need not be worked out.
struct CsvHints {
  std::optional<char> separator;
  /// From 1.
  std::optional<int64_t> header_line;
  /// As in CsvDialect.
  std::optional<bool> has_quotes;
};

/// Where a table starts in its file, and how it is written.
struct CsvLayout {
  CsvDialect dialect;
  int64_t header_line = 1;
  /// The header's cells, trimmed. A column with no name has an empty one. There are none if the
  /// file has no rows.
  std::vector<std::string> names;
  /// Whether rows above the header have been taken for a title.
  bool has_title = false;
  /// The line of a row such as `--,----` right under the header, which is no record.
  std::optional<int64_t> rule_line;
  /// Whether the first column has data but no name in the file, as pandas and R write their index.
  /// `names` then has a name for it.
  bool has_index = false;
  /// Whether neither a person nor the header has said if quotation marks enclose cells.
  bool doubts_quotes = false;
  /// One for each of `names`.
  std::vector<PointMeaning> point_meanings;
};

/// Works the layout out from the first lines of a stream, the same wherever that is cut. Nothing
/// means that it needs more of the stream. An error names what is ambiguous, and sets
/// `faulty_line`.
Result<std::optional<CsvLayout>> find_csv_layout(std::string_view start, bool is_last,
                                                 CsvHints hints, int64_t& faulty_line);

/// Fails if the quotes of a row that spans lines may be stray ones that join several rows.
Status check_is_one_row(std::string_view text, const CsvLayout& layout);

/// Adds the remedy for a file in which quotation marks are ordinary characters.
Error with_quotes_remedy(const Error& error);

/// Fails, with a remedy, unless the text is UTF-8. CSV does not say which other encoding it is in.
Status check_csv_encoding(std::string_view text);

} // namespace beck::pipeline
