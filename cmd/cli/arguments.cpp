#include "cmd/cli/arguments.h"

#include "base/nearest_match.h"
#include "client/setting_names.h"
#include "cmd/cli/output.h"
#include "cmd/cli/scanner.h"

#include <algorithm>
#include <fmt/format.h>

namespace beck::cmd {

Result<Arguments> Arguments::parse(const Subcommand& subcommand,
                                   const std::vector<std::string>& words) {
  BECK_ASSIGN(ScannedWords scanned, scan_words(subcommand, words));
  Arguments arguments(subcommand);
  for (auto& [flag, value] : scanned.flags) {
    BECK_TRY(arguments.add(*flag, std::move(value)));
  }
  // Before the operands, one of which is the value in `-X sasl.password SECRET`.
  if (find_flag(subcommand, "command-property") != nullptr) {
    BECK_TRY(arguments.properties("command-property"));
  }
  BECK_TRY(arguments.add_operands(std::move(scanned.operands), scanned.after_dashes));
  return arguments;
}

Status Arguments::add(const Flag& given, std::string value) {
  const Flag* flag = &given;
  if (!given.replaced_by.empty()) {
    flag = find_flag(*subcommand_, given.replaced_by);
    BECK_INVARIANT(flag != nullptr);
    if (!has(flag->name)) {
      print_notice(fmt::format("--{} is deprecated; use --{}", given.name, flag->name));
    }
  }
  if (!flag->value.empty() && !flag->repeats && has(flag->name)) {
    return usage_error("--{} may be given only once", flag->name);
  }
  if (flag->is_action) {
    if (!action_.empty() && action_ != flag->name) {
      return usage_error("--{} and --{} are two actions; choose one", action_, flag->name);
    }
    action_ = flag->name;
  }
  occurrences_.push_back({flag->name, std::move(value)});
  return {};
}

Status Arguments::add_operands(std::vector<std::string> words,
                               const std::vector<std::string>& literal) {
  std::vector<std::string_view> actions;
  for (const Flag* flag : all_flags(*subcommand_)) {
    if (flag->is_action) {
      actions.push_back(flag->name);
    }
  }
  // Beside an action flag too, so that `topics describe t --delete` deletes nothing.
  if (const Flag* action = words.empty() ? nullptr : find_action(*subcommand_, words[0]);
      action != nullptr && (action_.empty() || action->name == words[0])) {
    BECK_TRY(add(*action, ""));
    words.erase(words.begin());
  }
  const bool has_secret = std::ranges::any_of(
      occurrences_, [](const Occurrence& each) { return client::assigns_secret(each.value); });
  const auto quoted = [&](const std::string& word) {
    return has_secret ? "(not shown, as it may be part of a secret that lacks its quotes)"
                      : fmt::format("'{}'", word);
  };
  if (action_.empty() && !actions.empty() && !words.empty()) {
    const std::string hint = suggestion(words[0], actions);
    return usage_error("{}{} is not an action of {}{}", has_secret ? "a word " : "",
                       quoted(words[0]), subcommand_->name,
                       hint.empty() ? fmt::format("; it has {}", fmt::join(actions, ", ")) : hint);
  }
  operands_ = std::move(words);
  auto& target = subcommand_->takes_command ? command_ : operands_;
  target.insert(target.end(), literal.begin(), literal.end());
  if (operands_.size() > subcommand_->max_operands) {
    return usage_error("unexpected argument {}; {}see 'beck {} --help'",
                       quoted(operands_[subcommand_->max_operands]),
                       subcommand_->name == "produce" ? "give a file on standard input, as <FILE; "
                                                      : "",
                       subcommand_->name);
  }
  return {};
}

bool Arguments::has_any(Names flags) const {
  return std::ranges::any_of(flags, [&](std::string_view flag) { return has(flag); });
}

std::optional<std::string> Arguments::value(std::string_view flag) const {
  const std::vector<std::string> all = values(flag);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::vector<std::string> Arguments::values(std::string_view flag) const {
  BECK_INVARIANT(find_flag(*subcommand_, flag) != nullptr);
  std::vector<std::string> found;
  for (const Occurrence& occurrence : occurrences_) {
    if (occurrence.flag == flag) {
      found.push_back(occurrence.value);
    }
  }
  return found;
}

Result<std::optional<int64_t>> Arguments::number_between(std::string_view flag, int64_t min,
                                                         int64_t max) const {
  const std::optional<std::string> text = value(flag);
  if (!text) {
    return std::nullopt;
  }
  const std::optional<int64_t> parsed = parse_number<int64_t>(*text);
  if (!parsed) {
    return usage_error("--{} takes a whole number, not '{}'", flag, *text);
  }
  if (*parsed < min) {
    return usage_error("--{} must be at least {}, not {}", flag, min, *text);
  }
  if (*parsed > max) {
    return usage_error("--{} must be at most {}, not {}", flag, max, *text);
  }
  return parsed;
}

Result<Properties> Arguments::properties(std::string_view flag) const {
  Properties found;
  for (const std::string& assignment : values(flag)) {
    const auto property = parse_property(assignment);
    if (!property) {
      // The text is not repeated, since it may be a password.
      return usage_error("each --{} takes KEY=VALUE, as one word", flag);
    }
    found[property->first] = property->second;
  }
  return found;
}

Arguments Arguments::renamed(
    std::initializer_list<std::pair<std::string_view, std::string_view>> names) const {
  Arguments result(*subcommand_);
  for (const auto& [old_name, new_name] : names) {
    for (const std::string& value : values(old_name)) {
      result.imply(new_name, value);
    }
  }
  return result;
}

Status Arguments::at_most_one_of(Names flags) const {
  for (const std::string_view flag : flags) {
    BECK_TRY(excludes(flag, flags));
  }
  return {};
}

Status Arguments::excludes(std::string_view flag, Names others) const {
  for (const std::string_view other : others) {
    if (has(other) && has(flag) && other != flag) {
      return usage_error("--{} cannot be used with --{}", flag, other);
    }
  }
  return {};
}

Status Arguments::needs_one_of(std::string_view flag, Names others) const {
  if (has(flag) && !has_any(others)) {
    return usage_error("--{} needs --{}", flag, fmt::join(others, " or --"));
  }
  return {};
}

} // namespace beck::cmd
