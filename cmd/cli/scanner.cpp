#include "cmd/cli/scanner.h"

#include "base/nearest_match.h"
#include "cmd/cli/exit_status.h"

// The only file that includes CLI11, which takes seconds to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <map>

namespace beck::cmd {
namespace {

constexpr Flag help_flag = {.name = "help", .letter = 'h', .help = "Print this help."};
constexpr Flag version_flag = {.name = "version", .help = "Print beck's version."};

const Flag* find_letter(const Subcommand& subcommand, char letter) {
  const std::vector<const Flag*> flags = all_flags(subcommand);
  const auto found = std::ranges::find(flags, letter, &Flag::letter);
  return found == flags.end() ? nullptr : *found;
}

Error unknown_flag(const Subcommand& subcommand, std::string_view word, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Flag* flag : all_flags(subcommand)) {
    names.push_back(flag->name);
  }
  const std::string hint = suggestion(name, names, "--");
  return usage_error("unknown flag '{}'{}", word.substr(0, word.find('=')),
                     hint.empty() ? fmt::format("; see 'beck {} --help'", subcommand.name) : hint);
}

/// Rewrites the spellings of Kafka's parser that CLI11 reads otherwise or not at all (`-flag`,
/// `--flag=`, optional values) so that every value is the word after its flag.
class Respelling {
public:
  Respelling(const Subcommand& subcommand, std::span<const std::string> words)
      : subcommand_(subcommand), rest_(words) {}

  /// The words that are not flags go to `scanned`.
  Result<std::vector<std::string>> run(ScannedWords& scanned) {
    while (!rest_.empty()) {
      const std::string& word = take();
      if (word == "--") {
        if (rest_.empty() && subcommand_.takes_command) {
          return usage_error("-- needs a command after it");
        }
        scanned.after_dashes.assign(rest_.begin(), rest_.end());
        break;
      }
      if (word.size() < 2 || word[0] != '-') {
        scanned.operands.push_back(word);
      } else {
        BECK_TRY(respell(word));
      }
    }
    return respelled_;
  }

private:
  const std::string& take() {
    const std::string& word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  Status respell(const std::string& word) {
    const size_t dashes = word.starts_with("--") ? 2 : 1;
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals).substr(dashes);
    const Flag* flag = find_flag(subcommand_, name);
    if (flag == nullptr) {
      return dashes == 1 ? pass_letters(word, name) : unknown_flag(subcommand_, word, name);
    }
    respelled_.push_back("--" + name);
    if (equals == std::string::npos) {
      return flag->value.empty() ? Status() : pass_value(*flag);
    }
    if (flag->value.empty()) {
      return usage_error("--{} takes no value", name);
    }
    respelled_.push_back(word.substr(equals + 1));
    return {};
  }

  Status pass_letters(const std::string& word, std::string_view name) {
    respelled_.push_back(word);
    for (size_t i = 1; i < word.size(); ++i) {
      const Flag* flag = find_letter(subcommand_, word[i]);
      if (flag == nullptr) {
        return unknown_flag(subcommand_, word, name);
      }
      if (!flag->value.empty()) {
        return i + 1 == word.size() ? pass_value(*flag) : Status();
      }
    }
    return {};
  }

  Status pass_value(const Flag& flag) {
    if (flag.takes_if != nullptr && (rest_.empty() || !flag.takes_if(rest_.front()))) {
      respelled_.emplace_back();
    } else if (rest_.empty()) {
      return usage_error("--{} needs a value, {}", flag.name, flag.value);
    } else {
      respelled_.push_back(take());
    }
    return {};
  }

  const Subcommand& subcommand_;
  std::span<const std::string> rest_;
  std::vector<std::string> respelled_;
};

std::map<const CLI::Option*, const Flag*> declare(CLI::App& parser, const Subcommand& subcommand) {
  parser.set_help_flag();
  std::map<const CLI::Option*, const Flag*> flags;
  for (const Flag* flag : all_flags(subcommand)) {
    std::string names = fmt::format("--{}", flag->name);
    if (flag->letter != 0) {
      names += fmt::format(",-{}", flag->letter);
    }
    CLI::Option* option = flag->value.empty() ? parser.add_flag(names) : parser.add_option(names);
    flags[option->take_all()] = flag;
  }
  return flags;
}

} // namespace

Result<ScannedWords> scan_words(const Subcommand& subcommand,
                                const std::vector<std::string>& words) {
  ScannedWords scanned;
  BECK_ASSIGN(std::vector<std::string> stack, Respelling(subcommand, words).run(scanned));
  std::ranges::reverse(stack);

  CLI::App parser;
  const auto flags = declare(parser, subcommand);
  try {
    parser.parse(stack);
  } catch (const CLI::ParseError& error) {
    return usage_error("{}", error.what());
  }

  std::map<const CLI::Option*, size_t> seen;
  for (const CLI::Option* option : parser.parse_order()) {
    const Flag* flag = flags.at(option);
    scanned.flags.emplace_back(flag,
                               flag->value.empty() ? "" : option->results().at(seen[option]++));
  }
  return scanned;
}

std::vector<const Flag*> all_flags(const Subcommand& subcommand) {
  std::vector<const Flag*> flags;
  flags.reserve(subcommand.flags.size() + 2);
  for (const Flag& flag : subcommand.flags) {
    flags.push_back(&flag);
  }
  flags.insert(flags.end(), {&help_flag, &version_flag});
  return flags;
}

const Flag* find_flag(const Subcommand& subcommand, std::string_view name) {
  const std::vector<const Flag*> flags = all_flags(subcommand);
  const auto found = std::ranges::find(flags, name, &Flag::name);
  return found == flags.end() ? nullptr : *found;
}

} // namespace beck::cmd
