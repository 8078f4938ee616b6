#include "cmd/cli/help.h"

#include "base/terminal_text.h"
#include "base/text.h"
#include "cmd/cli/line_wrap.h"
#include "cmd/cli/scanner.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace beck::cmd {
namespace {

constexpr size_t min_help_width = 40;
/// Longer lines are hard to read, however wide the terminal is.
constexpr size_t max_help_width = 100;

constexpr size_t summary_column = 19;
constexpr size_t description_column = 32;
/// With less room than this beside a term, its text goes underneath.
constexpr size_t min_text_width = 40;
constexpr size_t indent_underneath = 8;

/// A term, and its text beside it from `column` on, or underneath if there is no room.
std::string term_and_text(std::string_view term, std::string_view text, size_t column,
                          size_t width) {
  std::string lead = fmt::format("  {}  ", term);
  const size_t indent = column + min_text_width <= width ? column : indent_underneath;
  if (lead.size() <= indent) {
    lead.resize(indent, ' ');
    return wrap_prose(lead, text, indent, width);
  }
  const size_t spaces = term.find_first_not_of(' ');
  return wrap_prose(lead.substr(0, 2 + spaces), term.substr(spaces), indent_underneath, width) +
         wrap_prose(std::string(indent, ' '), text, indent, width);
}

std::string term_of(const Flag& flag) {
  std::string term = flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "    ";
  term += fmt::format("--{}", flag.name);
  if (flag.takes_if != nullptr) {
    term += fmt::format(" [{}]", flag.value);
  } else if (!flag.value.empty()) {
    term += fmt::format(" {}", flag.value);
  }
  return term;
}

std::string usage_section(const Subcommand& subcommand, size_t width) {
  constexpr size_t continuation_indent = 11;
  std::string text;
  std::string_view lead = "Usage: ";
  for (const std::string_view form : subcommand.usage) {
    text +=
        wrap_usage(std::exchange(lead, "       "), fmt::format("beck {} {}", subcommand.name, form),
                   continuation_indent, width);
  }
  return text;
}

std::string examples_section(const Subcommand& subcommand, size_t width) {
  std::string text = "\nExamples:\n";
  for (const Example& example : subcommand.examples) {
    text += wrap_prose("  ", example.purpose, 2, width);
    for (const std::string_view line : split(example.command, '\n')) {
      text += wrap_command("    ", line, indent_underneath, width);
    }
  }
  return text;
}

std::string flag_sections(const Subcommand& subcommand, size_t width) {
  std::string text;
  std::string_view heading;
  for (const FlagGroup& group : listed_groups(subcommand)) {
    if (std::exchange(heading, group.heading) != group.heading) {
      text += '\n' + wrap_prose("", fmt::format("{}:", heading), 0, width);
    }
    for (const Flag& flag : group.flags) {
      text += term_and_text(term_of(flag), description_of(flag), description_column, width);
    }
  }
  return text;
}

std::string overview_group(std::span<const OverviewEntry> entries, size_t width) {
  std::string text = wrap_prose("", fmt::format("{}:", entries.front().heading), 0, width);
  std::vector<std::string_view> only_named;
  for (const OverviewEntry& entry : entries) {
    if (entry.summary.empty()) {
      only_named.push_back(entry.name);
    } else {
      text += term_and_text(entry.name, entry.summary, summary_column, width);
    }
  }
  if (!only_named.empty()) {
    text += wrap_prose(only_named.size() < entries.size() ? "  Also: " : "  ",
                       fmt::to_string(fmt::join(only_named, ", ")), 2, width);
  }
  return text;
}

} // namespace

size_t help_width(int descriptor) {
  return std::clamp(window_columns(descriptor), min_help_width, max_help_width);
}

std::string overview(std::span<const OverviewEntry> entries, size_t width) {
  std::string text = wrap_prose(
      "", "beck is a Kafka broker and Kafka's command-line tools in one executable.", 0, width);
  text += "Usage: beck SUBCOMMAND [FLAG]...\n\n";
  while (!entries.empty()) {
    size_t count = 1;
    while (count < entries.size() && entries[count].heading == entries.front().heading) {
      ++count;
    }
    text += overview_group(entries.first(count), width);
    entries = entries.subspan(count);
  }
  return text + '\n' +
         wrap_prose("", "'beck SUBCOMMAND --help' shows a subcommand's examples and flags.", 0,
                    width);
}

std::string help_for(const Subcommand& subcommand, size_t width) {
  std::string text = wrap_prose("", subcommand.summary, 0, width) + '\n' +
                     usage_section(subcommand, width) + examples_section(subcommand, width) +
                     flag_sections(subcommand, width);
  if (!subcommand.script.empty()) {
    text += '\n' + wrap_prose("",
                              fmt::format("Through a link, beck also answers to {}.sh.",
                                          subcommand.script),
                              0, width);
  }
  return text;
}

std::string description_of(const Flag& flag) {
  return flag.replaced_by.empty()
             ? fmt::format("{}{}", flag.help, flag.repeats ? " Repeatable." : "")
             : fmt::format("The old name of --{}.", flag.replaced_by);
}

} // namespace beck::cmd
