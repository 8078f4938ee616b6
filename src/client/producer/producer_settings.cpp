#include "client/producer/producer_settings.h"

namespace beck::client {
namespace {

using record::Compression;

void read_compression(SettingsReader& reader, ProducerSettings& settings) {
  const auto codec = reader.choice("compression.type", {"none", "gzip", "snappy", "lz4", "zstd"});
  settings.compression = static_cast<Compression>(codec.value_or(0));
  const auto read_level = [&](Compression of, std::string_view name, int min, int max) {
    const auto level = reader.number(name, min, max);
    if (level && settings.compression == of) {
      settings.compression_level = static_cast<int>(*level);
    }
    return level;
  };
  if (read_level(Compression::gzip, "compression.gzip.level", -1, 9) == 0) {
    reader.refuse("compression.gzip.level", "it must be from 1 to 9, or -1");
  }
  read_level(Compression::lz4, "compression.lz4.level", 1, 17);
  read_level(Compression::zstd, "compression.zstd.level", -131'072, 22);
}

/// As in Java, other settings turn idempotence off unless it was asked for by name.
void read_idempotence(SettingsReader& reader, ProducerSettings& settings) {
  constexpr std::string_view name = "enable.idempotence";
  reader.read(name, settings.is_idempotent);
  if (!settings.is_idempotent) {
    return;
  }
  if (settings.max_in_flight > max_idempotent_in_flight) {
    reader.refuse("max.in.flight.requests.per.connection",
                  "it must be at most 5 unless enable.idempotence=false");
  }
  settings.is_idempotent = settings.acks == -1 && settings.retries > 0;
  if (!settings.is_idempotent && reader.has(name)) {
    reader.refuse(name, "it needs acks=all and at least one retry");
  }
}

void read_transaction(SettingsReader& reader, ProducerSettings& settings) {
  constexpr std::string_view name = "transactional.id";
  settings.transactional_id = reader.text(name);
  reader.read("transaction.timeout.ms", settings.transaction_timeout_ms, 1);
  if (settings.transactional_id == "") {
    reader.refuse(name, "it cannot be empty");
  } else if (settings.transactional_id && !settings.is_idempotent) {
    reader.refuse(name, "it needs enable.idempotence, acks=all and at least one retry");
  }
}

void read_partitioner(SettingsReader& reader, ProducerSettings& settings) {
  // librdkafka's. Its others would put a key in another partition than beck and Java do.
  settings.ignores_keys = reader.choice("partitioner", {"murmur2_random", "random"}) == 1;
  reader.read("partitioner.ignore.keys", settings.ignores_keys);
  const std::string name = reader.text("partitioner.class").value_or("");
  settings.is_round_robin = name == "org.apache.kafka.clients.producer.RoundRobinPartitioner";
  if (!name.empty() && !settings.is_round_robin) {
    reader.refuse("partitioner.class", "beck knows only Kafka's RoundRobinPartitioner");
  }
}

} // namespace

Result<ProducerSettings> ProducerSettings::parse(const Properties& properties) {
  SettingsReader reader(properties);
  ProducerSettings settings;
  settings.client.read_from(reader);
  const size_t acks = reader.choice("acks", {"0", "1", "all", "-1"}).value_or(2);
  settings.acks = static_cast<int16_t>(acks < 2 ? static_cast<int>(acks) : -1);
  reader.read("retries", settings.retries, 0);
  reader.read("max.in.flight.requests.per.connection", settings.max_in_flight, 1);
  reader.read("batch.size", settings.batch_size, 0);
  reader.read("linger.ms", settings.linger_ms, 0);
  reader.read("delivery.timeout.ms", settings.delivery_timeout_ms, 0);
  reader.read("max.block.ms", settings.max_block_ms, 0);
  reader.read("max.request.size", settings.max_request_size, 0);
  reader.read("buffer.memory", settings.buffer_memory, 0);
  read_compression(reader, settings);
  read_idempotence(reader, settings);
  read_partitioner(reader, settings);
  read_transaction(reader, settings);
  if (reader.has("delivery.timeout.ms") && settings.delivery_timeout_ms <= settings.linger_ms) {
    reader.refuse("delivery.timeout.ms", "it must be longer than linger.ms");
  }
  BECK_TRY(reader.finish());

  if (settings.delivery_timeout_ms <= settings.linger_ms) {
    settings.delivery_timeout_ms = static_cast<int32_t>(std::min<int64_t>(
        int64_t{settings.linger_ms} + settings.client.request_timeout_ms, INT32_MAX));
  }
  settings.client.request_timeout_ms =
      std::min(settings.client.request_timeout_ms, settings.delivery_timeout_ms);
  settings.batch_size = std::min(settings.batch_size, settings.max_request_size);
  return settings;
}

} // namespace beck::client
