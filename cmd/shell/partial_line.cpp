#include "cmd/shell/partial_line.h"

#include "cmd/cli/scanner.h"

#include <algorithm>

namespace beck::cmd {
namespace {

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
  const Flag* flag = find_action(*line.subcommand, word);
  if (flag != nullptr && line.action.empty() && line.operands.empty()) {
    line.action = flag->name;
  } else {
    line.operands.push_back(word);
  }
}

void place_cursor(PartialLine& line, const Flag* awaiting, const std::string& word) {
  line.flag = awaiting;
  line.typed = word;
  if (awaiting == nullptr && word.starts_with("--") && !line.words_after_dashes) {
    if (const auto read = read_flag_word(*line.subcommand, word); read && read->value) {
      line.flag = current_spelling(*line.subcommand, read->flags.back());
      line.lead = word.substr(0, word.size() - read->value->size());
      line.typed = *read->value;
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
    } else if (const auto read = read_flag_word(subcommand, word)) {
      const Flag* flag = current_spelling(subcommand, read->flags.back());
      if (flag->value.empty()) {
        add_flag(line, *flag, "");
      } else if (read->value) {
        add_flag(line, *flag, std::string(*read->value));
      } else {
        awaiting = flag;
      }
    }
  }
  return line;
}

} // namespace beck::cmd
