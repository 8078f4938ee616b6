#pragma once

#include "client/admin/admin.h"

namespace beck::client {

/// A second client of the same cluster, for what a command can do without. It gives up after a few
/// seconds, unless request.timeout.ms is set.
inline Result<std::unique_ptr<Admin>> connect_impatiently(Admin& admin) {
  constexpr int32_t timeout_ms = 3000;
  ClientSettings settings = admin.cluster().settings();
  if (settings.request_timeout_ms == ClientSettings().request_timeout_ms) {
    settings.request_timeout_ms = timeout_ms;
  }
  settings.default_api_timeout_ms =
      std::min(settings.default_api_timeout_ms, settings.request_timeout_ms);
  return Admin::connect(std::move(settings), admin.endpoint());
}

} // namespace beck::client
