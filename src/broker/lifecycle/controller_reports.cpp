#include "broker/lifecycle/controller_reports.h"

#include "base/logging.h"
#include "broker/lifecycle/registration.h"
#include "replica/partition.h"

namespace beck::broker {
namespace {

using namespace protocol;

constexpr int64_t report_retry_delay_ms = 100;
/// The most that Kafka's controller takes in one request.
constexpr size_t max_placements_per_request = 2250;

} // namespace

template <class Response>
bool ControllerReports::was_accepted(const Result<Response>& response, std::string_view what) {
  const bool is_taken = response && response->error_code == ErrorCode::none;
  if (!is_taken && warnings_.allows()) {
    log_warning("cannot report {}: {}", what,
                response ? std::string(error_name(response->error_code))
                         : response.error().message);
  }
  return is_taken;
}

void ControllerReports::propose(std::shared_ptr<replica::Partition> partition,
                                replica::IsrProposal proposal) {
  loop_.post([this, partition = std::move(partition), proposal = std::move(proposal)] {
    proposals_[{partition->topic_id(), partition->name().partition}] = {partition, proposal};
    send_proposals();
  });
}

void ControllerReports::send_proposals() {
  if (proposals_.empty() || std::exchange(is_proposing_, true)) {
    return;
  }
  AlterPartitionRequest request{registration_.id(), registration_.epoch()};
  for (const auto& [key, entry] : proposals_) {
    const replica::IsrProposal& proposal = entry.second;
    if (request.topics.empty() || request.topics.back().topic_id != key.first) {
      request.topics.push_back({key.first});
    }
    auto& wanted = request.topics.back().partitions.emplace_back();
    wanted = {.partition_index = key.second,
              .leader_epoch = proposal.leader_epoch,
              .partition_epoch = proposal.partition_epoch};
    for (const auto& [id, epoch] : proposal.in_sync) {
      wanted.new_isr.push_back(id);
      wanted.new_isr_with_epochs.push_back(
          {id, id == request.broker_id ? request.broker_epoch : epoch});
    }
  }
  channel_.send(controller::ControllerRequest<AlterPartitionRequest>{
      std::move(request),
      [this, sent = std::exchange(proposals_, {})](const auto& response) mutable {
        on_altered_partitions(std::move(sent), response);
      }});
}

void ControllerReports::on_altered_partitions(Proposals sent,
                                              const Result<AlterPartitionResponse>& response) {
  if (was_accepted(response, "which replicas are in sync")) {
    for (const auto& topic : response->topics) {
      for (const auto& verdict : topic.partitions) {
        const auto asked = sent.find({topic.topic_id, verdict.partition_index});
        if (asked != sent.end() &&
            !asked->second.first->on_isr_response(asked->second.second, verdict.error_code,
                                                  verdict.isr, verdict.partition_epoch)) {
          sent.erase(asked);
        }
      }
    }
  }
  const int64_t delay_ms = sent.empty() ? 0 : report_retry_delay_ms;
  // Those that have come since are newer, and stay.
  proposals_.merge(sent);
  proposal_timer_.start(delay_ms, [this] {
    is_proposing_ = false;
    send_proposals();
  });
}

void ControllerReports::assign_directory(Uuid topic_id, int32_t index, Uuid directory, Task done) {
  loop_.post([this, topic_id, index, directory, done = std::move(done)]() mutable {
    placements_[{topic_id, index}] = {directory, std::move(done)};
    // After the others that are being posted.
    loop_.post([this] { send_placements(); });
  });
}

void ControllerReports::send_placements() {
  if (placements_.empty() || std::exchange(is_placing_, true)) {
    return;
  }
  Placements sent;
  std::map<Uuid, std::vector<AssignReplicasToDirsRequest::Topic>> by_directory;
  while (!placements_.empty() && sent.size() < max_placements_per_request) {
    const auto& [key, placement] = *sent.insert(placements_.extract(placements_.begin())).position;
    auto& topics = by_directory[placement.first];
    if (topics.empty() || topics.back().topic_id != key.first) {
      topics.push_back({key.first});
    }
    topics.back().partitions.push_back({key.second});
  }
  AssignReplicasToDirsRequest request{registration_.id(), registration_.epoch()};
  for (auto& [directory, topics] : by_directory) {
    request.directories.push_back({directory, std::move(topics)});
  }
  auto on_answer = [this, sent = std::move(sent)](const auto& response) mutable {
    // A replica that is refused singly is no longer this broker's.
    const bool is_taken = was_accepted(response, "which directories hold the replicas");
    for (auto& [key, placement] : sent) {
      if (!is_taken) {
        placements_.try_emplace(key, std::move(placement));
      } else if (placement.second) {
        placement.second();
      }
    }
    placement_timer_.start(is_taken ? 0 : report_retry_delay_ms, [this] {
      is_placing_ = false;
      send_placements();
    });
  };
  channel_.send(controller::ControllerRequest<AssignReplicasToDirsRequest>{std::move(request),
                                                                           std::move(on_answer)});
}

void ControllerReports::fail_directory(storage::DataDirectory& directory, const Error& cause) {
  if (!registration_.is_only_broker() && directory.mark_failed()) {
    loop_.post([this, &directory, cause] { on_failed_directory_(directory, cause); });
  }
}

} // namespace beck::broker
