#include "pipeline/side_channel.h"

#include "base/text.h"

#include <cerrno>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace beck::pipeline {
namespace {

using Watcher = net::ReadinessWatcher;

constexpr int socket_flags = SOCK_NONBLOCK | SOCK_CLOEXEC;

/// Binds or connects a new socket. Its name is abstract, so that a kill leaves no file behind.
Descriptor socket_beside(int pipe, int (*attach)(int, const sockaddr*, socklen_t)) {
  struct stat details{};
  if (::fstat(pipe, &details) != 0 || !S_ISFIFO(details.st_mode)) {
    return {};
  }
  sockaddr_un address{.sun_family = AF_UNIX};
  fmt::format_to(&address.sun_path[1], "beck-pipe-{}-{}", details.st_dev, details.st_ino);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | socket_flags, 0));
  const int outcome =
      attach(socket.number(), reinterpret_cast<const sockaddr*>(&address), sizeof address);
  return outcome == 0 ? std::move(socket) : Descriptor();
}

bool is_trusted(const Descriptor& socket, int pipe) {
  ucred peer{};
  socklen_t size = sizeof peer;
  struct stat details{};
  return ::getsockopt(socket.number(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         ::fstat(pipe, &details) == 0 &&
         (peer.uid == ::geteuid() || peer.uid == details.st_uid || peer.uid == 0);
}

} // namespace

Descriptor listen_beside(int pipe) {
  Descriptor listener = socket_beside(pipe, ::bind);
  return listener && ::listen(listener.number(), SOMAXCONN) == 0 ? std::move(listener)
                                                                 : Descriptor();
}

Descriptor accept_beside(int pipe, const Descriptor& listener) {
  for (;;) {
    Descriptor socket(::accept4(listener.number(), nullptr, nullptr, socket_flags));
    if (!socket || is_trusted(socket, pipe)) {
      return socket;
    }
  }
}

Descriptor connect_beside(int pipe) {
  Descriptor socket = socket_beside(pipe, ::connect);
  return socket && is_trusted(socket, pipe) ? std::move(socket) : Descriptor();
}

SideChannel::SideChannel(net::EventLoop& loop, Descriptor socket, Task on_change)
    : socket_(std::move(socket)) {
  watcher_.emplace(loop, socket_.number(), [this, on_change = std::move(on_change)](int) {
    send({});
    receive();
    on_change();
  });
  watcher_->watch(Watcher::readable);
}

void SideChannel::send_partition_counts(const client::PartitionCounts& counts) {
  std::string lines;
  for (const auto& [topic, count] : counts) {
    lines += fmt::format("partitions {} {}\n", topic, count);
  }
  send(lines);
}

void SideChannel::send_acknowledgement(int64_t bytes) {
  if (bytes > acknowledged_bytes_) {
    acknowledged_bytes_ = bytes;
    send(fmt::format("acknowledged {}\n", bytes));
  }
}

void SideChannel::send(std::string_view lines) {
  if (is_closed()) {
    return;
  }
  unsent_ += lines;
  const ssize_t count = ::send(socket_.number(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  // Any other failure means that the other end has gone, which receive() finds out.
  unsent_.erase(0, count >= 0 ? count : errno == EAGAIN ? 0 : unsent_.size());
  watcher_->watch(Watcher::readable | (unsent_.empty() ? 0 : Watcher::writable));
}

void SideChannel::receive() {
  while (!is_closed()) {
    char block[4096];
    const ssize_t count = ::recv(socket_.number(), block, sizeof block, 0);
    if (count < 0 && errno == EAGAIN) {
      return;
    }
    if (count <= 0) {
      close();
      return;
    }
    received_.append(block, count);
    for (size_t end = 0; (end = received_.find('\n')) != received_.npos;) {
      understand(std::string_view(received_).substr(0, end));
      received_.erase(0, end + 1);
    }
  }
}

/// The other end may be a later release, so a line that is not known is passed over.
void SideChannel::understand(std::string_view line) {
  const size_t first_space = line.find(' ');
  const size_t last_space = line.rfind(' ');
  const std::string_view verb = line.substr(0, first_space);
  const std::string_view last_word = line.substr(last_space + 1);
  if (verb == "end") {
    has_ended_ = true;
    is_whole_ = last_word == "whole";
  } else if (verb == "acknowledges-at-end") {
    acknowledges_at_end_ = true;
  } else if (verb == "acknowledged") {
    acknowledged_bytes_ = parse_number<int64_t>(last_word).value_or(acknowledged_bytes_);
  } else if (verb == "partitions" && first_space < last_space) {
    partition_counts_.emplace(line.substr(first_space + 1, last_space - first_space - 1),
                              parse_number<int32_t>(last_word).value_or(0));
  }
}

void SideChannel::close() {
  watcher_.reset();
  ::shutdown(socket_.number(), SHUT_RDWR);
}

} // namespace beck::pipeline
