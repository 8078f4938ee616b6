#pragma once

#include "base/file_system.h"
#include "config/node_config.h"

namespace beck::broker {

/// A lone node: a broker and its embedded controller, wired together. It belongs to the thread that
/// starts it, which runs the controller's loop.
class Node {
public:
  /// Returns once the logs are recovered and clients can be served.
  static Result<std::unique_ptr<Node>> start(const config::NodeConfig& config,
                                             FileSystem& file_system);
  ~Node();

  /// Of the first listener, with the port that it got.
  const Address& address() const;

  /// Creates a topic unless it exists. Without a number it gets the default partitions.
  Status create_topic(const std::string& name, std::optional<int32_t> partitions);

  /// Serves until request_stop(), then shuts down cleanly.
  Status run();
  /// Any thread may call this.
  void request_stop();

private:
  struct Parts;

  explicit Node(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

} // namespace beck::broker
