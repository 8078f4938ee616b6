#include "client/consumer/consumer_settings.h"
#include "client/producer/producer_settings.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

template <class Settings> Result<Settings> parse(Properties properties) {
  properties.emplace("bootstrap.servers", "localhost:1");
  return Settings::parse(properties);
}

template <class Settings> bool refuses(const std::string& name, const std::string& value) {
  const auto settings = parse<Settings>({{name, value}});
  return !settings &&
         settings.error().message.starts_with(fmt::format("client setting {}={}: ", name, value));
}

TEST_CASE("bootstrap servers may be several, and may carry a listener's name") {
  const auto settings = ClientSettings::parse({{"bootstrap.servers", "PLAINTEXT://a:1, [::1]:2"}});
  CHECK(settings->bootstrap_servers == std::vector<Address>{{"a", 1}, {"::1", 2}});
}

TEST_CASE("a bad client setting is refused by name") {
  CHECK(refuses<ClientSettings>("bootstrap.servers", "no-port"));
  CHECK(refuses<ClientSettings>("security.protocol", "TLS"));
  CHECK(refuses<ClientSettings>("request.timeout.ms", "soon"));
  CHECK(refuses<ProducerSettings>("acks", "2"));
  CHECK(refuses<ProducerSettings>("linger.ms", "-1"));
  CHECK(refuses<ProducerSettings>("transactional.id", ""));
  CHECK(refuses<ProducerSettings>("transaction.timeout.ms", "0"));
  CHECK(refuses<ProducerSettings>("partitioner.class", "com.example.Mine"));
  CHECK(refuses<ProducerSettings>("max.in.flight.requests.per.connection", "6"));
  CHECK(refuses<ConsumerSettings>("group.protocol", "share"));
  CHECK(refuses<ConsumerSettings>("group.remote.assignor", "range"));
  CHECK(refuses<ConsumerSettings>("partition.assignment.strategy", "range,mine"));
  CHECK(refuses<ConsumerSettings>("heartbeat.interval.ms", "45000"));
  CHECK(refuses<ConsumerSettings>("auto.offset.reset", "smallest"));
}

TEST_CASE("idempotence yields to weaker settings unless it was asked for") {
  CHECK(parse<ProducerSettings>({})->is_idempotent);
  CHECK_FALSE(parse<ProducerSettings>({{"acks", "1"}})->is_idempotent);
  CHECK_FALSE(parse<ProducerSettings>({{"retries", "0"}})->is_idempotent);
  CHECK_FALSE(parse<ProducerSettings>({{"acks", "1"}, {"enable.idempotence", "true"}}));
  CHECK_FALSE(parse<ProducerSettings>({{"acks", "1"}, {"transactional.id", "x"}}));
}

TEST_CASE("by_duration takes an ISO 8601 duration that is not negative") {
  CHECK(OffsetReset::parse("by_duration:P1DT2H3M4.5S").value().duration_ms == 93'784'500);
  CHECK(OffsetReset::parse("by_duration:pt15m").value().duration_ms == 900'000);
  for (const std::string bad : {"", ":", ":P", ":PT", ":P1M", ":-PT1S", ":15m"}) {
    CHECK_FALSE_MESSAGE(OffsetReset::parse("by_duration" + bad), bad);
  }
}

} // namespace
} // namespace beck::client
