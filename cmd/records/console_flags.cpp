#include "cmd/records/console_flags.h"

#include "cmd/cli/client_flags.h"
#include "cmd/cli/output.h"

namespace beck::cmd {
namespace {

constexpr Flag console_flags[] = {
    {.name = "key-separator",
     .letter = 'K',
     .value = "TEXT",
     .help = "Print each key and this text before the value."},
    {.name = "format",
     .letter = 'f',
     .value = "FORMAT",
     .help = "Print this for each record: %t topic, %p partition, %o offset, %T timestamp, %k "
             "key, %s value, %K and %S their lengths, %R the value's in binary, %h headers."},
    json_flag,
    {.name = "formatter-property",
     .value = "KEY=VALUE",
     .help = "What is printed: print.timestamp, print.partition, print.offset, print.delivery, "
             "print.headers, "
             "print.key, print.value, key.separator, line.separator, headers.separator, "
             "null.literal, and key., value. or headers.deserializer.",
     .repeats = true},
    {.name = "formatter-config", .value = "FILE", .help = "A file of formatter properties."},
    {.name = "formatter", .value = "CLASS", .help = "One of Kafka's formatter classes."},
    {.name = "key-deserializer", .value = "CLASS", .help = "One of Kafka's classes, for keys."},
    {.name = "value-deserializer", .value = "CLASS", .help = "The same for values."},
    {.name = "enable-systest-events", .help = "Print shutdown_complete at the end."},
    {.name = "property", .value = "KEY=VALUE", .replaced_by = "formatter-property"},
    {.name = "consumer-property", .value = "KEY=VALUE", .replaced_by = "command-property"},
};

} // namespace

std::vector<Flag> with_console_flags(std::vector<Flag> flags) {
  flags.insert(flags.end(), std::begin(console_flags), std::end(console_flags));
  return with_client_flags(std::move(flags));
}

Status merge_group(const Arguments& arguments, Properties& properties) {
  std::set<std::string> groups;
  if (const auto group = arguments.value("group")) {
    groups.insert(*group);
  }
  BECK_ASSIGN(const Properties on_command_line, arguments.properties("command-property"));
  // One from $BECK_CLIENT_CONFIG is only a default.
  if (on_command_line.contains("group.id") ||
      (arguments.has("command-config") && properties.contains("group.id"))) {
    groups.insert(properties["group.id"]);
  }
  if (const auto path = arguments.value("command-config");
      path && on_command_line.contains("group.id")) {
    BECK_ASSIGN(Properties in_file, read_properties(*path));
    groups.insert(in_file.emplace("group.id", properties["group.id"]).first->second);
  }
  if (groups.size() > 1) {
    return usage_error("--group and the group.id settings disagree: '{}'",
                       fmt::join(groups, "', '"));
  }
  if (!groups.empty()) {
    properties["group.id"] = *groups.begin();
  }
  return {};
}

Result<Formatter> formatter_from(const Arguments& arguments) {
  for (const std::string_view flag : {"json", "format", "exec"}) {
    BECK_TRY(arguments.excludes(flag, {"json", "format", "formatter", "formatter-property",
                                       "formatter-config", "key-separator", "key-deserializer",
                                       "value-deserializer"}));
  }
  const bool is_terminal = Output::is_terminal();
  if (arguments.has("json")) {
    return make_json_formatter(is_terminal);
  }
  if (const auto format = arguments.value("format")) {
    return make_template_formatter(*format, is_terminal);
  }
  Properties from_flags;
  if (const auto separator = arguments.value("key-separator")) {
    from_flags = {{"print.key", "true"}, {"key.separator", unescape(*separator)}};
  }
  for (const std::string part : {"key", "value"}) {
    if (const auto name = arguments.value(part + "-deserializer"); name && !name->empty()) {
      from_flags[part + ".deserializer"] = *name;
    }
  }
  BECK_ASSIGN(auto properties, PluginProperties::load(arguments, "formatter-config",
                                                      std::move(from_flags), "formatter-property"));
  BECK_ASSIGN(Formatter formatter, make_kafka_formatter(arguments.value("formatter").value_or(""),
                                                        properties, is_terminal));
  properties.warn_of_unread("formatter");
  return formatter;
}

} // namespace beck::cmd
