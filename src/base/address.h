#pragma once

#include "base/result.h"

namespace beck {

/// A host name or numeric address, and a port.
struct Address {
  std::string host;
  uint16_t port = 0;

  /// "host:9092", "[::1]:9092" or ":9092".
  static Result<Address> parse(std::string_view text);
  std::string to_string() const;

  auto operator<=>(const Address&) const = default;
};

} // namespace beck
