#pragma once

#include "base/callback.h"
#include "base/ids.h"
#include "base/result.h"

namespace beck::protocol {
struct ListOffsetsRequest;
}

namespace beck::coordinator {

class Peers;
template <class Request> class Outbox;

/// The high watermarks of partitions, whichever broker leads them. Any thread may call it, and
/// callbacks run on the coordinators' loop.
class LogEnds {
public:
  using Done = Callback<void(Result<Offset>)>;

  explicit LogEnds(Peers& peers);
  ~LogEnds();

  /// Asks once.
  void find(TopicPartition name, Done done);

private:
  void ask(const TopicPartition& name, Done done);

  Peers& peers_;
  const std::unique_ptr<Outbox<protocol::ListOffsetsRequest>> outbox_;
};

} // namespace beck::coordinator
