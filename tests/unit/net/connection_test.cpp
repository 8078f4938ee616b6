#include "net/connection.h"
#include "support/fixtures.h"

#include <sys/socket.h>

using namespace beck;
using namespace beck::net;
using test::must;

namespace {

Outgoing frame_of(ByteView body) {
  Outgoing frame;
  append_big_endian(frame.bytes, static_cast<int32_t>(body.size()));
  frame.bytes += body;
  return frame;
}

struct End final : Connection::Handler {
  std::optional<Connection> connection;
  std::vector<Bytes> frames;
  std::optional<Error> closed;
  Callback<void()> after_frame;

  void on_frame(MutableBytes frame) override {
    frames.emplace_back(view_of(frame));
    if (after_frame) {
      after_frame();
    }
  }
  void on_closed(const Error& reason) override { closed = reason; }
};

struct Pair {
  EventLoop loop;
  End near;
  End far;

  explicit Pair(Connection::Limits far_limits = {}) {
    int sockets[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) == 0);
    near.connection.emplace(loop, Descriptor(sockets[0]), near, Connection::Limits());
    far.connection.emplace(loop, Descriptor(sockets[1]), far, far_limits);
  }

  void run_until(const auto& condition) {
    while (!condition()) {
      loop.run_once();
    }
  }
};

} // namespace

TEST_CASE("frames of any size arrive whole and in order, file ranges included") {
  const test::ScratchDirectory scratch;
  const auto file = must(local_file_system().open(scratch / "f", OpenMode::write));
  const Bytes large(3 * mebibyte, 'x');
  must(file->write_at(0, "ab" + large));
  Outgoing spliced = frame_of("<>");
  spliced.splices.push_back({5, {file, 1, 1 + std::ssize(large)}});
  store_big_endian(spliced.bytes.data(), static_cast<int32_t>(large.size() + 3));

  Pair pair;
  for (const Outgoing& frame : {frame_of(large), frame_of(""), spliced, frame_of("last")}) {
    pair.near.connection->send(frame);
  }
  pair.run_until([&] { return pair.far.frames.size() == 4; });
  CHECK((pair.far.frames == std::vector<Bytes>{large, "", "<b" + large + ">", "last"}));
}

TEST_CASE("a paused connection gets all that its peer sent before the hang-up") {
  Pair pair;
  pair.far.after_frame = [&] { pair.far.connection->pause(); };
  pair.near.connection->send(frame_of("one"));
  pair.run_until([&] { return pair.far.frames.size() == 1; });
  pair.near.connection->send(frame_of("two"));
  pair.near.connection.reset();
  pair.loop.poll();
  CHECK((pair.far.frames.size() == 1 && !pair.far.closed));
  pair.far.connection->resume();
  pair.run_until([&] { return pair.far.closed.has_value(); });
  CHECK(pair.far.frames.back() == "two");
}

TEST_CASE("a peer that does not read cannot pile up replies") {
  constexpr int64_t reply_bytes = 100'000;
  Pair pair({.max_queued_bytes = reply_bytes});
  pair.far.after_frame = [&] { pair.far.connection->send(frame_of(Bytes(reply_bytes, 'r'))); };
  pair.near.connection->pause();
  for (int i = 0; i < 200; ++i) {
    pair.near.connection->send(frame_of("request"));
  }
  pair.run_until([&] { return pair.far.connection->queued_bytes() > reply_bytes; });
  pair.loop.poll();
  CHECK(pair.far.connection->queued_bytes() < 3 * reply_bytes);
  pair.near.connection->resume();
  pair.run_until([&] { return pair.near.frames.size() == 200; });
}

TEST_CASE("a frame over the limit is refused from its length alone") {
  Pair pair({.max_frame_bytes = 10});
  pair.near.connection->send({"GET / HTTP/1.1\r\n", {}});
  pair.run_until([&] { return pair.far.closed.has_value(); });
  CHECK(pair.far.closed->code == ErrorCode::message_too_large);
}
