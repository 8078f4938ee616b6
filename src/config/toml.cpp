#include "config/toml.h"

#include "base/text.h"
#include "base/text_encoding.h"

#include <algorithm>
#include <fmt/format.h>
#include <sstream>
#include <toml++/toml.h>

namespace beck::config {
namespace {

using Kind = TomlValue::Kind;

/// toml++ limits only the nesting of inline tables and arrays, and not that of dotted keys.
constexpr size_t max_depth = 100;

Result<TomlValue> value_of(const toml::node& node, size_t depth) {
  TomlValue value{.kind = Kind::time, .line = node.source().begin.line};
  if (depth > max_depth) {
    return failure("line {}: it is nested more than {} deep", value.line, max_depth);
  }
  const auto scalar = [&](Kind kind, std::string text) {
    return TomlValue{.kind = kind, .line = value.line, .text = std::move(text)};
  };
  if (const auto* text = node.as_string()) {
    return scalar(Kind::string, text->get());
  }
  if (const auto* number = node.as_integer()) {
    return scalar(Kind::number, std::to_string(number->get()));
  }
  if (const auto* real = node.as_floating_point()) {
    return scalar(Kind::number, fmt::format("{}", real->get()));
  }
  if (const auto* flag = node.as_boolean()) {
    return scalar(Kind::boolean, flag->get() ? "true" : "false");
  }
  if (const auto* items = node.as_array()) {
    value.kind = Kind::array;
    for (const toml::node& item : *items) {
      BECK_ASSIGN(value.children.emplace_back(), value_of(item, depth + 1));
    }
  } else if (const auto* table = node.as_table()) {
    value.kind = Kind::table;
    for (const auto& [key, member] : *table) {
      BECK_ASSIGN(value.children.emplace_back(), value_of(member, depth + 1));
      value.children.back().key = key.str();
    }
  }
  return value;
}

Status add_flattened(const TomlValue& table, const std::string& prefix, TomlSettings& settings) {
  for (const TomlValue& member : table.children) {
    const std::string name = prefix + member.key;
    if (member.kind == Kind::table) {
      BECK_TRY(add_flattened(member, name + '.', settings));
      continue;
    }
    BECK_ASSIGN(std::string value, member.as_setting(name));
    if (!settings.emplace(name, TomlSetting{std::move(value), member.line}).second) {
      return failure("line {}: {} is set twice", member.line, name);
    }
  }
  return {};
}

/// The unquoted key with which a line starts, if it has one.
std::string_view key_on(std::string_view line) {
  const std::string_view key = trim(line.substr(0, line.find('=')));
  const bool is_key = key.size() < trim(line).size() && key.find_first_of("#\"'[") == key.npos;
  return is_key ? key : "";
}

/// To TOML, `a.b.c = 2` makes `a.b` a table, which then cannot have a value of its own.
std::optional<std::string> explain_clash(std::string_view text, size_t line_number) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::string_view key = line_number - 1 < lines.size() ? key_on(lines[line_number - 1]) : "";
  for (size_t i = line_number - 1; !key.empty() && i > 0 && !trim(lines[i - 1]).starts_with('[');
       --i) {
    const std::string_view other = key_on(lines[i - 1]);
    const auto [shorter, longer] = std::minmax(key, other);
    if (!other.empty() && longer.starts_with(fmt::format("{}.", shorter))) {
      return fmt::format("TOML cannot have both {0} and {1} without quotes, as it takes {0} for a "
                         "table; write \"{1}\" = ...",
                         shorter, longer);
    }
  }
  return std::nullopt;
}

std::string explain(const toml::parse_error& error, std::string_view text) {
  const std::string_view description = error.description();
  const bool is_clash = description.find("cannot redefine") != std::string_view::npos;
  if (!is_clash) {
    return std::string(description);
  }
  return explain_clash(text, error.source().begin.line)
      .value_or(fmt::format("{}; set each name once, and write one that starts with another "
                            "setting's name in quotes, above all headings",
                            description));
}

} // namespace

Result<TomlValue> TomlValue::parse(ByteView contents) {
  BECK_ASSIGN(const std::string text, decode_text(contents));
  try {
    return value_of(toml::parse(text), 0);
  } catch (const toml::parse_error& error) {
    return failure("line {}: {}", error.source().begin.line, explain(error, text));
  }
}

Result<std::string> TomlValue::as_setting(std::string_view name) const {
  if (kind == Kind::time || kind == Kind::table) {
    return failure("line {}: {} must be a string, a number, true, false or an array of those", line,
                   name);
  }
  std::vector<std::string> texts;
  for (const TomlValue& item : children) {
    BECK_ASSIGN(texts.emplace_back(), item.as_setting(name));
  }
  return kind == Kind::array ? fmt::to_string(fmt::join(texts, ",")) : text;
}

Result<TomlSettings> flatten(const TomlValue& table) {
  TomlSettings settings;
  BECK_TRY(add_flattened(table, "", settings));
  return settings;
}

std::string toml_string(std::string_view text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value<std::string>(text),
                              toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::string toml_lines(std::string_view text) {
  std::string literal = fmt::format("'''\n{}'''", text);
  const auto parsed = TomlValue::parse("text = " + literal);
  const bool reads_back = parsed && parsed->children.front().text == text;
  return reads_back ? std::move(literal) : toml_string(text);
}

std::string toml_key(std::string_view key) {
  const bool is_bare = !key.empty() && std::ranges::all_of(key, [](unsigned char character) {
    return std::isalnum(character) != 0 || character == '_' || character == '-';
  });
  return is_bare ? std::string(key) : toml_string(key);
}

} // namespace beck::config
