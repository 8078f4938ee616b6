#include "pipeline/input/csv_layout.h"

#include "base/json_writer.h"
#include "base/text.h"
#include "base/text_encoding.h"

#include <algorithm>
#include <set>

namespace beck::pipeline {
namespace {

constexpr std::string_view usual_separators = ",;\t|";
constexpr size_t sample_lines = 25;
/// The lines of a title often have two cells, as in "Exported:,Monday".
constexpr size_t max_title_cells = 2;

/// Lines of the stream, from the first that may be the header.
struct CsvSample {
  std::string_view text;
  int64_t first_line = 1;
  bool is_whole = false;
  bool has_quotes = true;
};

struct SampleRow {
  int64_t line = 0;
  std::string_view text;
  std::vector<std::string> cells;
  /// The number of cells that are not empty, and of all up to the last of those.
  size_t filled = 0;
  size_t width = 0;
  bool follows_empty_row = false;
};

/// A sample as it reads with one separator.
struct TableReading {
  char separator = ',';
  std::vector<SampleRow> rows;
  /// The first row that cannot be read.
  Status fault;
  int64_t faulty_line = 0;
  /// The most cells that two rows fill, or 1.
  size_t width = 1;
  size_t header = 0;
  /// The line of a rule under the header. It is not among the rows.
  std::optional<int64_t> rule_line;
  /// The rows from the header on that fit it, less those that do not.
  int64_t score = 0;

  std::pair<int64_t, size_t> rank() const { return {score, width}; }
};

/// Nothing if the stream has more to come before that many lines are whole.
std::optional<CsvSample> sample_of(std::string_view start, bool is_last, int64_t first_line,
                                   size_t count) {
  std::string_view rest = start;
  for (int64_t line = 1; count > 0 && (!rest.empty() || !is_last); ++line) {
    if (!is_last && find_line_end(rest, 0) == rest.npos) {
      return std::nullopt;
    }
    const bool is_blank = take_line(rest).find_first_not_of(" \",;\t|") == rest.npos;
    start = line < first_line ? rest : start;
    count -= line < first_line || is_blank ? 0 : 1;
  }
  return CsvSample{start.substr(0, start.size() - rest.size()), first_line, count > 0};
}

/// Returns whether the sample ends inside a row.
bool read_sample(const CsvSample& sample, TableReading& reading) {
  CsvReader reader({.separator = reading.separator, .trims = true, .has_quotes = sample.has_quotes},
                   sample.first_line);
  std::string_view rest = sample.text;
  for (int64_t last_line = 0;; last_line = reader.last_line()) {
    const Result<bool> has_row = reader.next(rest, sample.is_whole);
    if (!has_row) {
      reading.faulty_line = reading.fault ? reader.line() : reading.faulty_line;
      reading.fault = reading.fault ? has_row.error() : reading.fault;
      --reading.score;
      continue;
    }
    if (!*has_row) {
      return !rest.empty();
    }
    SampleRow& row =
        reading.rows.emplace_back(SampleRow{.line = reader.line(),
                                            .text = reader.text(),
                                            .follows_empty_row = reader.line() > last_line + 1});
    for (const std::string_view cell : reader.cells()) {
      if (!row.cells.emplace_back(trim(cell)).empty()) {
        ++row.filled;
        row.width = row.cells.size();
      }
    }
  }
}

/// A table has one column unless most rows, from the first that has several cells, have several.
size_t table_width(std::span<const SampleRow> rows, bool ends_inside_row) {
  const auto is_wide = [](const SampleRow& row) { return row.cells.size() > 1; };
  const auto first_wide = std::ranges::find_if(rows, is_wide);
  const auto wide_count = std::count_if(first_wide, rows.end(), is_wide);
  std::vector<size_t> widths;
  for (const SampleRow& row : rows) {
    widths.push_back(row.width);
  }
  std::ranges::sort(widths, std::greater());
  if (first_wide == rows.begin()) {
    return std::max(rows[0].width, widths[std::min<size_t>(1, widths.size() - 1)]);
  }
  if (wide_count + (ends_inside_row ? 1 : 0) < 2 || 2 * wide_count < rows.end() - first_wide) {
    return 1;
  }
  return std::max(first_wide->width, widths[1]);
}

/// A title's rows have one cell, or have two and an empty row between them and a wider table.
size_t index_of_header(std::span<const SampleRow> rows, size_t width) {
  size_t header = 0;
  for (size_t i = 0; i < rows.size() && width > 1; ++i) {
    header = rows[i].follows_empty_row ? i : header;
    if (rows[i].width >= width || rows[i].filled > max_title_cells) {
      return header;
    }
    const bool has_one_cell = rows[i].filled == 1 && (rows[i].width == 1 || width > 2);
    header += header == i && has_one_cell ? 1 : 0;
  }
  return 0;
}

/// As sqlcmd, psql and Markdown underline a header. A row of single dashes is missing values.
bool is_rule(std::string_view text, char separator) {
  return text.find_first_not_of(std::string("-=+:| ") + separator) == text.npos &&
         (text.find("--") != text.npos || text.find("==") != text.npos ||
          (text.starts_with('|') && text.find('-') != text.npos));
}

TableReading read_table(const CsvSample& sample, char separator, bool may_have_title) {
  TableReading reading{.separator = separator};
  const bool ends_inside_row = read_sample(sample, reading);
  if (reading.rows.empty()) {
    if (ends_inside_row && reading.fault) {
      reading.fault = failure("a quotation mark is not closed");
      reading.faulty_line = sample.first_line;
    }
    reading.score = INT64_MIN;
    return reading;
  }
  reading.width =
      may_have_title ? table_width(reading.rows, ends_inside_row) : reading.rows[0].width;
  reading.header = may_have_title ? index_of_header(reading.rows, reading.width) : 0;
  if (const auto below = reading.rows.begin() + static_cast<ptrdiff_t>(reading.header) + 1;
      below != reading.rows.end() && is_rule(below->text, separator)) {
    reading.rule_line = below->line;
    reading.rows.erase(below);
  }
  const SampleRow& header = reading.rows[reading.header];
  for (const SampleRow& row : std::span(reading.rows).subspan(reading.header)) {
    reading.score += row.cells.size() >= header.width && row.width <= header.width ? 1 : -1;
  }
  return reading;
}

/// The best first. Any separator that divides the table goes before one that does not.
std::vector<TableReading> readings_of(const CsvSample& sample, const CsvHints& hints) {
  std::vector<TableReading> readings;
  for (const char separator :
       hints.separator ? std::string_view(&*hints.separator, 1) : usual_separators) {
    readings.push_back(read_table(sample, separator, !hints.header_line));
  }
  std::ranges::stable_sort(readings, std::greater(), [](const TableReading& reading) {
    return std::pair(reading.width > 1, reading.rank());
  });
  return readings;
}

/// Numbers, dates and times.
bool looks_like_data(std::string_view cell) {
  return cell.find_first_of("0123456789") != cell.npos &&
         cell.find_first_not_of("0123456789+-.,:/ TZ") == cell.npos && cell[0] != 'T' &&
         cell[0] != 'Z';
}

bool has_data(const SampleRow& row) {
  return std::ranges::any_of(row.cells, looks_like_data);
}

bool is_missing_value(std::string_view cell) {
  constexpr std::string_view spellings[] = {"",   "-",   "?",    "\\n", "n/a",
                                            "na", "nan", "none", "null"};
  return std::ranges::count(spellings, to_lower(cell)) > 0;
}

/// Whether a row has no data, and a word that often names a column and is seldom a value.
bool has_usual_name(const SampleRow& row) {
  constexpr std::string_view usual[] = {"id", "key", "name", "email", "date", "timestamp"};
  return !has_data(row) && std::ranges::any_of(row.cells, [&](const std::string& cell) {
    const std::string name = to_lower(cell);
    return std::ranges::count(usual, name) > 0 || name.ends_with("_id") || name.ends_with(" id") ||
           name.ends_with("_name");
  });
}

/// The cells of one column, without the missing values.
std::vector<std::string_view> column_of(std::span<const SampleRow> rows, size_t index) {
  std::vector<std::string_view> cells;
  for (const SampleRow& row : rows) {
    if (index < row.cells.size() && !is_missing_value(row.cells[index])) {
      cells.emplace_back(row.cells[index]);
    }
  }
  return cells;
}

/// Whether the first row has no data, and has a word above a column of nothing but data.
bool has_word_above_data(std::span<const SampleRow> rows) {
  for (size_t index = 0; index < rows[0].width && !has_data(rows[0]); ++index) {
    const auto column = column_of(rows.subspan(1), index);
    if (!is_missing_value(rows[0].cells[index]) && !column.empty() &&
        std::ranges::all_of(column, looks_like_data)) {
      return true;
    }
  }
  return false;
}

/// Whether the rows above the header cannot well be the start of a narrower table.
bool is_title_evident(const TableReading& reading) {
  const auto title = std::span(reading.rows).first(reading.header);
  const auto table = std::span(reading.rows).subspan(reading.header);
  if (has_usual_name(table[0])) {
    return true;
  }
  const bool may_be_prose =
      reading.separator == ',' && table[0].text.find(", ") != std::string_view::npos;
  if (may_be_prose || has_usual_name(title[0])) {
    return false;
  }
  const bool is_padded = title[0].cells.size() >= table[0].width;
  const bool is_set_apart = title.size() == 1 && title[0].filled == 1 && table[0].follows_empty_row;
  return is_padded || is_set_apart || has_word_above_data(table);
}

/// A later row that could be the header, with the first row as a title or a comment; or null.
const SampleRow* find_other_header(std::span<const SampleRow> table) {
  const SampleRow& first = table[0];
  const bool is_named = has_usual_name(first);
  const bool may_be_comment = first.text.starts_with('#') && first.cells[0] != "#";
  for (size_t i = 1; i < table.size(); ++i) {
    const SampleRow& row = table[i];
    const bool follows_comments =
        may_be_comment && table[i - 1].text.starts_with('#') && !row.text.starts_with('#');
    if (has_data(row) || row.filled < first.filled || row.cells == first.cells) {
      continue;
    }
    const bool is_set_apart =
        row.follows_empty_row && i + 1 < table.size() && !table[i + 1].follows_empty_row;
    const bool has_names = has_usual_name(row) || has_word_above_data(table.subspan(i));
    if ((follows_comments && (has_names || !is_named)) || (is_set_apart && has_names) ||
        (i == 1 && is_set_apart && (!is_named || first.width <= max_title_cells)) ||
        (i == 1 && has_names && !is_named)) {
      return &row;
    }
  }
  return nullptr;
}

/// Whether the first two lines leave no doubt, so that a slow stream need not wait for more.
bool is_evident(std::span<const TableReading> readings) {
  const TableReading& best = readings[0];
  if (best.score != 2 || best.rows[0].filled <= max_title_cells || best.rows[1].follows_empty_row ||
      (readings.size() > 1 && readings[1].width > 1)) {
    return false;
  }
  const auto needs_more_numbers = [&](std::string_view cell) {
    return best.separator != ';' &&
           meaning_of_points(best.separator, {&cell, 1}) == PointMeaning::ambiguous;
  };
  return !best.rows[0].text.starts_with('#') &&
         (has_data(best.rows[1]) || has_usual_name(best.rows[0])) &&
         std::ranges::none_of(best.rows[1].cells, needs_more_numbers);
}

Status check_is_header(const TableReading& reading) {
  const SampleRow& header = reading.rows[reading.header];
  const auto later = std::span(reading.rows).subspan(reading.header + 1);
  constexpr std::string_view remedy = "name the header's line with --csv-header";
  if (const auto data = std::ranges::find_if(header.cells, looks_like_data);
      data != header.cells.end()) {
    return failure("{} looks like data, but a header must name the columns; add one, or {}",
                   json_string(*data), remedy);
  }
  const auto is_wider = [&](const SampleRow& row) { return row.width > header.cells.size(); };
  if (header.width < reading.width &&
      2 * std::ranges::count_if(later, is_wider) > std::ssize(later)) {
    return failure("it has fewer cells than line {}, so it could be a title or the header; {}",
                   std::ranges::find_if(later, is_wider)->line, remedy);
  }
  if (const SampleRow* other = find_other_header(std::span(reading.rows).subspan(reading.header))) {
    return failure("it could be the header, or a title above a header on line {}; {}", other->line,
                   remedy);
  }
  return {};
}

Status check_column_names(const SampleRow& header) {
  if (header.text.starts_with("PK\3\4") || header.text.starts_with("\x1f\x8b")) {
    return failure("it is a workbook or a compressed file; save or unpack it as CSV");
  }
  if (header.text.starts_with("{\"") || header.text.starts_with("[{") || header.text == "[" ||
      header.text == "{") {
    return failure("it looks like JSON, and not like CSV; leave out --csv");
  }
  BECK_TRY(check_csv_encoding(header.text));
  std::set<std::string_view> names;
  for (const std::string& name : header.cells) {
    if (!name.empty() && !names.insert(name).second) {
      return failure("the header has {} twice; rename one of the columns", json_string(name));
    }
  }
  return {};
}

/// A file that is written as `id, name` has no spaces of its own around its cells.
bool has_padded_cells(const SampleRow& header, char separator, bool has_quotes) {
  CsvReader reader({.separator = separator, .has_quotes = has_quotes});
  std::string_view rest = header.text;
  const Result<bool> has_row = reader.next(rest, true);
  if (!has_row || !*has_row) {
    return true;
  }
  const char padded[] = {separator, ' ', 0};
  return header.text.find(padded) != header.text.npos &&
         !std::ranges::equal(reader.cells(), header.cells);
}

CsvLayout describe_table(const TableReading& reading, const CsvHints& hints) {
  const SampleRow& header = reading.rows[reading.header];
  const auto later = std::span(reading.rows).subspan(reading.header + 1);
  const bool has_quotes = hints.has_quotes.value_or(true);
  CsvLayout layout{.dialect = {.separator = reading.separator,
                               .trims = has_padded_cells(header, reading.separator, has_quotes),
                               .has_quotes = has_quotes},
                   .header_line = header.line,
                   .names = header.cells,
                   .has_title = reading.header > 0,
                   .rule_line = reading.rule_line,
                   .has_index =
                       header.cells[0].empty() && !later.empty() && !later[0].cells[0].empty(),
                   .doubts_quotes = !hints.has_quotes && !header.text.starts_with('"')};
  if (layout.has_index) {
    std::string name = "index";
    while (std::ranges::count(header.cells, name) > 0) {
      name.insert(0, "_");
    }
    layout.names[0] = name;
  }
  for (size_t index = 0; index < layout.names.size(); ++index) {
    layout.point_meanings.push_back(meaning_of_points(reading.separator, column_of(later, index)));
  }
  return layout;
}

Result<CsvLayout> layout_of(std::span<const TableReading> readings, const CsvHints& hints,
                            int64_t& faulty_line) {
  const TableReading& best = readings[0];
  // What cannot be read above the header may have been the header.
  if (!best.fault && (best.rows.empty() || best.faulty_line < best.rows[best.header].line)) {
    faulty_line = best.faulty_line;
    return with_quotes_remedy(best.fault.error());
  }
  if (best.rows.empty()) {
    faulty_line = hints.header_line.value_or(1);
    return faulty_line > 1 ? failure("the input ends before the header")
                           : Result<CsvLayout>(CsvLayout());
  }
  const SampleRow& header = best.rows[best.header];
  faulty_line = header.line;
  BECK_TRY(check_column_names(header));
  if (readings.size() > 1 && best.width > 1 && readings[1].rank() == best.rank()) {
    return failure("the separator could be {} or {}; give it with --csv-separator",
                   json_string({&best.separator, 1}), json_string({&readings[1].separator, 1}));
  }
  if (best.header > 0 && !is_title_evident(best)) {
    faulty_line = best.rows[0].line;
    return failure(
        "it could be the header, or a title above a header on line {}; name the header's "
        "line with --csv-header",
        header.line);
  }
  BECK_TRY(hints.header_line ? Status() : check_is_header(best));
  CsvLayout layout = describe_table(best, hints);
  for (const SampleRow& row : std::span(best.rows).subspan(best.header)) {
    if (const Status checked = check_is_one_row(row.text, layout); !checked) {
      faulty_line = row.line;
      return checked.error();
    }
  }
  return layout;
}

} // namespace

Status check_is_one_row(std::string_view text, const CsvLayout& layout) {
  const CsvDialect& dialect = layout.dialect;
  if (!layout.doubts_quotes || layout.names.size() < 2) {
    return {};
  }
  int64_t count = 0;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (line.empty()) {
      continue;
    }
    const bool is_prose =
        count > 0 && dialect.separator == ',' && !dialect.trims && line.find(", ") != line.npos;
    if (is_prose || std::ranges::count(line, dialect.separator) + 1 != std::ssize(layout.names)) {
      return {};
    }
    ++count;
  }
  return count < 2
             ? Status()
             : failure("quotation marks join {} lines that each look like a row; give "
                       "--csv-quotes yes if they are one row, or --csv-quotes no if quotation "
                       "marks are ordinary characters",
                       count);
}

Error with_quotes_remedy(const Error& error) {
  return failure("{}; if quotation marks are ordinary characters, give --csv-quotes no",
                 error.message);
}

Status check_csv_encoding(std::string_view text) {
  return is_utf8(text) ? Status()
                       : failure("it is not UTF-8; save the file as CSV UTF-8, or convert it, as "
                                 "with 'iconv -f WINDOWS-1252 -t UTF-8'");
}

Result<std::optional<CsvLayout>> find_csv_layout(std::string_view start, bool is_last,
                                                 CsvHints hints, int64_t& faulty_line) {
  const auto named = csv_separator_named_by(start.substr(0, find_line_end(start, 0)));
  hints.separator = hints.separator ? hints.separator : named;
  const int64_t first_line = hints.header_line.value_or(named ? 2 : 1);
  std::vector<TableReading> readings;
  bool is_whole = false;
  for (const size_t count : {size_t{2}, sample_lines}) {
    auto sample = sample_of(start, is_last, first_line, count);
    if (!sample) {
      return std::nullopt;
    }
    sample->has_quotes = hints.has_quotes.value_or(true);
    readings = readings_of(*sample, hints);
    is_whole = sample->is_whole;
    if (is_evident(readings)) {
      break;
    }
  }
  BECK_ASSIGN(CsvLayout layout, layout_of(readings, hints, faulty_line));
  if (layout.names.empty() && !is_whole) {
    return failure("the first lines have no header; name its line with --csv-header");
  }
  return layout;
}

} // namespace beck::pipeline
