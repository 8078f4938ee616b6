#include "client/admin/offsets_csv.h"

#include "base/csv_reader.h"
#include "base/text.h"
#include "base/text_encoding.h"

#include <algorithm>

namespace beck::client {
namespace {

/// Kafka's writer quotes more than it must: whatever is long, or has a character below the dash.
std::string field(std::string_view text) {
  constexpr size_t longest_unquoted = 24;
  const auto is_low = [](unsigned char character) { return character < '-'; };
  if (utf16_size(text) <= longest_unquoted && std::ranges::none_of(text, is_low)) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char character : text) {
    quoted.append(character == '"' ? 2 : 1, character);
  }
  return quoted + '"';
}

/// Spreadsheets in many countries save semicolons, and pasting gives tabs. The last field is a
/// number or a heading, so the last of these in the first row is the file's separator.
char separator_of(std::string_view text) {
  CsvReader reader({.trims = true});
  // With another separator the quotes may seem wrong, and the row's text is still known.
  std::ignore = reader.next(text, true);
  const std::string_view row = trim(reader.text());
  const size_t last = row.find_last_of(",;\t");
  return last == std::string_view::npos ? ',' : row[last];
}

Status add_row(const CsvReader& row, const std::optional<std::string>& only_group,
               OffsetsByGroup& offsets) {
  std::vector<std::string> fields(row.cells().begin(), row.cells().end());
  while (!fields.empty() && trim(fields.back()).empty()) {
    fields.pop_back();
  }
  const bool is_heading = offsets.empty() && fields.size() >= 3 &&
                          to_lower(trim(fields[fields.size() - 2])) == "partition";
  if (fields.empty() || is_heading) {
    return {};
  }
  if (fields.size() == 3 && only_group) {
    fields.insert(fields.begin(), *only_group);
  }
  if (fields.size() != 4) {
    return failure("'{}' is not {}TOPIC,PARTITION,OFFSET", row.text(), only_group ? "" : "GROUP,");
  }
  const auto partition = parse_number<int32_t>(trim(fields[2]));
  const auto offset = parse_number<int64_t>(trim(fields[3]));
  if (partition < 0 || offset < 0) {
    return failure("'{}' and '{}' are not a partition and an offset, as whole numbers from 0",
                   fields[2], fields[3]);
  }
  offsets[fields[0]][{std::string(trim(fields[1])), *partition}] = Offset(*offset);
  return {};
}

} // namespace

std::string format_offsets_csv(const OffsetsByGroup& offsets, bool names_groups) {
  std::string text;
  for (const auto& [group, partitions] : offsets) {
    for (const auto& [name, offset] : partitions) {
      text += names_groups ? field(group) + ',' : "";
      text += fmt::format("{},{},{}\n", field(name.topic), name.partition, offset);
    }
  }
  return text;
}

Result<OffsetsByGroup> parse_offsets_csv(ByteView contents,
                                         const std::optional<std::string>& only_group) {
  BECK_ASSIGN(const std::string text, decode_text(contents));
  std::string_view rest = text;
  const std::optional<char> named = csv_separator_named_by(take_line(rest));
  rest = named ? rest : text;
  CsvReader reader({.separator = named.value_or(separator_of(text)), .trims = true}, named ? 2 : 1);
  OffsetsByGroup offsets;
  for (;;) {
    const Result<bool> has_row = reader.next(rest, true);
    if (has_row && !*has_row) {
      return offsets;
    }
    if (const Status added = has_row ? add_row(reader, only_group, offsets) : has_row.error();
        !added) {
      return added.error().within(fmt::format("line {}", reader.line()));
    }
  }
}

} // namespace beck::client
