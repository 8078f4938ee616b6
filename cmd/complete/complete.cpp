#include "cmd/complete/complete.h"

#include "base/file_system.h"
#include "client/admin/configs.h"
#include "client/admin/groups.h"
#include "client/admin/topics.h"
#include "cmd/cli/admin_connection.h"
#include "cmd/cli/client_flags.h"
#include "cmd/cli/output.h"
#include "cmd/cli/scanner.h"
#include "cmd/complete/partial_line.h"
#include "config/setting.h"
#include "protocol/constants.h"

#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace beck::cmd {
namespace {

constexpr const char* broker_patience_ms = "700";
/// For what the client's timeouts do not cover, such as a name server or a file that is a pipe.
constexpr unsigned patience_seconds = 2;

/// The values that help gives only in prose, by the flag's name.
constexpr std::pair<std::string_view, std::string_view> flag_choices[] = {
    {"compression-codec", "none,gzip,snappy,lz4,zstd"},
    {"entity-type", "topics,groups,brokers,broker-loggers,users,clients,ips,client-metrics"},
    {"isolation-level", "read_committed,read_uncommitted"},
    {"offset", "earliest,latest"},
    {"request-required-acks", "0,1,all"},
    {"time", "latest,earliest,max-timestamp,earliest-local,latest-tiered,earliest-pending-upload"},
};

class Answer {
public:
  /// `lead` and `typed` make up the word at the cursor, and offers continue `typed`.
  Answer(std::string lead, std::string typed) : lead_(std::move(lead)), typed_(std::move(typed)) {}

  const std::string& typed() const { return typed_; }
  /// Takes what is typed up to and including this position as settled.
  void settle(size_t position) {
    lead_ += typed_.substr(0, position + 1);
    typed_.erase(0, position + 1);
  }

  void leave_to_shell(std::string_view kind) { kind_ = kind; }

  /// A name with a control character would break the answer's lines, or upset the terminal.
  void offer(std::string_view word, std::string_view description = "") {
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
    const bool has_c1_control = std::ranges::adjacent_find(word, [](uint8_t first, uint8_t next) {
                                  return first == 0xc2 && next >= 0x80 && next < 0xa0;
                                }) != word.end();
    if (!word.empty() && word.starts_with(typed_) && std::ranges::none_of(word, is_control) &&
        !has_c1_control) {
      lines_ +=
          fmt::format("{}{}\t{}\n", lead_, word, description.substr(0, description.find(". ")));
    }
  }

  void offer_each(std::string_view list) {
    for (const std::string_view word : split(list, ',')) {
      offer(word);
    }
  }

  bool is_empty() const { return lines_.empty(); }
  void print(Output& output) const { output.print("{}\n{}", kind_, lines_); }

private:
  std::string lead_;
  std::string typed_;
  std::string_view kind_ = "words";
  std::string lines_;
};

/// To the broker that the finished line would ask.
Result<std::unique_ptr<client::Admin>> connect(const PartialLine& line) {
  if (find_flag(*line.subcommand, "bootstrap-server") == nullptr) {
    return failure("{} asks no broker", line.subcommand->name);
  }
  const Subcommand client{.flags = with_client_flags({})};
  std::vector<std::string> words;
  for (const auto& [name, value] : line.flags) {
    if (std::ranges::count(client.flags, name, &Flag::name) > 0) {
      words.push_back(fmt::format("--{}={}", name, value));
    }
  }
  BECK_ASSIGN(const Arguments arguments, Arguments::parse(client, words));
  return connect_admin(arguments, {{"socket.connection.setup.timeout.ms", broker_patience_ms},
                                   {"request.timeout.ms", broker_patience_ms},
                                   {"default.api.timeout.ms", broker_patience_ms}});
}

Status offer_topics(const PartialLine& line, Answer& answer) {
  if (line.action == "create") {
    return {};
  }
  BECK_ASSIGN(const auto admin, connect(line));
  BECK_ASSIGN(const client::Topics topics, client::list_topics(*admin));
  for (const auto& [name, topic] : topics) {
    if (!topic.is_internal || !answer.typed().empty()) {
      answer.offer(name);
    }
  }
  return {};
}

Status offer_groups(const PartialLine& line, Answer& answer) {
  BECK_ASSIGN(const auto admin, connect(line));
  BECK_ASSIGN(const auto groups, client::list_groups(*admin));
  for (const client::GroupListing& group : groups) {
    if (group.is_consumer_group) {
      answer.offer(group.id);
    }
  }
  return {};
}

/// The type of entity that a line of `configs` is about.
std::string entity_type(const PartialLine& line) {
  for (const std::string type : {"group", "broker", "broker-logger", "user", "client", "ip"}) {
    if (line.value(type) || line.value(type + "-defaults")) {
      return type + "s";
    }
  }
  return line.value("client-metrics") ? "client-metrics"
                                      : line.value("entity-type").value_or("topics");
}

Status offer_entities(const PartialLine& line, Answer& answer) {
  const std::string type = entity_type(line);
  if (type == "groups") {
    return offer_groups(line, answer);
  }
  return type == "topics" ? offer_topics(line, answer) : Status();
}

const config::Setting* find_setting(std::string_view type, std::string_view name) {
  if (type == "topics") {
    return config::find_topic_setting(name);
  }
  return type == "brokers" ? config::find_broker_setting(name) : nullptr;
}

/// The broker may be Kafka, which has settings that the table lacks.
Status offer_entity_settings(const PartialLine& line, std::string_view type,
                             std::string_view suffix, Answer& answer) {
  const std::map<std::string_view, int8_t> resource_types = {
      {"topics", protocol::resource_type::topic},
      {"brokers", protocol::resource_type::broker},
      {"groups", protocol::resource_type::group}};
  std::optional<std::string> name = line.value(type.substr(0, type.size() - 1));
  name = name ? name : line.value("entity-name");
  name = name || line.operands.empty() ? name : line.operands.front();
  if (line.subcommand->name != "configs" || !name || !resource_types.contains(type)) {
    return failure("the line names nothing that has settings");
  }
  const client::ConfigResource resource{resource_types.at(type), *name};
  BECK_ASSIGN(const auto admin, connect(line));
  BECK_ASSIGN(const client::Config entries, client::describe_config(*admin, resource));
  for (const client::ConfigEntry& entry : entries) {
    if (line.flag->name != "delete-config" || client::is_set_on(resource, entry)) {
      const config::Setting* setting = find_setting(type, entry.name);
      answer.offer(entry.name + std::string(suffix), setting != nullptr ? setting->summary : "");
    }
  }
  return {};
}

void offer_settings(const PartialLine& line, Answer& answer) {
  const std::string type = line.subcommand->name == "serve" ? "brokers" : entity_type(line);
  const size_t comma = answer.typed().rfind(',');
  if (comma != std::string::npos && line.flag->value.ends_with(",...")) {
    answer.settle(comma);
  }
  if (const size_t equals = answer.typed().find('='); equals != std::string::npos) {
    if (const config::Setting* setting = find_setting(type, answer.typed().substr(0, equals))) {
      answer.settle(equals);
      answer.offer_each(setting->type == config::Type::boolean ? "true,false" : setting->choices);
    }
    return;
  }
  const std::string suffix = line.flag->value.starts_with("KEY=") ? "=" : "";
  if (offer_entity_settings(line, type, suffix, answer) ||
      (type != "topics" && type != "brokers")) {
    return;
  }
  for (const config::Setting& setting :
       type == "topics" ? config::topic_settings() : config::honoured_broker_settings()) {
    if (!setting.is_hidden) {
      answer.offer(std::string(setting.name) + suffix, setting.summary);
    }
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
  if (placeholder.find("FILE") != std::string_view::npos) {
    answer.leave_to_shell("files");
  } else if (placeholder == "DIR") {
    answer.leave_to_shell("directories");
  }
  return {};
}

Status offer_values(const PartialLine& line, Answer& answer) {
  const std::string_view name = line.flag->name;
  for (const auto& [flag, choices] : flag_choices) {
    if (flag == name) {
      answer.offer_each(choices);
    }
  }
  if (name == "topic" || name == "include") {
    return offer_topics(line, answer);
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
      const std::string_view word =
          words[position].substr(words[position].starts_with('[') ? 1 : 0);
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
        answer.offer(fmt::format("--{}", flag->name), flag->help);
      }
    }
    return {};
  }
  if (line.action.empty() && std::ranges::any_of(subcommand.flags, &Flag::is_action)) {
    for (const Flag& flag : subcommand.flags) {
      if (flag.is_action) {
        answer.offer(flag.name, flag.help);
      }
    }
    return {};
  }
  if (line.operands.size() >= subcommand.max_operands) {
    return {};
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
    const std::string script(subcommand.script);
    if (!script.empty() && (program == script || program == script + ".sh")) {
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
  answer.print(output);
  return {};
}

} // namespace beck::cmd
