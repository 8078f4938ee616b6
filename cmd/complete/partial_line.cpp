#include "cmd/complete/partial_line.h"

#include "cmd/cli/scanner.h"

#include <algorithm>

namespace beck::cmd {
namespace {

struct FlagWord {
  const Flag* flag = nullptr;
  /// Where the value starts, if it is in the same word.
  size_t value_start = std::string::npos;
};

/// Of joined short flags, the one that takes a value.
FlagWord read_flag_word(const Subcommand& subcommand, std::string_view word) {
  const size_t dashes = word.starts_with("--") ? 2 : 1;
  const size_t equals = word.find('=');
  if (const Flag* flag = find_flag(subcommand, word.substr(0, equals).substr(dashes))) {
    return {flag, equals == std::string::npos ? equals : equals + 1};
  }
  for (size_t i = 1; dashes == 1 && i < word.size(); ++i) {
    const auto found = std::ranges::find(subcommand.flags, word[i], &Flag::letter);
    if (found == subcommand.flags.end()) {
      break;
    }
    if (!found->value.empty()) {
      return {&*found, i + 1 < word.size() ? i + 1 : std::string::npos};
    }
  }
  return {};
}

const Flag* current_spelling(const Subcommand& subcommand, const Flag* flag) {
  return flag == nullptr || flag->replaced_by.empty() ? flag
                                                      : find_flag(subcommand, flag->replaced_by);
}

void add_flag(PartialLine& line, const Flag& flag, std::string value) {
  line.flags.emplace_back(flag.name, std::move(value));
  if (flag.is_action) {
    line.action = flag.name;
  }
}

void add_operand(PartialLine& line, const std::string& word) {
  const Flag* flag = find_flag(*line.subcommand, word);
  if (flag != nullptr && flag->is_action && line.action.empty() && line.operands.empty()) {
    line.action = flag->name;
  } else {
    line.operands.push_back(word);
  }
}

void place_cursor(PartialLine& line, const Flag* awaiting, const std::string& word) {
  line.flag = awaiting;
  line.typed = word;
  if (awaiting == nullptr && word.starts_with("--") && !line.words_after_dashes) {
    const auto [flag, value_start] = read_flag_word(*line.subcommand, word);
    if (value_start != std::string::npos) {
      line.flag = current_spelling(*line.subcommand, flag);
      line.lead = word.substr(0, value_start);
      line.typed = word.substr(value_start);
    }
  }
}

} // namespace

std::optional<std::string> PartialLine::value(std::string_view name) const {
  const auto found = std::ranges::find(flags, name, &decltype(flags)::value_type::first);
  return found == flags.end() ? std::nullopt : std::optional(found->second);
}

PartialLine read_partial_line(const Subcommand& subcommand, std::span<const std::string> words,
                              size_t cursor) {
  PartialLine line{.subcommand = &subcommand};
  const Flag* awaiting = nullptr;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const Flag* owner = std::exchange(awaiting, nullptr);
    if (owner != nullptr && owner->takes_if != nullptr &&
        (i == cursor ? word.starts_with('-') : !owner->takes_if(word))) {
      owner = nullptr;
    }
    if (i == cursor) {
      place_cursor(line, owner, word);
    } else if (owner != nullptr) {
      add_flag(line, *owner, word);
    } else if (word == "--") {
      if (i < cursor) {
        line.words_after_dashes = cursor - i - 1;
        place_cursor(line, nullptr, words[cursor]);
      }
      break;
    } else if (word.size() < 2 || word[0] != '-') {
      add_operand(line, word);
    } else if (const auto [given, value_start] = read_flag_word(subcommand, word); given) {
      const Flag* flag = current_spelling(subcommand, given);
      if (flag->value.empty()) {
        add_flag(line, *flag, "");
      } else if (value_start != std::string::npos) {
        add_flag(line, *flag, word.substr(value_start));
      } else {
        awaiting = flag;
      }
    }
  }
  return line;
}

} // namespace beck::cmd
