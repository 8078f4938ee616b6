#include "base/exit_status.h"
#include "base/text.h"
#include "cmd/cli/help.h"
#include "cmd/cli/line_wrap.h"
#include "cmd/cli/output.h"
#include "cmd/cli/scanner.h"
#include "cmd/subcommands.h"
#include "config/setting.h"

#include <algorithm>
#include <cstdio>
#include <fmt/format.h>

namespace beck::cmd {
namespace {

using config::Setting;
using config::Support;

constexpr std::string_view reference_line = "@REFERENCE@\n";

struct Page {
  std::string name;
  int section = 1;
  std::string_view summary;
  /// These are roff.
  std::string synopsis;
  std::string reference;
  std::string examples;
  std::string see_also = ".BR beck (1)\n";

  std::string file_name() const { return fmt::format("{}.{}", name, section); }
};

/// Text that roff shows as it is, except that `this` is bold.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  bool is_bold = false;
  for (const char letter : text) {
    if (letter == '`') {
      is_bold = !is_bold;
      escaped += is_bold ? "\\fB" : "\\fR";
    } else if (letter == '\\') {
      escaped += "\\e";
    } else if (letter == '-') {
      escaped += "\\-";
    } else if (letter == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string entry(std::string_view term, std::string_view text) {
  return fmt::format(".TP\n{}\n{}\n", term, roff(trim(text)));
}

std::string flag_entry(const Flag& flag) {
  std::string term = flag.is_action ? fmt::format("`{}`, ", flag.name) : "";
  if (flag.letter != 0) {
    term += fmt::format("`-{}`, ", flag.letter);
  }
  term = roff(fmt::format("{}`--{}`", term, flag.name));
  if (flag.takes_if != nullptr) {
    term += fmt::format(" [\\fI{}\\fR]", roff(flag.value));
  } else if (!flag.value.empty()) {
    term += fmt::format(" \\fI{}\\fR", roff(flag.value));
  }
  return entry(term, description_of(flag));
}

std::string options_section(const Subcommand& subcommand) {
  std::string section = ".SH OPTIONS\n";
  std::string_view heading;
  for (const FlagGroup& group : listed_groups(subcommand)) {
    if (std::exchange(heading, group.heading) != group.heading) {
      section += fmt::format(".SS \"{}\"\n", roff(heading));
    }
    for (const Flag& flag : group.flags) {
      section += flag_entry(flag);
    }
  }
  return section;
}

std::string examples_in_roff(const Subcommand& subcommand) {
  // What man's margins and the indent leave of 80 columns.
  constexpr size_t command_width = 66;
  std::string section = ".SH EXAMPLES\n";
  for (const Example& example : subcommand.examples) {
    section += fmt::format(".PP\n{}\n.RS 4\n.EX\n", roff(example.purpose));
    for (const std::string_view line : split(example.command, '\n')) {
      section += roff(wrap_command("", line, 4, command_width));
    }
    section += ".EE\n.RE\n";
  }
  return section;
}

Page subcommand_page(const Subcommand& subcommand) {
  Page page{.name = fmt::format("beck-{}", subcommand.name), .summary = subcommand.summary};
  for (const std::string_view form : subcommand.usage) {
    page.synopsis += roff(fmt::format("`beck {}` {}", subcommand.name, form)) + "\n.br\n";
  }
  if (!subcommand.script.empty()) {
    page.synopsis += roff(fmt::format("`{}.sh` [FLAG]...\n", subcommand.script));
  }
  page.reference = options_section(subcommand);
  page.examples = examples_in_roff(subcommand);
  page.see_also = ".BR beck (1),\n.BR beck\\-settings (5)\n";
  return page;
}

Page overview_page(std::span<const Subcommand> subcommands) {
  Page page{.name = "beck",
            .summary = "A Kafka broker and Kafka's command-line tools in one executable.",
            .synopsis = roff("`beck` SUBCOMMAND [FLAG]...\n"),
            .reference = ".SH SUBCOMMANDS\n",
            .see_also = ".BR beck\\-settings (5)\n"};
  for (const Subcommand& subcommand : subcommands) {
    std::string term = fmt::format("`beck-{}`(1)", subcommand.name);
    if (!subcommand.script.empty()) {
      term += fmt::format(", or `{}.sh`", subcommand.script);
    }
    page.reference += entry(roff(term), subcommand.summary);
  }
  return page;
}

std::string setting_entry(const Setting& setting) {
  constexpr std::string_view type_names[] = {"",     "boolean", "string", "int",   "short",
                                             "long", "double",  "list",   "class", "password"};
  std::string term =
      fmt::format("`{}` ({}", setting.name, type_names[static_cast<size_t>(setting.type)]);
  // The table has Kafka's default. Where beck's differs, the summary gives it.
  const bool has_own_default =
      std::string_view(setting.summary).find("The default is ") != std::string_view::npos;
  if (setting.default_value != nullptr && !has_own_default) {
    const std::string items = fmt::to_string(fmt::join(split(setting.default_value, ','), ", "));
    term += fmt::format(", default {}", items.empty() ? "empty" : items);
  }
  std::string text(setting.summary);
  if (!setting.choices.empty()) {
    text += fmt::format(" Values: {}.", fmt::join(split(setting.choices, ','), ", "));
  }
  if (setting.min != INT64_MIN) {
    text += setting.max == INT64_MAX ? fmt::format(" At least {}.", setting.min)
                                     : fmt::format(" From {} to {}.", setting.min, setting.max);
  }
  if (!setting.inherits.empty()) {
    text += fmt::format(" Unless set, it is the broker's `{}`.", setting.inherits);
  }
  if (setting.is_dynamic) {
    text += " It can change while the broker runs.";
  }
  return entry(roff(term + ")"), text);
}

std::string settings_section(std::string_view title, std::span<const Setting> settings) {
  std::string honoured;
  std::string inert;
  std::string refused;
  for (const Setting& setting : settings) {
    if (setting.is_hidden) {
      continue;
    }
    if (setting.support == Support::honoured) {
      honoured += setting_entry(setting);
    } else {
      (setting.support == Support::inert ? inert : refused) += roff(setting.name) + "\n.br\n";
    }
  }
  return fmt::format(".SH {}\n{}{}{}{}{}", title, honoured,
                     inert.empty() ? "" : ".SS Accepted, but without effect\n", inert,
                     refused.empty() ? "" : ".SS Accepted only at their defaults\n", refused);
}

Page settings_page() {
  std::vector<Setting> broker;
  for (const auto part : config::broker_setting_tables()) {
    broker.insert(broker.end(), part.begin(), part.end());
  }
  return {.name = "beck-settings",
          .section = 5,
          .summary = "The settings of brokers and topics.",
          .reference = settings_section("BROKER SETTINGS", broker) +
                       settings_section("TOPIC SETTINGS", config::topic_settings()),
          .see_also = ".BR beck (1),\n.BR beck\\-serve (1),\n.BR beck\\-configs (1)\n"};
}

Result<std::string> read_prose() {
  std::string prose;
  for (int letter = std::getchar(); letter != EOF; letter = std::getchar()) {
    prose += static_cast<char>(letter);
  }
  if (std::ferror(stdin) != 0) {
    return failure("cannot read the prose from standard input");
  }
  return prose;
}

void print_page(const Page& page, std::string prose, Output& output) {
  output.line(R"(.TH "{}" {} "" "beck {}" "beck manual")", roff(to_upper(page.name)), page.section,
              BECK_VERSION);
  // A flag or a setting must not be hyphenated, and long ones cannot be justified.
  // .EE turns hyphenation on again, as the register HY has it.
  output.write(".nr HY 0\n.nh\n.ad l\n");
  std::string summary(page.summary.substr(0, page.summary.find_last_not_of('.') + 1));
  summary.replace(0, 1, to_lower(summary.substr(0, 1)));
  output.line(".SH NAME\n{} \\- {}", roff(page.name), roff(summary));
  if (!page.synopsis.empty()) {
    output.print(".SH SYNOPSIS\n{}", page.synopsis);
  }
  prose.replace(std::min(prose.find(reference_line), prose.size()), reference_line.size(),
                page.reference);
  output.print("{}{}.SH SEE ALSO\n{}", prose, page.examples, page.see_also);
}

} // namespace

Status print_manual(std::span<const Subcommand> subcommands, std::span<const std::string> words,
                    Output& output) {
  std::vector<Page> pages = {overview_page(subcommands), settings_page()};
  for (const Subcommand& subcommand : subcommands) {
    pages.push_back(subcommand_page(subcommand));
  }
  if (words.empty()) {
    for (const Page& page : pages) {
      output.line("{}", page.file_name());
    }
    return {};
  }
  const auto found = std::ranges::find(pages, words[0], &Page::file_name);
  if (found == pages.end() || words.size() > 1) {
    return usage_error("__manual takes one of the pages that it lists");
  }
  BECK_ASSIGN(std::string prose, read_prose());
  print_page(*found, std::move(prose), output);
  return {};
}

} // namespace beck::cmd
