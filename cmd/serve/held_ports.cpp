#include "cmd/serve/held_ports.h"

#include "base/uuid.h"
#include "net/socket.h"

#include <cerrno>
#include <netinet/in.h>

namespace beck::cmd {
namespace {

// Linux's ip_local_port_range starts at 32768, and Kubernetes takes those from 30000.
constexpr uint16_t first_port = 20'000;
constexpr uint16_t port_count = 10'000;
constexpr int max_attempts = 200;

} // namespace

Status HeldPorts::hold(const Address& address) {
  auto socket = net::listen_on(address);
  if (!socket) {
    return failure("cannot listen on {} ({})", address.to_string(), socket.error().message);
  }
  return net::set_listening(sockets_.emplace_back(*std::move(socket)), false);
}

Result<uint16_t> HeldPorts::hold_any() {
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (int attempt = 0; socket && attempt < max_attempts; ++attempt) {
    const auto port = static_cast<uint16_t>(first_port + random_bits() % port_count);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    // Sharing is allowed only afterwards, so that a port that another cluster holds is passed over.
    const int yes = 1;
    if (bind(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
        setsockopt(socket.number(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) == 0) {
      sockets_.push_back(std::move(socket));
      return port;
    }
  }
  return failure("cannot find a free port on loopback ({})", describe_errno(errno));
}

} // namespace beck::cmd
