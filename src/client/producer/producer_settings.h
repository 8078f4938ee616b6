#pragma once

#include "client/client_settings.h"
#include "record/compression.h"

namespace beck::client {

/// The most batches of one producer that a partition remembers, to recognise a retry.
constexpr int32_t max_idempotent_in_flight = 5;

/// Java's producer settings, with Java's defaults unless noted.
struct ProducerSettings {
  ClientSettings client;
  /// Not one of Java's: see TopicCreation::allowed_with_hint.
  bool hints_at_typos = false;
  /// Nor is this.
  bool may_create_topics = true;
  /// 0, 1, or -1 for all in-sync replicas.
  int16_t acks = -1;
  bool is_idempotent = true;
  int32_t retries = INT32_MAX;
  int32_t max_in_flight = max_idempotent_in_flight;
  /// Before compression. It is larger than Java's 16 KiB because a batch grows only as it fills,
  /// and one that the broker finds too large is split.
  int32_t batch_size = 256 * kibibyte;
  int32_t linger_ms = 5;
  int32_t delivery_timeout_ms = 120'000;
  /// How long a record may wait for its topic to exist.
  int64_t max_block_ms = 60'000;
  int32_t max_request_size = mebibyte;
  int64_t buffer_memory = 32 * mebibyte;
  record::Compression compression = record::Compression::none;
  std::optional<int> compression_level;
  bool ignores_keys = false;
  bool is_round_robin = false;
  /// With it, all that the producer sends is in transactions.
  std::optional<std::string> transactional_id;
  int32_t transaction_timeout_ms = 60'000;

  /// Warns of unknown names.
  static Result<ProducerSettings> parse(const Properties& properties);
};

} // namespace beck::client
