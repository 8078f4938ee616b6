#include "client/setting_names.h"

namespace beck::client {
namespace {

using enum ClientKind;

constexpr std::string_view boolean = "true,false";

constexpr SettingName names[] = {
    {"acks", producer, "0,1,all"},
    {"allow.auto.create.topics", consumer, boolean},
    {"auto.commit.interval.ms", consumer},
    {"auto.offset.reset", consumer, "earliest,latest,none"},
    {"batch.size", producer},
    {"bootstrap.servers", any},
    {"buffer.memory", producer},
    {"check.crcs", consumer, boolean},
    {"client.id", any},
    {"compression.gzip.level", producer},
    {"compression.lz4.level", producer},
    {"compression.type", producer, "none,gzip,snappy,lz4,zstd"},
    {"compression.zstd.level", producer},
    {"default.api.timeout.ms", any},
    {"delivery.timeout.ms", producer},
    {"enable.auto.commit", consumer, boolean},
    {"enable.idempotence", producer, boolean},
    {"exclude.internal.topics", consumer, boolean},
    {"fetch.max.bytes", consumer},
    {"fetch.max.wait.ms", consumer},
    {"fetch.min.bytes", consumer},
    {"group.id", consumer},
    {"group.instance.id", consumer},
    {"group.protocol", consumer, "classic"},
    {"heartbeat.interval.ms", consumer},
    {"isolation.level", consumer, "read_committed,read_uncommitted"},
    {"linger.ms", producer},
    {"max.block.ms", producer},
    {"max.in.flight.requests.per.connection", producer},
    {"max.partition.fetch.bytes", consumer},
    {"max.poll.interval.ms", consumer},
    {"max.request.size", producer},
    {"metadata.max.age.ms", any},
    {"partition.assignment.strategy", consumer, "range,roundrobin,sticky,cooperative-sticky"},
    {"partitioner.class", producer, "org.apache.kafka.clients.producer.RoundRobinPartitioner"},
    {"partitioner.ignore.keys", producer, boolean},
    {"receive.buffer.bytes", any},
    {"reconnect.backoff.max.ms", any},
    {"reconnect.backoff.ms", any},
    {"request.timeout.ms", any},
    {"retries", producer},
    {"retry.backoff.max.ms", any},
    {"retry.backoff.ms", any},
    {"security.protocol", any, "PLAINTEXT"},
    {"send.buffer.bytes", any},
    {"session.timeout.ms", consumer},
    {"socket.connection.setup.timeout.ms", any},
};

} // namespace

std::span<const SettingName> setting_names() {
  return names;
}

} // namespace beck::client
