#include "client/librdkafka_settings.h"

#include <doctest/doctest.h>

namespace beck::client {
namespace {

Properties renamed(const Properties& properties) {
  const auto outcome = with_java_names(properties);
  REQUIRE(outcome);
  return *outcome;
}

TEST_CASE("librdkafka's broker list has port 9092 by default") {
  CHECK(renamed({{"metadata.broker.list", "a, b:1,[::1],ssl://c"}}) ==
        Properties{{"bootstrap.servers", "a:9092,b:1,[::1]:9092,ssl://c:9092"}});
}

TEST_CASE("librdkafka's values are put in Java's units and words") {
  CHECK(renamed({{"queue.buffering.max.kbytes", "2147483647"},
                 {"queue.buffering.max.ms", "0.1"},
                 {"topic.auto.offset.reset", "Largest"},
                 {"enable.ssl.certificate.verification", "0"},
                 {"compression.level", "-1"},
                 {"sasl.password", "0"}}) ==
        Properties{{"buffer.memory", "2199023254528"},
                   {"linger.ms", "1"},
                   {"auto.offset.reset", "latest"},
                   {"enable.ssl.certificate.verification", "false"},
                   {"sasl.password", "0"}});
  CHECK(renamed({{"compression.level", "12"}}).at("compression.gzip.level") == "9");
}

TEST_CASE("two names may differ only where librdkafka has two settings") {
  CHECK_FALSE(with_java_names({{"linger.ms", "1"}, {"queue.buffering.max.ms", "2"}}));
  CHECK(renamed({{"request.timeout.ms", "1"}, {"socket.timeout.ms", "2"}}) ==
        Properties{{"request.timeout.ms", "1"}});
}

} // namespace
} // namespace beck::client
