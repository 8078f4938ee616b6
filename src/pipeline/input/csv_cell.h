#pragma once

#include "schema/schema.h"

namespace beck::pipeline {

/// What the '.' is in a column's numbers such as 1.500, where it could also mark thousands.
enum class PointMeaning {
  decimal,
  /// Decimal, unless the number ends in 0, which a program that prints a double leaves out.
  probably_decimal,
  ambiguous,
};

/// Judges by the file's separator and the first cells of a column.
PointMeaning meaning_of_points(char separator, std::span<const std::string_view> cells);

/// Turns the text of a CSV cell into the JSON that a schema takes for it.
class CellConverter {
public:
  /// `decimal_mark` is '.' or ','. Without one it is '.', as far as `points` allows.
  CellConverter(std::optional<char> decimal_mark, PointMeaning points)
      : given_mark_(decimal_mark), points_(decimal_mark ? PointMeaning::decimal : points) {}

  /// Appends nothing for an empty cell that can be neither null nor text. A cell that does not fit
  /// becomes a string, so that the schema's own error names it.
  Status append(std::string_view cell, const schema::ValueKinds& kinds, std::string& out);

private:
  Result<bool> append_number(std::string_view text, const schema::ValueKinds& kinds,
                             std::string& out) const;

  const std::optional<char> given_mark_;
  const PointMeaning points_;
  JsonDocument document_;
};

} // namespace beck::pipeline
