#include "cmd/cli/help.h"

#include "base/text.h"
#include "cmd/cli/scanner.h"

namespace beck::cmd {
namespace {

constexpr size_t page_width = 100;
constexpr size_t flag_width = 38;
constexpr size_t subcommand_width = 20;

/// A term, and its text wrapped in a column beside it.
std::string entry(const std::string& term, std::string_view text, size_t term_width) {
  std::string lines;
  std::string line = "  " + term;
  for (const std::string_view word : split(text, ' ')) {
    const bool term_is_too_wide =
        lines.empty() && line.size() >= term_width && line.size() == term.size() + 2;
    if (term_is_too_wide || line.size() + 1 + word.size() > page_width) {
      lines += std::exchange(line, "") + '\n';
    }
    line.resize(std::max(line.size(), term_width), ' ');
    line += fmt::format(" {}", word);
  }
  return lines + line + '\n';
}

std::string flag_entry(const Flag& flag) {
  std::string term = flag.letter != 0 ? fmt::format("-{}, ", flag.letter) : "    ";
  term += fmt::format("--{}", flag.name);
  if (flag.takes_if != nullptr) {
    term += fmt::format(" [{}]", flag.value);
  } else if (!flag.value.empty()) {
    term += fmt::format(" {}", flag.value);
  }
  if (!flag.replaced_by.empty()) {
    return entry(term, fmt::format("The old name of --{}.", flag.replaced_by), flag_width);
  }
  return entry(term, fmt::format("{}{}", flag.help, flag.repeats ? " Repeatable." : ""),
               flag_width);
}

} // namespace

std::string overview(std::span<const Subcommand> subcommands) {
  std::string text = "beck is a Kafka broker and Kafka's command-line tools in one executable.\n\n"
                     "Usage: beck SUBCOMMAND [FLAG]...\n\nSubcommands:\n";
  for (const Subcommand& subcommand : subcommands) {
    text += entry(std::string(subcommand.name), subcommand.summary, subcommand_width);
  }
  return text + "\n'beck SUBCOMMAND --help' lists its flags.\n";
}

std::string help_for(const Subcommand& subcommand) {
  std::string text = fmt::format("{}\n\n", subcommand.summary);
  std::string_view lead = "Usage:";
  for (const std::string_view form : subcommand.usage) {
    text += fmt::format("{:6} beck {} {}\n", std::exchange(lead, ""), subcommand.name, form);
  }
  std::string actions;
  std::string flags;
  for (const Flag* flag : all_flags(subcommand)) {
    (flag->is_action ? actions : flags) += flag_entry(*flag);
  }
  if (!actions.empty()) {
    text += "\nActions, with or without their dashes:\n" + actions;
  }
  text += "\nFlags:\n" + flags;
  if (!subcommand.script.empty()) {
    text += fmt::format("\nThrough a link, beck also answers to {}.sh.\n", subcommand.script);
  }
  return text;
}

} // namespace beck::cmd
