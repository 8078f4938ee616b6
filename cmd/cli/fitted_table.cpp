#include "cmd/cli/fitted_table.h"

#include "base/terminal_text.h"

#include <algorithm>
#include <cctype>
#include <fmt/format.h>
#include <span>
#include <utility>

namespace beck::cmd {
namespace {

constexpr std::string_view column_gap = "  ";
/// Narrower than these, a shortened or a wrapped cell is no longer worth reading.
constexpr size_t min_shortened_width = 20;
constexpr size_t min_wrapped_width = 12;

/// "12", "-1", "0.5", "3.2 MiB", or the dash for a missing one.
bool is_quantity(std::string_view cell) {
  const size_t end = cell.find_first_not_of("-.0123456789");
  const std::string_view unit = cell.substr(std::min(end, cell.size()));
  return end != 0 && (unit.empty() || unit == " B" || (unit.size() == 4 && unit.ends_with("iB")));
}

/// Where two lines of a title are most alike in width: after a dash or a space, or between the
/// words of "LogEndOffset". Its size if there is no such place.
size_t title_break(std::string_view title) {
  size_t best = title.size();
  for (size_t i = 1; i < title.size(); ++i) {
    const bool is_boundary = title[i - 1] == '-' || title[i - 1] == '_' || title[i - 1] == ' ' ||
                             (std::islower(title[i - 1]) != 0 && std::isupper(title[i]) != 0);
    if (is_boundary && std::max(i, title.size() - i) <= std::max(best, title.size() - best)) {
      best = i;
    }
  }
  return best;
}

void end_line(std::string& text) {
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

struct MeasuredColumn : FittedColumn {
  explicit MeasuredColumn(FittedColumn column) : FittedColumn(std::move(column)) {
    for (std::string& cell : cells) {
      cell = harmless(cell);
      widest_cell = std::max(widest_cell, display_width(cell));
    }
    is_numeric = widest_cell > 0 && std::ranges::all_of(cells, is_quantity);
    is_uniform = !cells.empty() && std::ranges::count(cells, cells.front()) == std::ssize(cells);
    width = std::max(widest_cell, title.size());
  }

  /// The least width, with a title of two lines.
  size_t title_width() const {
    const size_t place = title_break(title);
    return std::max(place, title.size() - place);
  }

  size_t widest_cell = 0;
  size_t width = 0;
  bool is_numeric = false;
  bool is_uniform = false;
};

class TableLayout {
public:
  TableLayout(std::vector<FittedColumn> columns, size_t width) : width_(width) {
    for (FittedColumn& column : columns) {
      row_count_ = column.cells.size();
      columns_.emplace_back(std::move(column));
    }
  }

  std::string text() && {
    const bool is_grid = arrange();
    std::string text = fit_fields(heading_, width_) + (is_grid ? grid() : paragraphs());
    if (!left_out_.empty()) {
      text += fit_fields({{"Not shown", fmt::format("{} (widen the window, or add '| cat')",
                                                    fmt::join(left_out_, ", "))}},
                         width_);
    }
    return text;
  }

private:
  /// False if no grid fits.
  bool arrange() {
    // A number or two of a single row make no table.
    const bool takes_numbers =
        row_count_ == 1 && std::ranges::count_if(columns_, [](const MeasuredColumn& column) {
                             return column.is_numeric && column.cells[0] != "-";
                           }) <= 2;
    if (fits() || move_to_heading(takes_numbers) || break_titles()) {
      return true;
    }
    const std::vector<MeasuredColumn> all = columns_;
    const Fields heading = heading_;
    do {
      if (narrow(true, min_shortened_width)) {
        return true;
      }
    } while (leave_out_minor());
    if (narrow(false, 2 * min_wrapped_width) || move_to_heading(true) ||
        narrow(false, min_wrapped_width)) {
      return true;
    }
    columns_ = all;
    heading_ = heading;
    left_out_.clear();
    return false;
  }

  size_t excess() const {
    size_t total = 0;
    for (const MeasuredColumn& column : columns_) {
      total += column.width + column_gap.size();
    }
    return total - std::min(total, width_ + column_gap.size());
  }

  bool fits() const { return excess() == 0; }

  // Each of the steps tells whether the table now fits.

  bool move_to_heading(bool takes_numbers) {
    const auto moves = [&](const MeasuredColumn& column) {
      return column.is_uniform && (takes_numbers || !column.is_numeric || column.cells[0] == "-");
    };
    // Rows that are all alike still have to show how many they are.
    if (row_count_ > 1 && std::ranges::all_of(columns_, moves)) {
      return false;
    }
    for (const MeasuredColumn& column : columns_) {
      if (moves(column) && column.widest_cell > 0) {
        heading_.emplace_back(column.title, column.cells.front());
      }
    }
    std::erase_if(columns_, moves);
    return fits();
  }

  bool break_titles() {
    for (MeasuredColumn& column : columns_) {
      column.width = std::max(column.widest_cell, column.title_width());
    }
    return fits();
  }

  /// Takes from the widest columns of text, the minor ones or the others, and changes nothing
  /// unless that is enough.
  bool narrow(bool minor, size_t least) {
    const auto spare = [&](const MeasuredColumn& column) -> size_t {
      const size_t floor = std::max(least, column.title_width());
      return column.is_minor == minor && !column.is_numeric && column.width > floor
                 ? column.width - floor
                 : 0;
    };
    size_t total = 0;
    for (const MeasuredColumn& column : columns_) {
      total += spare(column);
    }
    if (total < excess()) {
      return false;
    }
    for (size_t left = excess(); left > 0; --left) {
      --std::ranges::max_element(columns_, {}, spare)->width;
    }
    return true;
  }

  /// The widest one. False if there is none.
  bool leave_out_minor() {
    const auto widest = std::ranges::max_element(
        columns_, {}, [](const MeasuredColumn& each) { return each.is_minor ? each.width : 0; });
    if (widest == columns_.end() || !widest->is_minor) {
      return false;
    }
    left_out_.push_back(widest->title);
    columns_.erase(widest);
    return true;
  }

  /// `cells` has the lines of each column.
  void add_lines(std::span<const std::vector<std::string>> cells, std::string& text) const {
    size_t height = 0;
    for (const auto& lines : cells) {
      height = std::max(height, lines.size());
    }
    for (size_t line = 0; line < height; ++line) {
      for (size_t i = 0; i < cells.size(); ++i) {
        const std::string part = line < cells[i].size() ? cells[i][line] : "";
        const std::string padding(columns_[i].width - display_width(part), ' ');
        text.append(columns_[i].is_numeric ? padding + part : part + padding).append(column_gap);
      }
      end_line(text);
    }
  }

  std::string grid() const {
    std::string text;
    std::vector<std::vector<std::string>> cells;
    for (const MeasuredColumn& column : columns_) {
      const std::string& title = column.title;
      const size_t place = title_break(title);
      cells.push_back(title.size() <= column.width
                          ? std::vector{title}
                          : std::vector{title.substr(0, place), title.substr(place)});
    }
    add_lines(cells, text);
    for (size_t row = 0; row < row_count_; ++row) {
      cells.clear();
      for (const MeasuredColumn& column : columns_) {
        if (column.is_minor) {
          cells.push_back({shortened(column.cells[row], column.width)});
        } else {
          cells.push_back(wrapped(column.cells[row], column.width));
        }
      }
      add_lines(cells, text);
    }
    return text;
  }

  std::string paragraphs() const {
    if (row_count_ == 0) {
      std::vector<std::string> titles;
      std::ranges::transform(columns_, std::back_inserter(titles), &MeasuredColumn::title);
      return fit_fields({{"No rows", fmt::to_string(fmt::join(titles, ", "))}}, width_);
    }
    std::string text;
    for (size_t row = 0; row < row_count_; ++row) {
      Fields fields;
      for (const MeasuredColumn& column : columns_) {
        fields.emplace_back(column.title, column.cells[row]);
      }
      text += (row > 0 || !heading_.empty() ? "\n" : "") + fit_fields(fields, width_);
    }
    return text;
  }

  const size_t width_;
  size_t row_count_ = 0;
  std::vector<MeasuredColumn> columns_;
  Fields heading_;
  std::vector<std::string> left_out_;
};

} // namespace

std::string fit_table(std::vector<FittedColumn> columns, size_t width) {
  return TableLayout(std::move(columns), width).text();
}

std::string fit_fields(const Fields& fields, size_t width) {
  constexpr std::string_view field_gap = "   ";
  std::string text;
  size_t used = 0;
  for (const auto& [name, value] : fields) {
    const std::string field = fmt::format("{}: {}", name, harmless(value));
    const size_t needed = display_width(field);
    if (used > 0 && used + field_gap.size() + needed <= width) {
      text.append(field_gap).append(field);
      used += field_gap.size() + needed;
      continue;
    }
    for (const std::string& line : wrapped(field, width)) {
      if (!text.empty()) {
        end_line(text);
      }
      text += line;
    }
    used = needed;
  }
  if (!text.empty()) {
    end_line(text);
  }
  return text;
}

} // namespace beck::cmd
