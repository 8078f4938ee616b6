#pragma once

#include "base/callback.h"
#include "base/ids.h"
#include "base/result.h"

namespace beck::protocol {
struct ListOffsetsRequest;
}

namespace beck::coordinator {

class BrokerDirectory;
template <class Request> class InterBrokerSender;

/// The high watermarks of partitions, whichever broker leads them. Any thread may call it, and
/// callbacks run on the coordinators' loop.
class LogEnds {
public:
  using Done = Callback<void(Result<Offset>)>;

  explicit LogEnds(BrokerDirectory& peers);
  ~LogEnds();

  /// Asks once.
  void find(TopicPartition name, Done done);

private:
  void ask(const TopicPartition& name, Done done);

  BrokerDirectory& peers_;
  const std::unique_ptr<InterBrokerSender<protocol::ListOffsetsRequest>> sender_;
};

} // namespace beck::coordinator
