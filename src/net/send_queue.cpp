#include "net/send_queue.h"

#include "net/socket.h"
#include "net/tls_stream.h"

#include <cerrno>
#include <sys/sendfile.h>
#include <sys/socket.h>

namespace beck::net {
namespace {

/// The count written, which is 0 when the socket is full.
Result<size_t> send_some(int socket, ByteView bytes, int flags) {
  const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | flags);
  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    return network_error(errno);
  }
  return std::max<ssize_t>(count, 0);
}

} // namespace

void SendQueue::push(Outgoing outgoing) {
  const bool was_empty = empty();
  size_ += outgoing.size();
  if (was_empty) {
    queued_ = std::move(outgoing);
    return;
  }
  // Drop what has been sent once it is the larger part, so that a queue that never quite empties
  // stays bounded without being moved on every push.
  if (next_byte_ > queued_.bytes.size() / 2) {
    queued_.bytes.erase(0, next_byte_);
    queued_.splices.erase(queued_.splices.begin(),
                          queued_.splices.begin() + static_cast<ptrdiff_t>(next_splice_));
    for (Outgoing::Splice& splice : queued_.splices) {
      splice.at -= next_byte_;
    }
    next_byte_ = next_splice_ = 0;
  }
  for (Outgoing::Splice& splice : outgoing.splices) {
    queued_.splices.push_back({queued_.bytes.size() + splice.at, std::move(splice.range)});
  }
  queued_.bytes += outgoing.bytes;
}

template <class Write> Result<size_t> SendQueue::write_copy(const Write& write) {
  BECK_TRY(next_staged_ == staged_.size() ? stage() : Status());
  BECK_ASSIGN(const size_t count, write(staged_.view().substr(next_staged_)));
  next_staged_ += count;
  return count;
}

Status SendQueue::write_to(int socket) {
  while (!empty()) {
    BECK_ASSIGN(const size_t count, write_some(socket));
    if (count == 0) {
      return {};
    }
    size_ -= static_cast<int64_t>(count);
  }
  release();
  return {};
}

Status SendQueue::write_to(TlsStream& stream) {
  while (!empty()) {
    BECK_ASSIGN(const size_t count,
                write_copy([&](ByteView bytes) { return stream.write(bytes); }));
    if (count == 0) {
      return {};
    }
    size_ -= static_cast<int64_t>(count);
  }
  release();
  return {};
}

Status SendQueue::stage() {
  // Four of TLS's records.
  constexpr size_t max_staged_bytes = 64 * kibibyte;
  staged_.clear();
  next_staged_ = 0;
  const size_t wanted = std::min<size_t>(size_, max_staged_bytes);
  staged_.spare(wanted);
  while (staged_.size() < wanted) {
    const size_t room = wanted - staged_.size();
    const bool has_splice = next_splice_ < queued_.splices.size();
    const size_t bytes_end = has_splice ? queued_.splices[next_splice_].at : queued_.bytes.size();
    if (next_byte_ < bytes_end) {
      const size_t count = std::min(room, bytes_end - next_byte_);
      staged_.append(ByteView(queued_.bytes).substr(next_byte_, count));
      next_byte_ += count;
      continue;
    }
    FileRange& range = queued_.splices[next_splice_].range;
    const FileRange part{range.file, range.position,
                         std::min(range.length, static_cast<int64_t>(room))};
    BECK_TRY(part.read_into(staged_.spare(part.length).first(part.length)));
    staged_.commit(part.length);
    range.position += part.length;
    range.length -= part.length;
    if (range.length == 0) {
      range.file.reset();
      ++next_splice_;
    }
  }
  return {};
}

void SendQueue::release() {
  // Moving out releases the memory, which assigning an empty string would keep.
  const Outgoing sent = std::move(queued_);
  const Buffer staged = std::move(staged_);
  next_byte_ = next_splice_ = next_staged_ = 0;
}

Result<size_t> SendQueue::write_some(int socket) {
  if (lacks_sendfile_) {
    return write_copy([&](ByteView bytes) { return send_some(socket, bytes, 0); });
  }
  const bool has_splice = next_splice_ < queued_.splices.size();
  const size_t bytes_end = has_splice ? queued_.splices[next_splice_].at : queued_.bytes.size();
  if (next_byte_ < bytes_end) {
    const ByteView bytes = ByteView(queued_.bytes).substr(next_byte_, bytes_end - next_byte_);
    BECK_ASSIGN(const size_t count, send_some(socket, bytes, has_splice ? MSG_MORE : 0));
    next_byte_ += count;
    return count;
  }
  FileRange& range = queued_.splices[next_splice_].range;
  const ssize_t count = sendfile(socket, range.file->descriptor(), &range.position, range.length);
  if (count == 0) {
    return failure(ErrorCode::kafka_storage_error, "a segment was cut while it was being sent");
  }
  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    // The copy either works, or tells a failure of the file from one of the socket.
    lacks_sendfile_ = true;
    return write_some(socket);
  }
  range.length -= std::max<ssize_t>(count, 0);
  if (range.length == 0) {
    range.file.reset();
    ++next_splice_;
  }
  return std::max<ssize_t>(count, 0);
}

} // namespace beck::net
