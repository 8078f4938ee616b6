#pragma once

#include "pipeline/input/csv_splitter.h"
#include "pipeline/input/record_parser.h"
#include "schema/schema.h"

namespace beck::pipeline {

struct CsvParsing {
  /// The column that is also the key, by its name or by a path such as `.name`.
  std::optional<std::string> key_column;
  /// Without this, an empty key is an error.
  bool takes_empty_keys = false;
  /// With a key schema, what that takes. The key is then JSON, and otherwise the cell's text.
  std::optional<schema::ValueKinds> key_kinds;
  /// With a value schema, what that takes for a column. Without one, every cell is a string.
  Callback<schema::ValueKinds(std::string_view column)> column_kinds;
  /// As in CellConverter.
  std::optional<char> decimal_mark;
};

/// The index of the column that CsvParsing::key_column names.
Result<size_t> index_of_key_column(const std::vector<std::string>& names,
                                   const std::string& wanted);

/// Makes a JSON object, with the header's names, of the item that `rows` has just given. `rows`
/// outlives it.
std::unique_ptr<RecordParser> make_csv_parser(const CsvSplitter& rows, CsvParsing options);

} // namespace beck::pipeline
