#include "storage/checkpoint_file.h"

#include "base/text.h"
#include "base/text_encoding.h"

namespace beck::storage {

Result<std::vector<std::vector<std::string_view>>> parse_checkpoint(std::string_view text,
                                                                    size_t field_count) {
  std::vector<std::vector<std::string_view>> rows;
  const std::vector<std::string_view> lines = split_lines(text);
  if (lines.empty()) {
    return rows;
  }
  if (lines.size() < 2 || lines[0] != "0" || parse_number<size_t>(lines[1]) != lines.size() - 2) {
    return failure("its version or its count of rows is wrong");
  }
  for (size_t i = 2; i < lines.size(); ++i) {
    if (rows.emplace_back(split(lines[i], ' ')).size() != field_count) {
      return failure("line {} does not have {} fields", i + 1, field_count);
    }
  }
  return rows;
}

std::string format_checkpoint(const std::vector<std::string>& rows) {
  std::string text = fmt::format("0\n{}\n", rows.size());
  for (const std::string& row : rows) {
    text += row;
    text += '\n';
  }
  return text;
}

Result<OffsetCheckpoint> parse_offset_checkpoint(std::string_view text) {
  BECK_ASSIGN(const auto rows, parse_checkpoint(text, 3));
  OffsetCheckpoint offsets;
  for (const auto& row : rows) {
    const auto partition = parse_number<int32_t>(row[1]);
    const auto offset = parse_number<int64_t>(row[2]);
    if (!partition || !offset) {
      return failure("a row for {} does not hold numbers", row[0]);
    }
    offsets[{std::string(row[0]), *partition}] = Offset(*offset);
  }
  return offsets;
}

std::string format_offset_checkpoint(const OffsetCheckpoint& offsets) {
  std::vector<std::string> rows;
  rows.reserve(offsets.size());
  for (const auto& [name, offset] : offsets) {
    rows.push_back(fmt::format("{} {} {}", name.topic, name.partition, offset));
  }
  return format_checkpoint(rows);
}

} // namespace beck::storage
