#pragma once

#include <string>
#include <vector>

// The layout of every table for a person's window. The text may be anything: see harmless(). Each
// function returns whole lines of at most `width` columns, which is min_window_width or more.

namespace beck::cmd {

constexpr size_t min_window_width = 20;

struct FittedColumn {
  std::string title;
  /// One for each row.
  std::vector<std::string> cells;
  /// Whether it may be shortened, or else left out, to make room.
  bool is_minor = false;
};

/// It takes these steps in turn, until the table fits:
///
/// 1. Each column is as wide as its contents, and numbers are aligned on the right.
/// 2. Text that is the same in every row moves to a heading.
/// 3. Long titles take two lines.
/// 4. Minor columns are shortened with an ellipsis, or else left out and named underneath.
/// 5. Long text wraps within its column, if need be after numbers have moved to the heading too.
/// 6. Each row becomes a paragraph of fields.
std::string fit_table(std::vector<FittedColumn> columns, size_t width);

using Fields = std::vector<std::pair<std::string, std::string>>;

/// "NAME: VALUE", as many on a line as fit.
std::string fit_fields(const Fields& fields, size_t width);

} // namespace beck::cmd
