#pragma once

#include "base/warning_limiter.h"
#include "controller/channel.h"
#include "replica/partition.h"

namespace beck::broker {

class Registration;

/// Tells the controller of new in-sync sets, and of which directory holds each replica. One request
/// of each kind is out at a time, with all that has gathered, and what fails goes again. Any thread
/// may call it.
class ControllerReports final : public replica::ControllerReporter {
public:
  /// `on_failed_directory` runs on the loop, once for each.
  ControllerReports(net::EventLoop& loop, controller::Channel& channel,
                    const Registration& registration,
                    Callback<void(storage::DataDirectory&, const Error&)> on_failed_directory)
      : loop_(loop), channel_(channel), registration_(registration),
        on_failed_directory_(std::move(on_failed_directory)), proposal_timer_(loop),
        placement_timer_(loop) {}

  void propose(std::shared_ptr<replica::Partition> partition,
               replica::IsrProposal proposal) override;
  void assign_directory(Uuid topic_id, int32_t index, Uuid directory, Task done) override;
  void fail_directory(storage::DataDirectory& directory, const Error& cause) override;

private:
  using Key = std::pair<Uuid, int32_t>;
  using Proposals =
      std::map<Key, std::pair<std::shared_ptr<replica::Partition>, replica::IsrProposal>>;
  using Placements = std::map<Key, std::pair<Uuid, Task>>;

  void send_proposals();
  void on_altered_partitions(Proposals sent,
                             const Result<protocol::AlterPartitionResponse>& response);
  void send_placements();
  /// Whether the controller took the request as a whole.
  template <class Response>
  bool was_accepted(const Result<Response>& response, std::string_view what);

  net::EventLoop& loop_;
  controller::Channel& channel_;
  const Registration& registration_;
  const Callback<void(storage::DataDirectory&, const Error&)> on_failed_directory_;
  Proposals proposals_;
  Placements placements_;
  bool is_proposing_ = false;
  bool is_placing_ = false;
  WarningLimiter warnings_;
  net::Timer proposal_timer_;
  net::Timer placement_timer_;
};

} // namespace beck::broker
