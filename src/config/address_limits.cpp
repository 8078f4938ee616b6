#include "config/address_limits.h"

#include "base/text.h"

#include <arpa/inet.h>

namespace beck::config {

Result<std::map<std::string, int32_t>> parse_address_limits(std::string_view text) {
  std::map<std::string, int32_t> limits;
  for (const std::string& item : split_list(text)) {
    const size_t colon = item.rfind(':');
    std::string host(trim(std::string_view(item).substr(0, colon)));
    std::erase_if(host, [](char letter) { return letter == '[' || letter == ']'; });
    const auto count = parse_number<int32_t>(trim(std::string_view(item).substr(colon + 1)));
    in6_addr unused{};
    if (!count || *count < 0 ||
        (inet_pton(AF_INET, host.c_str(), &unused) != 1 &&
         inet_pton(AF_INET6, host.c_str(), &unused) != 1)) {
      return failure(ErrorCode::invalid_config,
                     "max.connections.per.ip.overrides has '{}', which is not a numeric address, a "
                     "colon and a count",
                     item);
    }
    limits[host] = *count;
  }
  return limits;
}

} // namespace beck::config
