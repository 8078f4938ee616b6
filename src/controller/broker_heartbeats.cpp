#include "controller/broker_heartbeats.h"

#include <algorithm>

namespace beck::controller {
namespace {

std::pair<Uuid, int32_t> partition_of(const BrokerHeartbeats::LogEnd& log) {
  return {log.topic_id, log.partition_index};
}

} // namespace

void BrokerHeartbeats::begin(const metadata::ClusterImage& image, int64_t now_ms) {
  for (const auto& [id, broker] : image.brokers) {
    if (!broker.fenced) {
      sessions_.try_emplace(id, Session{broker.broker_epoch, now_ms});
    }
  }
  follow(image);
}

bool BrokerHeartbeats::note_heartbeat(const metadata::ClusterImage& image,
                                      const protocol::BrokerHeartbeatRequest& heartbeat,
                                      int64_t now_ms) {
  if (image.find_broker(heartbeat.broker_id, heartbeat.broker_epoch) == nullptr) {
    return false;
  }
  std::vector<LogEnd> log_ends = heartbeat.log_ends.value_or(std::vector<LogEnd>());
  std::ranges::sort(log_ends, {}, partition_of);
  Session& session = sessions_[heartbeat.broker_id];
  const bool is_news = log_ends != session.log_ends;
  session = {.epoch = heartbeat.broker_epoch,
             .heard_ms = now_ms,
             .seen = heartbeat.current_metadata_offset,
             .handover = session.handover,
             .is_stopping = heartbeat.want_shut_down,
             .cannot_report = !heartbeat.log_ends,
             .log_ends = std::move(log_ends)};
  return is_news;
}

void BrokerHeartbeats::follow(const metadata::ClusterImage& image) {
  std::erase_if(sessions_, [&](const auto& entry) {
    return image.find_broker(entry.first, entry.second.epoch) == nullptr;
  });
  for (auto& [id, session] : sessions_) {
    if (image.brokers.at(id).in_controlled_shutdown && !session.handover.is_set()) {
      session.handover = image.end_offset - 1;
    }
  }
}

void BrokerHeartbeats::extend(int64_t span_ms, int64_t now_ms) {
  for (auto& [id, session] : sessions_) {
    session.heard_ms = std::min(session.heard_ms + span_ms, now_ms);
  }
}

std::optional<NodeId> BrokerHeartbeats::expire(int64_t since_ms, NodeId spared) {
  const auto silent = std::ranges::find_if(sessions_, [&](const auto& entry) {
    return entry.second.heard_ms < since_ms && entry.first != spared;
  });
  return silent != sessions_.end() ? std::optional(sessions_.extract(silent).key()) : std::nullopt;
}

bool BrokerHeartbeats::is_controlled_shutdown_complete(const metadata::ClusterImage& image,
                                                       NodeId broker) const {
  const auto own = sessions_.find(broker);
  return own == sessions_.end() || std::ranges::all_of(sessions_, [&](const auto& entry) {
           return !image.is_active(entry.first) || entry.second.seen >= own->second.handover;
         });
}

bool BrokerHeartbeats::is_running(NodeId broker) const {
  return is_live(broker) && !sessions_.at(broker).is_stopping;
}

bool BrokerHeartbeats::cannot_report(NodeId broker) const {
  return is_live(broker) && sessions_.at(broker).cannot_report;
}

const BrokerHeartbeats::LogEnd*
BrokerHeartbeats::log_end(NodeId broker, const metadata::Topic& topic, int32_t index) const {
  if (!is_live(broker)) {
    return nullptr;
  }
  const auto found = std::ranges::equal_range(sessions_.at(broker).log_ends,
                                              std::pair(topic.id, index), {}, partition_of);
  return !found.empty() && found.front().leader_epoch == topic.partitions[index].leader_epoch
             ? &found.front()
             : nullptr;
}

} // namespace beck::controller
