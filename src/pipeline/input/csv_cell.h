#pragma once

#include "schema/schema.h"

namespace beck::pipeline {

/// Turns the text of a CSV cell into the JSON that a schema takes for it.
class CellConverter {
public:
  /// `decimal_mark` is '.' or ','. Without one it is '.', but among semicolons, which go with
  /// decimal commas, a number such as 1.234 is an error.
  CellConverter(std::optional<char> decimal_mark, char separator)
      : decimal_mark_(decimal_mark.value_or('.')),
        doubts_points_(!decimal_mark && separator == ';') {}

  /// Appends nothing for an empty cell that can be neither null nor text. A cell that does not fit
  /// becomes a string, so that the schema's own error names it.
  Status append(std::string_view cell, const schema::ValueKinds& kinds, std::string& out);

private:
  Result<bool> append_number(std::string_view text, const schema::ValueKinds& kinds,
                             std::string& out) const;

  const char decimal_mark_;
  const bool doubts_points_;
  JsonDocument document_;
};

} // namespace beck::pipeline
