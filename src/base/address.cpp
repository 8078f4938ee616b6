#include "base/address.h"

#include "base/text.h"

namespace beck {

Result<Address> Address::parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  const auto port = parse_number<uint16_t>(text.substr(colon + 1));
  if (colon == std::string_view::npos || !port) {
    return failure("'{}' is not HOST:PORT, with a port from 0 to 65535", text);
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  return Address{std::string(host), *port};
}

std::string Address::to_string() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

} // namespace beck
