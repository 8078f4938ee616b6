#pragma once

#include "base/descriptor.h"
#include "base/ids.h"
#include "base/result.h"

#include <map>
#include <vector>

namespace beck::cmd {

/// Whether `serve --nodes` has started this process, and for what kind of cluster.
enum class Parent : uint8_t { none, lasting, ephemeral };
Parent parent_in_environment();

/// The nodes of `serve --nodes`: children of the main thread, to which this belongs. Each has a
/// process group of its own, out of the terminal's reach, and is killed if this process is.
class NodeProcesses {
public:
  struct Ending {
    NodeId node;
    /// "has exited with status 1", "was killed by signal 9".
    std::string how;
    bool is_clean = false;
  };

  explicit NodeProcesses(Parent kind);
  NodeProcesses(const NodeProcesses&) = delete;
  ~NodeProcesses() { kill_all(); }

  /// `arguments` follow `beck serve`.
  Status start(NodeId node, const std::vector<std::string>& arguments);

  pid_t process_of(NodeId node) const { return running_.at(node).process; }
  bool is_empty() const { return running_.empty(); }
  bool are_ready() const;
  /// From now on it is news that one cannot reach another.
  void note_serving() { phase_ = Phase::serving; }

  /// Waits up to `limit_ms` for news. It passes on what the nodes write, under their names, and
  /// returns those that have ended.
  std::vector<Ending> poll_children(int limit_ms);
  /// Cuts poll_children() short, from now on. Any thread may call this.
  void wake() const;

  /// Stops all together, paused ones too, and fails unless each closed its logs.
  Status stop_all();

private:
  enum class Phase : uint8_t { starting, serving, stopping };

  struct Child {
    pid_t process = 0;
    /// Its standard output and error.
    Descriptor output;
    std::string partial_line;
    bool is_ready = false;
  };

  /// False once it has ended.
  bool listen_to(NodeId node, Child& child) const;
  bool is_expected(std::string_view line) const;
  void kill_all();

  const Parent kind_;
  const Descriptor wakeups_;
  std::map<NodeId, Child> running_;
  Phase phase_ = Phase::starting;
};

} // namespace beck::cmd
