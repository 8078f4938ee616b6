#include "base/csv_reader.h"

#include "base/text.h"
#include "base/text_encoding.h"

#include <algorithm>
#include <csv.h>

namespace beck {
namespace {

/// With the second, a blank line ends a row too. With the third, an empty cell without quotes
/// comes as a null pointer.
constexpr unsigned char csv_options = CSV_STRICT | CSV_REPALL_NL | CSV_EMPTY_IS_NULL;
/// libcsv grows a cell's buffer by this much at a time.
constexpr size_t csv_growth_bytes = 64 * kibibyte;

void delete_csv_parser(csv_parser* parser) {
  csv_free(parser);
  delete parser;
}

bool is_blank_cell(std::string_view cell) {
  return cell.empty() || (cell[0] <= ' ' && cell.find_first_not_of(" \t") == cell.npos);
}

} // namespace

std::optional<char> csv_separator_named_by(std::string_view line) {
  constexpr std::string_view prefix = "sep=";
  line.remove_prefix(line.starts_with('"') ? 1 : 0);
  if (line.size() <= prefix.size() || to_lower(line.substr(0, prefix.size())) != prefix) {
    return std::nullopt;
  }
  const char separator = line[prefix.size()];
  const char padding[] = {separator, '"', ' ', 0};
  return line.find_first_not_of(padding, prefix.size()) == line.npos && separator != '"'
             ? std::optional(separator)
             : std::nullopt;
}

CsvReader::CsvReader(CsvDialect dialect, int64_t first_line)
    : dialect_(dialect), parser_(new csv_parser, delete_csv_parser), line_(first_line),
      next_line_(first_line) {
  csv_init(parser_.get(), csv_options);
  csv_set_delim(parser_.get(), dialect.separator);
  csv_set_blk_size(parser_.get(), csv_growth_bytes);
  if (!dialect.trims) {
    csv_set_space_func(parser_.get(), [](unsigned char) { return 0; });
  }
}

Result<bool> CsvReader::next(std::string_view& rest, bool is_last) {
  for (;;) {
    BECK_ASSIGN(const bool has_row, read_row(rest, is_last));
    if (!has_row || !std::ranges::all_of(cells_, is_blank_cell)) {
      return has_row;
    }
  }
}

bool CsvReader::is_quoted_empty(size_t index) const {
  return std::ranges::binary_search(quoted_empty_indexes_, index);
}

Result<bool> CsvReader::read_row(std::string_view& rest, bool is_last) {
  if (fed_bytes_ == 0) {
    if (!rest.empty() && std::exchange(follows_carriage_return_, false) && rest[0] == '\n') {
      rest.remove_prefix(1);
    }
    line_ = next_line_;
    cells_.clear();
    cell_ends_.clear();
    quoted_empty_indexes_.clear();
    unquoted_.clear();
  }
  while (!rest.empty()) {
    const size_t end = std::min(find_line_end(rest, fed_bytes_), rest.size());
    const bool has_ending = end < rest.size();
    if (!has_ending && !is_last) {
      return false;
    }
    const std::string_view line = rest.substr(fed_bytes_, end + 1 - fed_bytes_);
    next_line_ += line.empty() || (follows_carriage_return_ && line == "\n") ? 0 : 1;
    follows_carriage_return_ = line.ends_with('\r');
    text_ = rest.substr(0, end);
    Result<bool> has_ended = true;
    if (fed_bytes_ == 0 && !dialect_.trims && line.find('"') == line.npos) [[likely]] {
      split_unquoted(text_);
    } else if (!dialect_.has_quotes) {
      split_unquoted(text_);
      for (std::string_view& cell : cells_) {
        cell = dialect_.trims ? trim(cell) : cell;
      }
    } else {
      has_ended = has_ending ? parse_line(line) : parse_last_line(line);
    }
    fed_bytes_ += line.size();
    if (!has_ended) {
      csv_fini(parser_.get(), nullptr, nullptr, nullptr);
    }
    if (!has_ended || *has_ended) {
      rest.remove_prefix(std::exchange(fed_bytes_, 0));
      return has_ended;
    }
  }
  return false;
}

/// Most rows have no quotes, and libcsv, which copies a byte at a time, is several times slower.
void CsvReader::split_unquoted(std::string_view line) {
  for (size_t end = 0; (end = line.find(dialect_.separator)) != line.npos;) {
    cells_.emplace_back(line.data(), end);
    line.remove_prefix(end + 1);
  }
  cells_.emplace_back(line.data(), line.size());
}

Result<bool> CsvReader::parse_line(std::string_view line) {
  for (line.remove_prefix(feed(line)); !line.empty(); line.remove_prefix(feed(line))) {
    BECK_INVARIANT(csv_error(parser_.get()) == CSV_EPARSE);
    if (parser_->quoted != 0) {
      return failure(R"(text follows the quotation mark that closes cell {}; inside quotes, a )"
                     R"(quotation mark is written "")",
                     cell_ends_.size() + 1);
    }
    // As in `5" nail`, which only the strict mode refuses.
    csv_set_opts(parser_.get(), 0);
    line.remove_prefix(feed(line.substr(0, 1)));
    csv_set_opts(parser_.get(), csv_options);
  }
  if (!std::exchange(has_row_ended_, false)) {
    return false;
  }
  size_t start = 0;
  for (const size_t end : cell_ends_) {
    cells_.emplace_back(unquoted_.data() + start, end - start);
    start = end;
  }
  return true;
}

Result<bool> CsvReader::parse_last_line(std::string_view line) {
  BECK_TRY(parse_line(line));
  BECK_ASSIGN(const bool has_ended, parse_line("\n"));
  return has_ended ? Result<bool>(true) : failure("a quotation mark is not closed");
}

/// The number of bytes before the first fault.
size_t CsvReader::feed(std::string_view text) {
  const auto on_cell = [](void* bytes, size_t size, void* self) {
    auto& reader = *static_cast<CsvReader*>(self);
    if (size > 0) {
      reader.unquoted_.append(static_cast<const char*>(bytes), size);
    } else if (bytes != nullptr) {
      reader.quoted_empty_indexes_.push_back(reader.cell_ends_.size());
    }
    reader.cell_ends_.push_back(reader.unquoted_.size());
  };
  const auto on_row = [](int, void* self) { static_cast<CsvReader*>(self)->has_row_ended_ = true; };
  return csv_parse(parser_.get(), text.data(), text.size(), on_cell, on_row, this);
}

} // namespace beck
