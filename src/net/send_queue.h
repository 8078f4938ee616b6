#pragma once

#include "base/outgoing.h"

namespace beck::net {

/// What waits to be written to one socket: bytes by send(), file ranges by sendfile().
class SendQueue {
public:
  void push(Outgoing outgoing);

  /// Writes until the queue is empty or the socket is full. Fails if the socket does, or if a file
  /// has been cut short of a queued range.
  Status write_to(int socket);

  bool empty() const { return size_ == 0; }
  int64_t size() const { return size_; }

private:
  /// The count written, which is 0 when the socket is full.
  Result<size_t> write_some(int socket);

  /// Everything queued is one Outgoing, so that small replies leave in one packet.
  Outgoing queued_;
  size_t next_byte_ = 0;
  size_t next_splice_ = 0;
  int64_t size_ = 0;
};

} // namespace beck::net
