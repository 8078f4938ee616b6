#include "base/exit_status.h"
#include "base/file_system.h"
#include "base/text.h"
#include "client/setting_names.h"
#include "cmd/cli/name_defaults.h"
#include "cmd/cli/output.h"
#include "cmd/cli/scanner.h"
#include "cmd/shell/names.h"
#include "cmd/subcommands.h"

#include <algorithm>
#include <csignal>
#include <fcntl.h>
#include <map>
#include <unistd.h>

namespace beck::cmd {
namespace {

/// For what the client's timeouts do not cover, such as a name server or a file that is a pipe.
constexpr unsigned patience_seconds = 2;

/// A menu of completions has room for one sentence of a flag's help.
std::string_view first_sentence(std::string_view text) {
  const size_t end = text.find(". ");
  return end == text.npos ? text : text.substr(0, end + 1);
}

/// The settings that the subcommand's kind of client honours, or after `=` the values of one.
void offer_client_settings(const PartialLine& line, Answer& answer) {
  using enum client::ClientKind;
  const std::string_view tool = line.subcommand->name;
  const bool consumes = tool == "consume" || tool == "consumer-perf-test";
  const std::map<client::ClientKind, bool> is_read = {
      {any, true},
      {producer, tool.starts_with("produce")},
      {consumer, consumes},
      {share_consumer, tool == "share-consume"},
      {either_consumer, consumes || tool == "share-consume"}};
  for (const client::SettingName& setting : client::setting_names()) {
    if (!is_read.at(setting.kind)) {
      continue;
    }
    const std::string start = fmt::format("{}=", setting.name);
    if (answer.typed().starts_with(start)) {
      answer.settle(setting.name.size());
      answer.offer_each(setting.choices);
      return;
    }
    answer.offer(start);
  }
}

/// By what help calls the value: TOPIC, GROUP, FILE and so on.
Status offer_for_placeholder(const PartialLine& line, std::string_view placeholder,
                             Answer& answer) {
  if (placeholder.starts_with("TOPIC")) {
    return offer_topics(line, answer);
  }
  if (placeholder.starts_with("GROUP")) {
    return offer_groups(line, answer);
  }
  if (placeholder.starts_with("SUBJECT")) {
    return offer_subjects(line, answer);
  }
  if (placeholder == "PROFILE") {
    return offer_profiles(answer);
  }
  const std::string_view tool = line.subcommand->name;
  if (placeholder == "ID" && (tool == "transactions" || tool == "produce" || tool == "acls")) {
    return offer_transactional_ids(line, answer);
  }
  if (placeholder.find("FILE") != std::string_view::npos) {
    answer.leave_to_shell("files");
  } else if (placeholder.starts_with("DIR")) {
    answer.leave_to_shell("directories");
  }
  return {};
}

Status offer_values(const PartialLine& line, Answer& answer) {
  const std::string_view name = line.flag->name;
  if (!line.flag->choices.empty()) {
    answer.offer_each(line.flag->choices);
  }
  if (name == "topic" || name == "include") {
    return offer_topics(line, answer);
  }
  if (name == "command-property") {
    offer_client_settings(line, answer);
    return {};
  }
  if (name == "entity-name") {
    return offer_entities(line, answer);
  }
  if (line.flag->value.starts_with("KEY") &&
      (name.ends_with("config") || name == "set" || name == "override")) {
    offer_settings(line, answer);
    return {};
  }
  return offer_for_placeholder(line, line.flag->value, answer);
}

/// The word that follows the action, or else comes first, in one of the usual forms.
std::string_view operand_placeholder(const PartialLine& line) {
  const size_t position = line.action.empty() ? 0 : 1;
  for (const std::string_view form : line.subcommand->usage) {
    const std::vector<std::string_view> words = split(form, ' ');
    if (words.size() > position && (position == 0 || words[0] == line.action)) {
      // "DIR [TOPIC]..."
      const bool takes_topics = !line.operands.empty() && words.size() > position + 1 &&
                                words[position + 1] == "[TOPIC]...";
      std::string_view word = words[takes_topics ? position + 1 : position];
      word.remove_prefix(word.starts_with('[') ? 1 : 0);
      if (!word.starts_with('-')) {
        return word;
      }
    }
  }
  return "";
}

Status offer_for(const PartialLine& line, Answer& answer) {
  const Subcommand& subcommand = *line.subcommand;
  if (line.words_after_dashes && subcommand.takes_command) {
    answer.leave_to_shell(line.words_after_dashes == 0U ? "commands" : "files");
    return {};
  }
  if (line.flag != nullptr) {
    BECK_TRY(offer_values(line, answer));
    // The word after a flag whose value is optional may be an operand instead.
    if (line.flag->takes_if == nullptr || !line.lead.empty() || !answer.is_empty()) {
      return {};
    }
  }
  if (line.typed.starts_with('-') && !line.words_after_dashes) {
    for (const Flag* flag : all_flags(subcommand)) {
      if (flag->replaced_by.empty()) {
        answer.offer(fmt::format("--{}", flag->name), first_sentence(flag->help));
      }
    }
    return {};
  }
  const std::vector<const Flag*> flags = all_flags(subcommand);
  if (line.action.empty() && std::ranges::any_of(flags, &Flag::is_action)) {
    for (const Flag* flag : flags) {
      if (flag->is_action) {
        answer.offer(flag->name, first_sentence(flag->help));
      }
    }
    return {};
  }
  if (line.operands.size() >= subcommand.max_operands) {
    return {};
  }
  if (subcommand.name == "schemas" && !line.operands.empty()) {
    return offer_for_placeholder(line, line.action == "add" || line.action == "check" ? "FILE" : "",
                                 answer);
  }
  return subcommand.name == "configs"
             ? offer_entities(line, answer)
             : offer_for_placeholder(line, operand_placeholder(line), answer);
}

Answer answer_for(const Subcommand& subcommand, std::span<const std::string> words, size_t cursor) {
  const PartialLine line = read_partial_line(subcommand, words, cursor);
  Answer answer(line.lead, line.typed);
  // A broker that does not answer has nothing to offer, which is no reason to spoil the prompt.
  static_cast<void>(offer_for(line, answer));
  return answer;
}

/// `words` start with the program, and `cursor` is above 0.
Answer answer_for(std::span<const Subcommand> subcommands, std::span<const std::string> words,
                  size_t cursor) {
  const std::string_view program = file_name_of(words[0]);
  for (const Subcommand& subcommand : subcommands) {
    if (stands_in_for(subcommand, program)) {
      return answer_for(subcommand, words.subspan(1), cursor - 1);
    }
    if (cursor > 1 && words[1] == subcommand.name) {
      return answer_for(subcommand, words.subspan(2), cursor - 2);
    }
  }
  Answer answer("", words[cursor]);
  if (cursor == 1 && words[1].starts_with('-')) {
    answer.offer_each("--help,--version");
  } else if (cursor == 1 || (cursor == 2 && words[1] == "help")) {
    for (const Subcommand& subcommand : subcommands) {
      answer.offer(subcommand.name, subcommand.summary);
    }
  }
  return answer;
}

} // namespace

Status complete(std::span<const Subcommand> subcommands, std::span<const std::string> words,
                Output& output) {
  const size_t cursor = words.empty() ? 0 : parse_number<size_t>(words[0]).value_or(0);
  if (cursor == 0 || cursor >= words.size() - 1) {
    return usage_error("__complete takes INDEX PROGRAM WORD..., with the index of a WORD");
  }
  ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
  std::signal(SIGALRM, [](int) { ::_exit(0); });
  ::alarm(patience_seconds);
  const Answer answer = answer_for(subcommands, words.subspan(1), cursor);
  ::alarm(0);
  output.write(answer.text());
  return {};
}

} // namespace beck::cmd
