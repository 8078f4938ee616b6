// The least that a broker could do with a stream of batches, as a yardstick for its CPU time.
//
// Usage: bench-floor append|send FOLDER
//
// It prints the loopback port that it listens on, and serves one connection at a time until it is
// killed. Each request starts with a 32-bit length, and goes to the next of six files in FOLDER.
//   append: that many bytes follow. They go to the file's end, and the reply is their CRC-32C.
//   send:   the reply is that many bytes of the file. Each connection starts at the beginning.

#include <arpa/inet.h>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <optional>
#include <string>
#include <string_view>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>
#include <vector>

namespace {

constexpr size_t file_count = 6;
constexpr ssize_t max_frame_bytes = 1 << 20;

using Files = std::array<int, file_count>;

void require(bool holds, const char* what) {
  if (!holds) {
    std::perror(what);
    std::exit(EXIT_FAILURE);
  }
}

Files open_files(const std::string& folder, int flags) {
  Files files{};
  for (size_t index = 0; index < file_count; ++index) {
    const std::string path = folder + "/" + std::to_string(index) + ".log";
    files[index] = open(path.c_str(), flags, 0644);
    require(files[index] >= 0, path.c_str());
  }
  return files;
}

int listen_on_loopback() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  require(listener >= 0, "socket");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  require(bind(listener, generic, size) == 0, "bind");
  require(listen(listener, 1) == 0, "listen");
  require(getsockname(listener, generic, &size) == 0, "getsockname");
  std::printf("%d\n", ntohs(address.sin_port));
  std::fflush(stdout);
  return listener;
}

// Nothing once the peer has closed the connection.
std::optional<ssize_t> next_length(int peer) {
  uint32_t prefix = 0;
  if (recv(peer, &prefix, sizeof prefix, MSG_WAITALL) != sizeof prefix) {
    return std::nullopt;
  }
  const ssize_t length = ntohl(prefix);
  require(length <= max_frame_bytes, "a frame is longer than 1 MiB");
  return length;
}

void append_frames(int peer, const Files& files) {
  std::vector<unsigned char> frame(max_frame_bytes);
  for (size_t turn = 0; const auto length = next_length(peer); ++turn) {
    require(recv(peer, frame.data(), *length, MSG_WAITALL) == *length, "recv");
    const uint32_t crc = htonl(~crc32_iscsi(frame.data(), static_cast<int>(*length), ~0U));
    require(write(files[turn % file_count], frame.data(), *length) == *length, "write");
    require(write(peer, &crc, sizeof crc) == sizeof crc, "reply");
  }
}

void send_frames(int peer, const Files& files) {
  std::array<off_t, file_count> positions{};
  for (size_t turn = 0; const auto length = next_length(peer); ++turn) {
    const size_t index = turn % file_count;
    for (ssize_t left = *length; left > 0;) {
      const ssize_t sent = sendfile(peer, files[index], &positions[index], left);
      require(sent > 0, "sendfile");
      left -= sent;
    }
  }
}

} // namespace

int main(int count, char** arguments) {
  const std::string_view mode = count == 3 ? arguments[1] : "";
  if (mode != "append" && mode != "send") {
    std::fputs("usage: bench-floor append|send FOLDER\n", stderr);
    return 2;
  }
  const bool appending = mode == "append";
  const auto serve = appending ? append_frames : send_frames;
  const Files files = open_files(arguments[2], appending ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY);
  const int listener = listen_on_loopback();
  while (true) {
    const int peer = accept(listener, nullptr, nullptr);
    require(peer >= 0, "accept");
    const int on = 1;
    require(setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "setsockopt");
    serve(peer, files);
    close(peer);
  }
}
