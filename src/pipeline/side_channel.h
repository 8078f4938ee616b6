#pragma once

#include "base/descriptor.h"
#include "client/partition_counts.h"
#include "net/watchers.h"

#include <optional>
#include <string>

// A Unix socket beside the pipe of `beck consume | beck produce`, named after the pipe's inode.
//
// The writer listens before its first byte, and the reader connects before it reads that. So a
// writer that sees a byte taken and finds no connection knows that its reader is another program.
// Each end trusts only its own user, the pipe's owner and root.

namespace beck::pipeline {

/// Each gives no descriptor where there is no such other end. None blocks.
Descriptor listen_beside(int pipe);
Descriptor accept_beside(int pipe, const Descriptor& listener);
Descriptor connect_beside(int pipe);

/// One end of that socket, on a loop.
class SideChannel {
public:
  /// `on_change` follows what the other end says, and its going.
  SideChannel(net::EventLoop& loop, Descriptor socket, Task on_change);

  // What the writer says.
  void send_partition_counts(const client::PartitionCounts& counts);
  /// There is no more output. Unless it was whole, the end of the pipe means a failed writer.
  void send_end(bool is_whole) { send(is_whole ? "end whole\n" : "end cut\n"); }
  const client::PartitionCounts& partition_counts() const { return partition_counts_; }
  bool has_ended() const { return has_ended_; }
  bool is_whole() const { return is_whole_; }

  // What the reader says: a broker has acknowledged the records in the writer's first `bytes`.
  void send_acknowledgement(int64_t bytes);
  int64_t acknowledged_bytes() const { return acknowledged_bytes_; }
  /// There will be no acknowledgement before the end of the pipe.
  void send_acknowledges_at_end() {
    if (!std::exchange(acknowledges_at_end_, true)) {
      send("acknowledges-at-end\n");
    }
  }
  bool acknowledges_at_end() const { return acknowledges_at_end_; }

  /// Takes in what has arrived, without waiting for the loop.
  void receive();
  void close();
  bool is_closed() const { return !watcher_; }

private:
  void send(std::string_view lines);
  void understand(std::string_view line);

  const Descriptor socket_;
  std::optional<net::ReadinessWatcher> watcher_;
  std::string unsent_;
  std::string received_;
  client::PartitionCounts partition_counts_;
  bool has_ended_ = false;
  bool is_whole_ = false;
  bool acknowledges_at_end_ = false;
  int64_t acknowledged_bytes_ = 0;
};

} // namespace beck::pipeline
