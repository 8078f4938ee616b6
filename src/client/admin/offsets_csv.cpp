#include "client/admin/offsets_csv.h"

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

Result<std::vector<std::string>> split_fields(std::string_view line, char separator) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (is_quoted && line.substr(i).starts_with("\"\"")) {
      fields.back() += line[++i];
    } else if (line[i] == '"') {
      is_quoted = !is_quoted;
    } else if (line[i] == separator && !is_quoted) {
      fields.emplace_back();
    } else {
      fields.back() += line[i];
    }
  }
  if (is_quoted) {
    return failure("a quotation mark is not closed");
  }
  return fields;
}

/// Spreadsheets in many countries save semicolons, and pasting gives tabs. The last field is a
/// number or a heading, so the last of these on a line is its separator.
char separator_of(std::string_view line) {
  const size_t last = line.find_last_of(",;\t");
  return last == std::string_view::npos ? ',' : line[last];
}

Status add_line(std::string_view line, char separator, const std::optional<std::string>& only_group,
                OffsetsByGroup& offsets) {
  BECK_ASSIGN(std::vector<std::string> fields, split_fields(line, separator));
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
    return failure("'{}' is not {}TOPIC,PARTITION,OFFSET", line, only_group ? "" : "GROUP,");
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
  OffsetsByGroup offsets;
  size_t number = 0;
  std::optional<char> separator;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (trim(line).empty()) {
      continue;
    }
    separator = separator.value_or(separator_of(trim(line)));
    const Status added = add_line(line, *separator, only_group, offsets);
    if (!added) {
      return added.error().within(fmt::format("line {}", number));
    }
  }
  return offsets;
}

} // namespace beck::client
