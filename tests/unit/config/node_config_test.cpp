#include "config/log_config.h"
#include "config/node_config.h"
#include "config/settings_file.h"
#include "support/fixtures.h"

using namespace beck;
using namespace beck::config;
using test::must;

TEST_CASE("every default is valid, and every topic setting inherits the same default") {
  for (const auto table : {topic_settings(), honoured_broker_settings(), security_settings(),
                           other_broker_settings()}) {
    for (const Setting& setting : table) {
      if (setting.default_value != nullptr) {
        CHECK(must(parse_value(setting, setting.default_value)) == setting.default_value);
      }
    }
  }
  for (const Setting& setting : topic_settings()) {
    const char* expected = setting.default_value != nullptr ? setting.default_value : "";
    CHECK(BrokerSettings().resolve_for_topic(setting, {}).value.value_or("") == expected);
  }
}

TEST_CASE("a topic's own setting beats the broker's, the cluster's and the file's, in that order") {
  BrokerSettings settings{.fixed = {{"log.roll.hours", "2"}}};
  CHECK(LogConfig::resolve(settings, {}).segment_ms == 7'200'000);
  settings.cluster_wide["log.roll.ms"] = "30";
  CHECK(LogConfig::resolve(settings, {}).segment_ms == 30);
  settings.own["log.roll.ms"] = "20";
  CHECK(LogConfig::resolve(settings, {}).segment_ms == 20);
  CHECK(LogConfig::resolve(settings, {{"segment.ms", "10"}}).segment_ms == 10);
}

TEST_CASE("TOML's tables, dotted keys and arrays come to Kafka's names") {
  const Properties expected = {{"log.cleanup.policy", "compact,delete"},
                               {"log.segment.bytes", "2000000"},
                               {"num.partitions", "3"},
                               {"auto.create.topics.enable", "false"}};
  CHECK(must(parse_toml("num.partitions = 3\n\"auto.create.topics.enable\" = false\n[log]\n"
                        "segment.bytes = 2_000_000\ncleanup.policy = ['compact', 'delete']\n")) ==
        expected);
  CHECK(parse_toml("a = 1\nb = \n").error().message.starts_with("line 2"));
}

TEST_CASE("an empty item in log.dirs names no directory") {
  CHECK(must(NodeConfig::from({{"log.dirs", "/a,,/b/,"}})).data_directories ==
        std::vector<std::string>{"/a", "/b"});
  CHECK(NodeConfig::from({{"log.dirs", ","}}).error().message == "log.dirs must name a directory");
}

TEST_CASE("a lone node's controller listens no more widely than its broker") {
  const auto host_beside = [](const std::string& listener) {
    return must(NodeConfig::from({{"listeners", listener + ",CONTROLLER://:9093"},
                                  {"controller.listener.names", "CONTROLLER"}}))
        .controller_listeners.at(0)
        .address.host;
  };
  CHECK(host_beside("PLAINTEXT://127.0.0.1:9092") == "localhost");
  CHECK(host_beside("PLAINTEXT://:9092").empty());
}

TEST_CASE("the controller's listener is set apart, and the others get their advertised address") {
  const NodeConfig config = must(NodeConfig::from(
      {{"listeners", "IN://:9092,CONTROLLER://:9093,out://[::1]:29092"},
       {"advertised.listeners", "OUT://example.org:1"},
       {"controller.listener.names", "CONTROLLER"},
       {"controller.quorum.voters", "4@localhost:9093"},
       {"listener.security.protocol.map", "IN:PLAINTEXT,OUT:PLAINTEXT,CONTROLLER:PLAINTEXT"}}));
  REQUIRE(config.listeners.size() == 2);
  CHECK(!config.listeners[0].advertised);
  CHECK(config.listeners[1].address == Address{"::1", 29092});
  CHECK(config.listeners[1].advertised == Address{"example.org", 1});
  CHECK(config.node_id == NodeId(4));
  REQUIRE(config.warnings.size() == 2);
  CHECK(config.warnings[0].starts_with("the listener IN on :9092 can be reached from other"));
  CHECK(config.warnings[1].starts_with("the listener CONTROLLER on :9093 can be reached"));
}
