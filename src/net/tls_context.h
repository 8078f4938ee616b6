#pragma once

#include "net/tls_settings.h"

#include <memory>
#include <mutex>
#include <openssl/types.h>

namespace beck::net {

/// TlsSettings with their files read. Any thread may use it.
class TlsContext {
public:
  static Result<std::shared_ptr<TlsContext>> load(TlsSettings settings);

  const TlsSettings& settings() const { return settings_; }
  /// For a new connection. If a file has changed it is read again first, unless that fails, which
  /// is logged.
  std::shared_ptr<SSL_CTX> current();
  /// Fails if its own certificate has expired or is not valid yet, which load() only warns of.
  Status check_is_in_date();

private:
  /// Differs once a file has been written or replaced.
  std::string stamp_files() const;

  TlsSettings settings_;
  std::mutex mutex_;
  std::shared_ptr<SSL_CTX> context_;
  std::string stamp_;
};

} // namespace beck::net
