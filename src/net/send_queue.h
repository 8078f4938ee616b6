#pragma once

#include "base/buffer.h"
#include "base/outgoing.h"

namespace beck::net {

class TlsStream;

/// What waits to be written to one socket: bytes by send(), file ranges by sendfile(). They
/// are copied instead for TLS, and from a file system that has no sendfile().
class SendQueue {
public:
  void push(Outgoing outgoing);

  /// Writes until the queue is empty or the socket is full. Fails if the socket does, or if a file
  /// has been cut short of a queued range.
  Status write_to(int socket);
  /// The same, for which the files have to be read.
  Status write_to(TlsStream& stream);

  bool empty() const { return size_ == 0; }
  int64_t size() const { return size_; }
  /// What it holds in memory.
  int64_t held_bytes() const {
    return std::ssize(queued_.bytes) + static_cast<int64_t>(staged_.size());
  }

private:
  /// The count written, which is 0 when the socket is full.
  Result<size_t> write_some(int socket);
  /// The same through a copy, which `write` takes as much of as it can.
  template <class Write> Result<size_t> write_copy(const Write& write);
  Status stage();
  void release();

  /// Everything queued is one Outgoing, so that small replies leave in one packet.
  Outgoing queued_;
  size_t next_byte_ = 0;
  size_t next_splice_ = 0;
  /// Copied from the queue, and written as far as `next_staged_`.
  Buffer staged_;
  size_t next_staged_ = 0;
  int64_t size_ = 0;
  bool lacks_sendfile_ = false;
};

} // namespace beck::net
