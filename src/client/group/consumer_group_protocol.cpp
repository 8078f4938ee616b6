#include "client/group/consumer_group_protocol.h"

namespace beck::client {

GroupProtocol::Step ConsumerGroupProtocol::step() const {
  if (must_heartbeat_ || has_changed_since_request_) {
    return Step::join;
  }
  return to_release_.empty() ? Step::rest : Step::release;
}

void ConsumerGroupProtocol::subscribe(std::set<std::string> topics) {
  if (topics != topics_) {
    topics_ = std::move(topics);
    has_changed_since_request_ = true;
    is_complete_ = false;
  }
  reconcile();
}

void ConsumerGroupProtocol::reconcile() {
  // A release is never called off, since the partition's records have stopped coming.
  for (const auto& [id, name] : owned_by_id_) {
    if (!assigned_.contains(id)) {
      to_release_.insert(name);
    }
  }
  if (!to_release_.empty()) {
    return;
  }
  for (const auto& [id, name] : names_of(assigned_, known_)) {
    if (topics_.contains(name.topic) && owned_.insert(name).second) {
      owned_by_id_[id] = name;
      has_changed_since_request_ = true;
    }
  }
}

void ConsumerGroupProtocol::on_released() {
  std::erase_if(owned_, [&](const auto& name) { return to_release_.contains(name); });
  std::erase_if(owned_by_id_, [&](const auto& each) { return to_release_.contains(each.second); });
  to_release_.clear();
  must_heartbeat_ = true;
  reconcile();
}

protocol::ConsumerGroupHeartbeatRequest ConsumerGroupProtocol::heartbeat_request() {
  if (member_id_.empty()) {
    member_id_ = Uuid::random().to_string();
  }
  must_heartbeat_ = must_heartbeat_ || has_changed_since_request_;
  has_changed_since_request_ = false;
  std::vector<protocol::PartitionsOfTopic> partitions;
  for (const auto& [id, name] : owned_by_id_) {
    partitions_under(partitions, id.topic_id).push_back(id.index);
  }
  return {.group_id = settings_.group_id,
          .member_id = member_id_,
          .member_epoch = std::max(generation_, member_epoch::join),
          .instance_id = settings_.group_instance_id,
          .rebalance_timeout_ms = settings_.max_poll_interval_ms,
          .subscribed_topic_names = std::vector<std::string>(topics_.begin(), topics_.end()),
          .server_assignor = settings_.remote_assignor,
          .topic_partitions = std::move(partitions)};
}

protocol::ConsumerGroupHeartbeatRequest ConsumerGroupProtocol::leave_request() const {
  return {.group_id = settings_.group_id,
          .member_id = member_id_,
          .member_epoch =
              settings_.group_instance_id ? member_epoch::leave_for_now : member_epoch::leave,
          .instance_id = settings_.group_instance_id};
}

void ConsumerGroupProtocol::on_heartbeat(const protocol::ConsumerGroupHeartbeatResponse& response) {
  must_heartbeat_ = false;
  member_id_ = response.member_id.value_or(member_id_);
  if (std::exchange(generation_, response.member_epoch) != response.member_epoch) {
    is_complete_ = false;
  }
  if (response.assignment) {
    assigned_ = ids_in(*response.assignment);
  }
  reconcile();
}

void ConsumerGroupProtocol::on_described(const protocol::ConsumerGroupDescribeResponse& response) {
  for (const auto& group : response.groups) {
    for (const auto& member : group.members) {
      if (member.member_id != member_id_) {
        continue;
      }
      PartitionSet target;
      for (const auto& topic : member.target_assignment.topic_partitions) {
        for (const int32_t index : topic.partitions) {
          target.insert({topic.topic_name, index});
        }
      }
      is_complete_ = group.assignment_epoch == group.group_epoch && target == owned_ &&
                     !has_changed_since_request_;
    }
  }
}

GroupProtocol::ErrorAction ConsumerGroupProtocol::on_error(ErrorCode code) {
  switch (code) {
  case ErrorCode::unknown_member_id:
  case ErrorCode::fenced_member_epoch:
    generation_ = -1;
    assigned_.clear();
    owned_.clear();
    owned_by_id_.clear();
    to_release_.clear();
    is_complete_ = false;
    [[fallthrough]];
  case ErrorCode::stale_member_epoch:
    must_heartbeat_ = true;
    return ErrorAction::proceed;
  default:
    return usual_reaction(code);
  }
}

} // namespace beck::client
