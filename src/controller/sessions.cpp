#include "controller/sessions.h"

#include <algorithm>

namespace beck::controller {

void Sessions::begin(const metadata::ClusterImage& image, int64_t now_ms) {
  for (const auto& [id, broker] : image.brokers) {
    if (!broker.fenced) {
      sessions_.try_emplace(id, Session{broker.broker_epoch, now_ms});
    }
  }
  follow(image);
}

void Sessions::note_heartbeat(const metadata::ClusterImage& image,
                              const protocol::BrokerHeartbeatRequest& heartbeat, int64_t now_ms) {
  if (image.find_broker(heartbeat.broker_id, heartbeat.broker_epoch) != nullptr) {
    Session& session = sessions_[heartbeat.broker_id];
    session = {heartbeat.broker_epoch, now_ms, heartbeat.current_metadata_offset, session.handover};
  }
}

void Sessions::follow(const metadata::ClusterImage& image) {
  std::erase_if(sessions_, [&](const auto& entry) {
    return image.find_broker(entry.first, entry.second.epoch) == nullptr;
  });
  for (auto& [id, session] : sessions_) {
    if (image.brokers.at(id).in_controlled_shutdown && !session.handover.is_set()) {
      session.handover = image.end_offset - 1;
    }
  }
}

void Sessions::extend(int64_t span_ms, int64_t now_ms) {
  for (auto& [id, session] : sessions_) {
    session.heard_ms = std::min(session.heard_ms + span_ms, now_ms);
  }
}

std::optional<NodeId> Sessions::expire(int64_t since_ms, NodeId spared) {
  const auto silent = std::ranges::find_if(sessions_, [&](const auto& entry) {
    return entry.second.heard_ms < since_ms && entry.first != spared;
  });
  return silent != sessions_.end() ? std::optional(sessions_.extract(silent).key()) : std::nullopt;
}

bool Sessions::is_handover_known(const metadata::ClusterImage& image, NodeId broker) const {
  const auto own = sessions_.find(broker);
  return own == sessions_.end() || std::ranges::all_of(sessions_, [&](const auto& entry) {
           return !image.is_active(entry.first) || entry.second.seen >= own->second.handover;
         });
}

} // namespace beck::controller
