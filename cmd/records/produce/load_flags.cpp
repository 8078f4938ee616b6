#include "cmd/records/produce/load_flags.h"

#include "base/standard_streams.h"
#include "pipeline/input/csv_parser.h"
#include "pipeline/input/key_field_parser.h"
#include "pipeline/unescape.h"

namespace beck::cmd {
namespace {

constexpr Flag loading_flags[] = {
    {.name = "key-field",
     .value = "PATH",
     .help = "Read JSON Lines or a JSON array, send each value unchanged, and take its key from "
             "this field, such as .customer.id. With --csv, take the key from this column."},
    {.name = "csv",
     .help = "Read CSV with a header, and send each row as a JSON object of strings. With "
             "--value-schema, each cell gets the type of its field."},
    {.name = "csv-separator",
     .value = "CHARACTER",
     .help = "The character between the cells of --csv, such as ';' or '\\t'. By default the first "
             "lines tell whether it is a comma, a semicolon, a tab or '|'."},
    {.name = "csv-header",
     .value = "LINE",
     .help = "The number of the line that is the header of --csv; the lines above it are skipped. "
             "By default the header is the first row below any title."},
    {.name = "csv-quotes",
     .value = "yes|no",
     .help =
         "Whether double quotes enclose cells of --csv. With no, they are ordinary characters. By "
         "default they do, but quotes that join lines which each look like a row are an error.",
     .choices = "yes,no"},
    {.name = "csv-decimal",
     .value = "MARK",
     .help = "The decimal mark, '.' or ',', in the cells of --csv that a schema makes numbers. The "
             "default is '.'."},
};

Result<pipeline::CsvHints> csv_hints_from(const Arguments& arguments) {
  pipeline::CsvHints hints;
  BECK_ASSIGN(hints.header_line, arguments.number<int64_t>("csv-header", 1));
  if (const auto given = arguments.value("csv-separator")) {
    const std::string separator = pipeline::unescape(*given);
    if (separator.size() != 1 || separator.find_first_of("\"\r\n") == 0) {
      return usage_error(R"(--csv-separator takes one ASCII character, such as ';' or '\t')");
    }
    hints.separator = separator[0];
  }
  if (const auto given = arguments.value("csv-quotes")) {
    if (given != "yes" && given != "no") {
      return usage_error("--csv-quotes takes yes or no");
    }
    hints.has_quotes = given == "yes";
  }
  return hints;
}

void print_layout_notices(const pipeline::CsvLayout& layout) {
  if (layout.has_title) {
    print_notice(
        fmt::format("the header is line {}; skipping the title above it", layout.header_line));
  }
  if (layout.rule_line) {
    print_notice(fmt::format("line {} only underlines the header; skipping it", *layout.rule_line));
  }
  if (layout.has_index) {
    print_notice(
        fmt::format(R"(the first column has no name; loading it as "{}")", layout.names[0]));
  }
}

Result<JsonPath> key_path_from(const Arguments& arguments) {
  auto path = JsonPath::parse(arguments.value("key-field").value_or("."));
  return path ? std::move(path) : usage_error("--key-field: {}", path.error().message);
}

Status choose_csv(const Arguments& arguments, const Encoding& encoding, size_t max_bytes,
                  pipeline::ProduceOptions& options) {
  pipeline::CsvParsing parsing{.key_column = arguments.value("key-field"),
                               .takes_empty_keys = options.defaults.empty_is_null};
  if (const auto mark = arguments.value("csv-decimal")) {
    parsing.decimal_mark = mark->front();
  }
  const auto& [key, value] = encoding.parts;
  if (key.found) {
    BECK_ASSIGN(const auto codec, key.found->make_codec(key.schema->codec));
    parsing.key_kinds = codec->kinds_of(std::nullopt);
  }
  if (value.found) {
    BECK_ASSIGN(auto codec, value.found->make_codec(value.schema->codec));
    parsing.column_kinds = [owner = value.found, codec = std::move(codec)](std::string_view name) {
      return codec->kinds_of(name);
    };
  }
  BECK_ASSIGN(const pipeline::CsvHints hints, csv_hints_from(arguments));
  const auto on_header = [key_column =
                              parsing.key_column](const pipeline::CsvLayout& layout) -> Status {
    print_layout_notices(layout);
    if (key_column) {
      BECK_TRY(pipeline::index_of_key_column(layout.names, *key_column));
    }
    return {};
  };
  auto rows = std::make_unique<pipeline::CsvSplitter>(max_bytes, hints, on_header);
  options.parser = pipeline::make_csv_parser(*rows, std::move(parsing));
  options.splitter = std::move(rows);
  return {};
}

Status choose_keyed_json(const Arguments& arguments, size_t max_bytes,
                         pipeline::ProduceOptions& options) {
  BECK_ASSIGN(JsonPath path, key_path_from(arguments));
  // Then an array is one value, and cannot be a list of values.
  const bool has_arrays = !path.steps().empty() && std::holds_alternative<size_t>(path.steps()[0]);
  const pipeline::DataFormatPointer& key_format = options.defaults.formats[0];
  auto parser = std::make_unique<pipeline::KeyFieldParser>(
      pipeline::KeyField{.path = std::move(path),
                         .name = arguments.value("key-field").value_or(""),
                         .is_json = key_format && key_format->is_json(),
                         .may_be_null = options.defaults.empty_is_null});
  const auto parse_ahead = [&values = *parser](std::string_view line) {
    return values.parse_ahead(line);
  };
  options.splitter =
      has_arrays ? pipeline::make_delimiter_splitter("", max_bytes)
                 : pipeline::make_json_splitter(max_bytes, {JsonDocument::max_depth, parse_ahead});
  options.parser = std::move(parser);
  return {};
}

} // namespace

FlagGroup loading_group() {
  return {"JSON and CSV files", loading_flags};
}

Status check_loading_flags(const Arguments& arguments) {
  for (const std::string_view flag : {"key-field", "csv"}) {
    BECK_TRY(arguments.excludes(flag, {"json", "delimiter", "file", "key-separator",
                                       "reader-property", "reader-config", "line-reader"}));
  }
  for (const std::string_view flag : {"csv-separator", "csv-header", "csv-quotes", "csv-decimal"}) {
    BECK_TRY(arguments.needs_one_of(flag, {"csv"}));
  }
  if (!arguments.has("csv")) {
    BECK_TRY(key_path_from(arguments));
    return {};
  }
  BECK_TRY(arguments.excludes("csv", {"value-format"}));
  BECK_TRY(arguments.needs_one_of("key-schema", {"key-field"}));
  BECK_TRY(arguments.needs_one_of("key-format", {"key-field"}));
  BECK_TRY(arguments.needs_one_of("csv-decimal", {"value-schema", "key-schema"}));
  BECK_TRY(csv_hints_from(arguments));
  if (arguments.value("key-field") == "") {
    return usage_error("--key-field needs the name of a column");
  }
  const std::string mark = arguments.value("csv-decimal").value_or(".");
  return mark == "." || mark == "," ? Status() : usage_error("--csv-decimal takes '.' or ','");
}

Status choose_loader(const Arguments& arguments, const Encoding& encoding, size_t max_bytes,
                     pipeline::ProduceOptions& options) {
  return arguments.has("csv") ? choose_csv(arguments, encoding, max_bytes, options)
                              : choose_keyed_json(arguments, max_bytes, options);
}

void warn_of_missing_key_field(const Arguments& arguments,
                               const pipeline::ProduceOptions& options) {
  if (!arguments.has("key-field") || arguments.has("csv")) {
    return;
  }
  const auto& parser = static_cast<const pipeline::KeyFieldParser&>(*options.parser);
  if (const auto warning = parser.missing_field_warning()) {
    print_notice(*warning);
  }
}

} // namespace beck::cmd
