#pragma once

#include "net/tls_settings.h"

#include <memory>
#include <openssl/types.h>

namespace beck::net {

/// What a file or a setting holds of certificates and keys.
struct KeyStore {
  /// The key's own certificate comes first.
  std::vector<std::shared_ptr<X509>> certificates;
  /// Null if there is none, or none was asked for.
  std::shared_ptr<EVP_PKEY> key;

  /// `store_password` opens PKCS#12. A key in PEM is read only if there is a `key_password`, which
  /// may be empty. No error repeats a password or the contents.
  static Result<KeyStore> read(const TlsSettings::Source& source, const std::string& store_password,
                               const std::optional<std::string>& key_password);
};

/// Why OpenSSL has just failed on this thread, in its words. It forgets that.
std::string take_tls_error();

} // namespace beck::net
