#pragma once

#include "client/client_settings.h"

namespace beck::client {

/// Java's settings of a share consumer, with Java's defaults unless noted.
struct ShareSettings {
  ClientSettings client;
  std::string group_id;
  /// How many records a fetch asks for.
  int32_t max_poll_records = 500;
  /// share.acquire.mode=record_limit. Otherwise the broker rounds up to whole batches.
  bool limits_records = false;
  bool checks_crcs = true;
  bool may_create_topics = true;
  /// Not one of Java's: see TopicCreation::allowed_with_hint.
  bool hints_at_typos = false;
  int32_t fetch_min_bytes = 1;
  int32_t fetch_max_wait_ms = 500;
  /// From each broker, where Java allows 50 MiB.
  int32_t fetch_max_bytes = 4 * mebibyte;

  /// Refuses the settings that only other consumers have, and warns of unknown names.
  static Result<ShareSettings> parse(const Properties& properties);
};

} // namespace beck::client
