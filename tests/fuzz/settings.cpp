#include "base/text.h"
#include "client/consumer/consumer_settings.h"
#include "client/librdkafka_settings.h"
#include "client/producer/producer_settings.h"
#include "client/setting_names.h"
#include "client/share/share_settings.h"
#include "client/unknown_settings.h"
#include "config/address_limits.h"
#include "config/group_config.h"
#include "config/log_config.h"
#include "config/node_config.h"
#include "config/settings_file.h"
#include "parser.h"
#include "pipeline/definition/definition_file.h"
#include "pipeline/definition/definition_text.h"

// Files of settings, single values, and what a node, a topic, a group or a client makes of them.

namespace beck::fuzz {
namespace {

using namespace config;
using namespace std::string_literals;

/// Each part of its input is a setting: two bytes that choose among `usual`, and then the value.
/// So no mutation is wasted on a name. The seeds are each of `usual` alone, and `examples`.
Parser parser_of(std::string name, bool (*read)(const Properties&), const Properties& usual,
                 const std::vector<Properties>& examples = {}) {
  std::vector<std::string> names;
  for (const auto& [key, value] : usual) {
    names.push_back(key);
  }
  Parser parser{std::move(name), [names, read](ByteView input) {
                  Properties properties;
                  while (!input.empty()) {
                    ByteView part = take_part(input);
                    const size_t high = take_byte(part);
                    const size_t index = (high << 8 | take_byte(part)) % names.size();
                    properties[names[index]] = part;
                  }
                  return read(properties);
                }};
  const auto part_for = [&](const auto& setting) {
    const auto found = std::ranges::find(names, setting.first);
    BECK_INVARIANT(found != names.end());
    Bytes part;
    append_big_endian(part, static_cast<uint16_t>(found - names.begin()));
    return part + setting.second;
  };
  std::ranges::transform(usual, std::back_inserter(parser.seeds), part_for);
  for (const Properties& example : examples) {
    std::vector<Bytes> parts;
    std::ranges::transform(example, std::back_inserter(parts), part_for);
    parser.seeds.push_back(joined(parts));
  }
  return parser;
}

Properties defaults_of(std::span<const Setting> table) {
  Properties defaults;
  for (const Setting& setting : table) {
    defaults.emplace(setting.name, setting.default_value != nullptr ? setting.default_value : "1");
  }
  return defaults;
}

void check_printed_values(const Properties& properties, const Setting* (*find)(std::string_view)) {
  for (const auto& [name, text] : properties) {
    const Setting* setting = find(name);
    if (const auto value = setting != nullptr ? parse_value(*setting, text) : Error()) {
      BECK_INVARIANT(must(parse_value(*setting, *value)) == *value);
    }
  }
}

bool read_node(const Properties& properties) {
  check_printed_values(properties, find_prefixed_setting);
  auto node = NodeConfig::from(properties);
  if (node) {
    const BrokerSettings settings{.fixed = node->settings};
    LogConfig::resolve(settings, {});
    GroupConfig::resolve(settings, {});
    inter_broker_listener(settings);
    std::ignore = override_listener(node->settings, "listeners", {"localhost", 1});
  }
  return is_ok(node);
}

// A metadata log that Kafka wrote can hold any override, so those that fail are resolved too.

bool read_topic(const Properties& overrides) {
  check_printed_values(overrides, find_topic_setting);
  is_throttled(LogConfig::resolve({}, overrides).throttled_as_leader, 0, NodeId(1));
  return is_ok(check_topic_overrides(overrides));
}

bool read_group(const Properties& overrides) {
  check_printed_values(overrides, find_group_setting);
  GroupConfig::resolve({}, overrides);
  return is_ok(check_group_overrides({}, overrides));
}

bool read_client(const Properties& properties) {
  // TLS would open the files that its settings name.
  const auto protocol = properties.find("security.protocol");
  if (protocol != properties.end() && to_lower(protocol->second).find("ssl") != std::string::npos) {
    return false;
  }
  std::ignore = client::with_java_names(properties);
  std::ignore = client::check_unknown_settings(properties);
  std::ignore = client::ProducerSettings::parse(properties);
  std::ignore = client::ConsumerSettings::parse(properties);
  std::ignore = client::ShareSettings::parse(properties);
  return is_ok(client::ClientSettings::parse(properties));
}

bool read_assignment(ByteView input) {
  client::assigns_secret(input);
  suggest_topic_setting(input);
  const auto setting = parse_property(input);
  return setting && check_dynamic_broker_setting(setting->first, setting->second);
}

bool read_environment(ByteView input) {
  const std::string variable(input);
  const char* variables[] = {variable.c_str(), nullptr};
  return !settings_in_environment(variables).empty();
}

bool read_address(ByteView input) {
  const auto address = Address::parse(input);
  BECK_INVARIANT(!address || must(Address::parse(address->to_string())) == *address);
  return is_ok(address);
}

bool read_cluster_definition(ByteView input) {
  using namespace pipeline::definition;
  const auto cluster = parse_definition(input, ".");
  if (cluster) {
    const std::string text = to_toml(*cluster);
    BECK_INVARIANT(to_toml(must(parse_definition(text, "."))) == text);
  }
  return is_ok(cluster);
}

Parser definition_parser() {
  constexpr const char* topics = R"([brokers.config]
log.retention.ms = "7d"
[groups."a b"]
config.c = 0.5
[topics."a.b"]
partitions = 2
replication-factor = 1
value-schema = "a.avsc"
records = "r"
records-format = "json"
config = { "a.bytes" = "1GiB", b = ["c", 1] })";
  constexpr const char* policies = R"([[acls]]
principal = "User:a"
topic = ["t", "u"]
pattern = "prefixed"
operations = ["Read", "ALL"]
host = "::1"
permission = "deny"
[[quotas]]
user = "a"
client-defaults = true
config.producer_byte_rate = "1KB")";
  constexpr const char* schemas = R"(registry.compatibility = "FULL"
subjects.":.c:s".compatibility = "none"
[[subjects.s.versions]]
type = "avro"
schema = '"int"'
references = [{ name = "n", subject = "t", version = 1 }]
metadata = '{"properties":{"a":"b"}}')";
  return {"cluster definition", read_cluster_definition, {topics, policies, schemas}};
}

Parser node_parser() {
  const Properties in_cluster = {
      {"process.roles", "broker,controller"},
      {"node.id", "1"},
      {"listeners", "PLAINTEXT://:9092,IN://[::1]:9094,CONTROLLER://localhost:9093"},
      {"advertised.listeners", "PLAINTEXT://a:9092,IN://b:9094"},
      {"listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,IN:SASL_SSL,CONTROLLER:SSL"},
      {"inter.broker.listener.name", "IN"},
      {"controller.listener.names", "CONTROLLER"},
      {"controller.quorum.voters", "1@localhost:9093,2@b:9093"},
      {"log.dirs", "/a,/b/"}};
  const Properties mere_broker = {{"process.roles", "broker"},
                                  {"node.id", "4"},
                                  {"controller.listener.names", "CONTROLLER"},
                                  {"controller.quorum.bootstrap.servers", "a:9093,b:9093"}};
  Properties usual = {{"listener.name.plaintext.ssl.client.auth", "required"},
                      {"listener.name.plaintext.plain.connections.max.reauth.ms", "1"}};
  for (const auto table : broker_setting_tables()) {
    usual.merge(defaults_of(table));
  }
  return parser_of("node", read_node, usual, {in_cluster, mere_broker});
}

Parser client_parser() {
  Properties usual = {{"bootstrap.servers", "a:9092,[::1]:9092"},
                      {"auto.offset.reset", "by_duration:P1DT2H"}};
  for (const client::SettingName& setting : client::setting_names()) {
    usual.emplace(setting.name, setting.choices.empty() ? "1" : split(setting.choices, ',')[0]);
  }
  return parser_of("client", read_client, usual, {{{"group.id", "g"}, {"client.id", "c"}}});
}

} // namespace

Target settings() {
  return {
      {"properties",
       [](ByteView input) { return is_ok(parse_properties(input)); },
       {"# comment\na=b\nc : d\\\n  e\r\n! comment\nf\\ g \\u00e9\\ud83d\\ude00\\t\n",
        "\xff\xfe\x61\0=\0b\0"s, "a=\xe9"}},
      {"TOML",
       [](ByteView input) { return is_ok(parse_toml(input)); },
       {"node.id = 1\n[log]\ndirs = [\"/a\", '/b']\nratio = 0.5\nx = { y = true }\n",
        "[[a]]\nb = 1979-05-27T07:32:00Z\nc = \"\"\"\nd\\u00e9\"\"\"\ne = [[0x1f], [inf]]"}},
      {"environment", read_environment, {"KAFKA_LOG_DIRS=/a", "KAFKA_A__B___C=d"}},
      {"assignment",
       read_assignment,
       {"log.retention.ms=1", "listener.name.in.plain.sasl.jaas.config=M required password=a;"}},
      {"address", read_address, {"localhost:9092", "[::1]:9092", ":0"}},
      {"address limits",
       [](ByteView input) { return is_ok(parse_address_limits(input)); },
       {"127.0.0.1:10, ::1:5"}},
      node_parser(),
      parser_of("topic", read_topic, defaults_of(topic_settings()),
                {{{"leader.replication.throttled.replicas", "0:1,1:2"},
                  {"cleanup.policy", "compact,delete"}}}),
      parser_of("group", read_group, defaults_of(group_settings()),
                {{{"share.auto.offset.reset", "by_duration:PT1H"}}}),
      client_parser(),
      definition_parser(),
  };
}

} // namespace beck::fuzz
