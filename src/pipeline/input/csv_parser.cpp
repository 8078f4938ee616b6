#include "pipeline/input/csv_parser.h"

#include "base/json_path.h"
#include "base/json_writer.h"
#include "base/nearest_match.h"
#include "base/text.h"
#include "pipeline/input/csv_cell.h"
#include "schema/field_path.h"
#include "schema/ordinary_string.h"

#include <algorithm>
#include <deque>

namespace beck::pipeline {

Result<size_t> index_of_key_column(const std::vector<std::string>& names,
                                   const std::string& wanted) {
  auto found = std::ranges::find(names, wanted);
  std::string name = wanted;
  if (const auto path = JsonPath::parse(wanted);
      found == names.end() && path && path->steps().size() == 1 && path->steps()[0].index() == 0) {
    name = std::get<std::string>(path->steps()[0]);
    found = std::ranges::find(names, name);
  }
  if (found == names.end()) {
    const std::string hint =
        suggestion(name, std::vector<std::string_view>(names.begin(), names.end()));
    return failure(unreadable_input, "the header has no column {} for the key{}", json_string(name),
                   hint.empty() ? "; its first column is " + json_string(names[0]) : hint);
  }
  return static_cast<size_t>(found - names.begin());
}

namespace {

class CsvParser final : public RecordParser {
public:
  CsvParser(const CsvSplitter& rows, CsvParsing options)
      : rows_(rows), options_(std::move(options)) {}

  Status parse(std::string_view line, client::ProducerRecord& record,
               std::vector<record::Header>& headers) override;

private:
  using Cells = std::span<const std::string_view>;
  struct Column {
    size_t index = 0;
    /// `,"name":`, or `{"name":` for the first.
    schema::PaddedText label;
    schema::ValueKinds kinds;
  };

  Status plan_columns();
  Status check_row(Cells cells) const;
  Result<ByteView> text_object(std::string_view line, Cells cells);
  Result<ByteView> typed_object(std::string_view line, Cells cells);
  Result<ByteView> key_of(std::string_view cell);
  const std::vector<std::string>& names() const { return rows_.layout().names; }

  const CsvSplitter& rows_;
  const CsvParsing options_;
  // From the first row on.
  /// One for each cell of the header.
  std::deque<CellConverter> converters_;
  /// Those that have names.
  std::vector<Column> columns_;
  size_t key_index_ = 0;

  schema::Output object_;
  std::string json_;
  std::string key_;
};

Status CsvParser::parse(std::string_view line, client::ProducerRecord& record,
                        std::vector<record::Header>&) {
  BECK_TRY(columns_.empty() ? plan_columns() : Status());
  const Cells cells = rows_.cells();
  BECK_TRY(check_row(cells));
  BECK_ASSIGN(record.contents.value,
              options_.column_kinds ? typed_object(line, cells) : text_object(line, cells));
  if (options_.key_column) {
    BECK_ASSIGN(record.contents.key, key_of(cells[key_index_]));
  }
  return {};
}

Status CsvParser::plan_columns() {
  if (options_.key_column) {
    BECK_ASSIGN(key_index_, index_of_key_column(names(), *options_.key_column));
  }
  for (size_t index = 0; index < names().size(); ++index) {
    converters_.emplace_back(options_.decimal_mark, rows_.layout().point_meanings[index]);
    if (const std::string& name = names()[index]; !name.empty()) {
      columns_.push_back(
          {index,
           schema::PaddedText(
               fmt::format("{}{}:", columns_.empty() ? '{' : ',', json_string(name))),
           options_.column_kinds ? options_.column_kinds(name) : schema::ValueKinds()});
    }
  }
  return {};
}

Status CsvParser::check_row(Cells cells) const {
  const auto miscounted = [&](std::string_view hint) {
    return failure("it has {} cell{}, but the header on line {} has {}{}", cells.size(),
                   cells.size() == 1 ? "" : "s", rows_.layout().header_line,
                   columns_.back().index + 1, hint);
  };
  if (cells.size() <= columns_.back().index) {
    return miscounted("");
  }
  for (size_t index = 0; cells.size() > columns_.size() && index < cells.size(); ++index) {
    if ((index >= names().size() || names()[index].empty()) && !trim(cells[index]).empty()) {
      return index >= names().size() ? miscounted("; a cell that holds the separator needs quotes")
                                     : failure("its cell {} is not empty, but has no name in the "
                                               "header on line {}; name the column there",
                                               index + 1, rows_.layout().header_line);
    }
  }
  // The header of a second file may start with that file's byte-order mark.
  const auto repeats_name = [&](const Column& column) {
    const std::string_view cell = cells[column.index];
    return cell == names()[column.index] ||
           (column.index == 0 &&
            (cell.starts_with("\xef\xbb\xbf") || (cell.empty() && rows_.layout().has_index)));
  };
  return columns_.size() > 1 && std::ranges::all_of(columns_, repeats_name)
             ? failure("it repeats the header; load joined files one at a time")
             : Status();
}

Result<ByteView> CsvParser::text_object(std::string_view line, Cells cells) {
  object_.clear();
  bool is_ordinary = true;
  for (const Column& column : columns_) {
    object_.put(column.label);
    if (!schema::put_ordinary_string(object_, cells[column.index])) {
      is_ordinary = false;
      json_.clear();
      append_json_string(json_, cells[column.index]);
      object_.put(json_);
    }
  }
  BECK_TRY(is_ordinary ? Status() : check_csv_encoding(line));
  object_.put('}');
  return object_.view();
}

Result<ByteView> CsvParser::typed_object(std::string_view line, Cells cells) {
  BECK_TRY(check_csv_encoding(line));
  json_ = "{";
  for (const Column& column : columns_) {
    const size_t start = json_.size();
    const size_t value_start = json_.append(column.label.text(), start == 1 ? 1 : 0).size();
    if (column.kinds.text && cells[column.index].empty() && rows_.is_quoted_empty(column.index)) {
      json_ += R"("")";
    } else if (const Status added =
                   converters_[column.index].append(cells[column.index], column.kinds, json_);
               !added) {
      return schema::at_member(names()[column.index], added.error());
    }
    json_.resize(json_.size() == value_start ? start : json_.size());
  }
  return ByteView(json_ += '}');
}

Result<ByteView> CsvParser::key_of(std::string_view cell) {
  if (cell.empty() && !options_.takes_empty_keys) {
    return failure("its key, {}, is empty; give -Z to send it with a null key",
                   json_string(names()[key_index_]));
  }
  if (cell.empty() || !options_.key_kinds) {
    return cell;
  }
  key_.clear();
  const Status added = converters_[key_index_].append(cell, *options_.key_kinds, key_);
  return added ? Result<ByteView>(key_) : added.error().within("its key");
}

} // namespace

std::unique_ptr<RecordParser> make_csv_parser(const CsvSplitter& rows, CsvParsing options) {
  return std::make_unique<CsvParser>(rows, std::move(options));
}

} // namespace beck::pipeline
