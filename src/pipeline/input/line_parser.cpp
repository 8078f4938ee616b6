#include "base/exit_status.h"
#include "base/java_pattern.h"
#include "base/text.h"
#include "pipeline/input/record_parser.h"

#include <re2/re2.h>

namespace beck::pipeline {
namespace {

class LineParser final : public RecordParser {
public:
  explicit LineParser(bool skips_blank_lines) : skips_blank_lines_(skips_blank_lines) {}

  Status configure(PluginProperties& properties);
  bool is_blank(std::string_view line) const override;
  Status parse(std::string_view line, client::ProducerRecord& record,
               std::vector<record::Header>& headers) override;

private:
  bool is_null(std::string_view text) const { return null_marker_ && text == *null_marker_; }
  std::optional<ByteView> unless_null(std::string_view text) const {
    return is_null(text) ? std::nullopt : std::optional(text);
  }
  /// As `field = unless_null(text)`, whose copy of a fresh optional stalls the processor.
  void assign(std::optional<ByteView>& field, std::string_view text) const {
    if (is_null(text)) {
      field.reset();
    } else {
      field = text;
    }
  }
  Status parse_headers(std::string_view text, std::vector<record::Header>& headers);
  void split_pairs(std::string_view text);

  const bool skips_blank_lines_;
  bool parses_key_ = false;
  bool parses_headers_ = false;
  bool ignores_errors_ = false;
  std::string key_separator_ = "\t";
  std::string headers_delimiter_ = "\t";
  std::string headers_separator_ = ",";
  std::string headers_key_separator_ = ":";
  std::optional<std::string> null_marker_;
  std::shared_ptr<const RE2> headers_pattern_;
  std::vector<std::string_view> pairs_;
};

/// Removes what comes before `separator`, and the separator, from the front of `line`.
inline std::optional<std::string_view> take_field(std::string_view& line,
                                                  std::string_view separator) {
  const size_t end = separator.size() == 1 ? line.find(separator[0]) : line.find(separator);
  if (end == line.npos) {
    return std::nullopt;
  }
  return std::exchange(line, line.substr(end + separator.size())).substr(0, end);
}

Status LineParser::configure(PluginProperties& properties) {
  properties.read("parse.key", parses_key_);
  properties.read("parse.headers", parses_headers_);
  properties.read("ignore.error", ignores_errors_);
  null_marker_ = properties.find("null.marker");
  const std::pair<std::string_view, std::string*> separators[] = {
      {"key.separator", &key_separator_},
      {"headers.delimiter", &headers_delimiter_},
      {"headers.separator", &headers_separator_},
      {"headers.key.separator", &headers_key_separator_}};
  for (size_t i = 0; i < std::size(separators); ++i) {
    const auto& [name, text] = separators[i];
    properties.read(name, *text);
    if (*text == null_marker_) {
      return usage_error("the reader properties null.marker and {} must differ", name);
    }
    for (size_t earlier = 1; earlier < i; ++earlier) {
      if (*text == *separators[earlier].second) {
        return usage_error("the reader properties {} and {} must differ", separators[earlier].first,
                           name);
      }
    }
  }
  // Alone among the separators, Kafka takes this one as a regular expression.
  const auto pattern = compile_java_pattern(headers_separator_);
  if (!pattern) {
    return usage_error("the reader property headers.separator: {}", pattern.error().message);
  }
  headers_pattern_ = *pattern;
  return {};
}

/// A separator alone is an empty key and value, as `consume` prints them, and so is a tab among
/// spaces if that is the separator.
bool LineParser::is_blank(std::string_view line) const {
  if (!skips_blank_lines_ || (!line.empty() && line[0] > ' ') ||
      line.find_first_not_of(" \t\r\n") != line.npos) [[likely]] {
    return false;
  }
  return line.find(key_separator_) == line.npos ||
         (line != key_separator_ && line.find_first_not_of(' ') == line.npos);
}

Status LineParser::parse(std::string_view line, client::ProducerRecord& record,
                         std::vector<record::Header>& headers) {
  if (parses_headers_) {
    const auto text = take_field(line, headers_delimiter_);
    if (!text && !ignores_errors_) {
      return failure("it has no headers delimiter '{}'", headers_delimiter_);
    }
    if (text && unless_null(*text)) {
      BECK_TRY(parse_headers(*text, headers));
    }
  }
  if (parses_key_) {
    if (const auto key = take_field(line, key_separator_)) {
      assign(record.contents.key, *key);
    } else if (!ignores_errors_) {
      return failure("it {}has no key separator '{}'", trim(line).empty() ? "is blank, and " : "",
                     key_separator_);
    }
  }
  assign(record.contents.value, line);
  return {};
}

// As Java's Pattern.split, which drops empty pieces at the end.
void LineParser::split_pairs(std::string_view text) {
  pairs_.clear();
  size_t start = 0;
  re2::StringPiece match;
  for (size_t from = 0;
       from <= text.size() && headers_pattern_->Match({text.data(), text.size()}, from, text.size(),
                                                      RE2::UNANCHORED, &match, 1);) {
    const auto at = static_cast<size_t>(match.data() - text.data());
    if (at + match.size() > 0) {
      pairs_.push_back(text.substr(start, at - start));
      start = at + match.size();
    }
    from = at + std::max<size_t>(match.size(), 1);
  }
  pairs_.push_back(text.substr(start));
  while (!text.empty() && !pairs_.empty() && pairs_.back().empty()) {
    pairs_.pop_back();
  }
}

Status LineParser::parse_headers(std::string_view text, std::vector<record::Header>& headers) {
  split_pairs(text);
  for (std::string_view pair : pairs_) {
    const auto key = take_field(pair, headers_key_separator_);
    if (!key && !ignores_errors_) {
      return failure("its header '{}' has no key separator '{}'", pair, headers_key_separator_);
    }
    if (key && !unless_null(*key)) {
      return failure("a header's key is the null marker, but only its value can be null");
    }
    if (!is_utf8(key.value_or(pair))) {
      return failure("a header's key is not UTF-8");
    }
    headers.push_back(key ? record::Header{*key, unless_null(pair)} : record::Header{pair});
  }
  return {};
}

} // namespace

Result<std::unique_ptr<RecordParser>> make_line_parser(PluginProperties& properties,
                                                       bool skips_blank_lines) {
  auto parser = std::make_unique<LineParser>(skips_blank_lines);
  BECK_TRY(parser->configure(properties));
  return parser;
}

} // namespace beck::pipeline
