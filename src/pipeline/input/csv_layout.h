#pragma once

#include "base/csv_reader.h"

namespace beck::pipeline {

/// What a person has said about a table, so that it need not be worked out.
struct CsvHints {
  std::optional<char> separator;
  /// From 1.
  std::optional<int64_t> header_line;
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
};

/// Works the layout out from the first lines of a stream, the same wherever that is cut. Nothing
/// means that it needs more of the stream. An error names what is ambiguous, and sets
/// `faulty_line`.
Result<std::optional<CsvLayout>> find_csv_layout(std::string_view start, bool is_last,
                                                 CsvHints hints, int64_t& faulty_line);

/// Fails, with a remedy, unless the text is UTF-8. CSV does not say which other encoding it is in.
Status check_csv_encoding(std::string_view text);

} // namespace beck::pipeline
