#pragma once

#include "base/address.h"
#include "client/settings_reader.h"
#include "security/client_security.h"

#include <memory>

namespace beck::client {

class LocalCluster;

/// What every kind of client needs. The members are Java's settings, with Java's defaults unless
/// noted.
struct ClientSettings {
  std::vector<Address> bootstrap_servers;
  std::string client_id = "beck";
  int32_t request_timeout_ms = 30'000;
  /// How long a one-shot operation is retried.
  int32_t default_api_timeout_ms = 60'000;
  /// Shorter than Java's, so that an unreachable broker is reported within 5 seconds.
  int32_t connection_setup_timeout_ms = 4'500;
  int32_t reconnect_backoff_ms = 50;
  int32_t reconnect_backoff_max_ms = 1'000;
  int32_t retry_backoff_ms = 100;
  int32_t retry_backoff_max_ms = 1'000;
  int64_t metadata_max_age_ms = 300'000;
  /// -1, unlike in Java, leaves a socket's buffer to the system, which tunes it as it goes.
  int32_t send_buffer_bytes = -1;
  int32_t receive_buffer_bytes = -1;
  security::ClientSecurity security;
  /// Not one of Java's. If set it answers every request, and no connection is made.
  std::shared_ptr<LocalCluster> local_cluster;

  /// For a client that has no other settings. It warns of unknown names.
  static Result<ClientSettings> parse(const Properties& properties);

  void read_from(SettingsReader& reader);
};

} // namespace beck::client
