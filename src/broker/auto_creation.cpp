#include "broker/auto_creation.h"

#include "base/count_down.h"
#include "base/logging.h"
#include "base/warning_limiter.h"
#include "broker/forwarder.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

namespace beck::broker {
namespace {

using protocol::CreateTopicsRequest;

/// A request holds up its connection, so it does not wait for a controller that is away.
constexpr int64_t max_wait_ms = 5000;
constexpr int64_t rest_ms = 1000;
/// Those beyond are tried when their clients ask again.
constexpr size_t max_attempted_topics = 20'000;

/// What this broker has not been told is left to the controller's defaults.
CreateTopicsRequest::CreatableTopic plain_topic(const std::string& name,
                                                const config::BrokerSettings& settings) {
  const auto if_set = [&](const char* setting) {
    return settings.fixed.contains(setting) ? settings.number(setting) : -1;
  };
  return {name, static_cast<int32_t>(if_set("num.partitions")),
          static_cast<int16_t>(if_set("default.replication.factor"))};
}

CreateTopicsRequest::CreatableTopic offsets_topic(const config::BrokerSettings& settings) {
  return {std::string(protocol::offsets_topic),
          static_cast<int32_t>(settings.number("offsets.topic.num.partitions")),
          static_cast<int16_t>(settings.number("offsets.topic.replication.factor")),
          {},
          {{"cleanup.policy", "compact"},
           {"compression.type", "producer"},
           {"segment.bytes", settings.text("offsets.topic.segment.bytes")}}};
}

CreateTopicsRequest::CreatableTopic share_state_topic(const config::BrokerSettings& settings) {
  const std::string prefix = "share.coordinator.state.topic.";
  return {std::string(protocol::share_state_topic),
          static_cast<int32_t>(settings.number(prefix + "num.partitions")),
          static_cast<int16_t>(settings.number(prefix + "replication.factor")),
          {},
          {{"cleanup.policy", "delete"},
           {"compression.type", "producer"},
           {"min.insync.replicas", settings.text(prefix + "min.isr")},
           {"retention.ms", "-1"},
           {"segment.bytes", settings.text(prefix + "segment.bytes")}}};
}

CreateTopicsRequest::CreatableTopic
transaction_state_topic(const config::BrokerSettings& settings) {
  const std::string prefix = "transaction.state.log.";
  return {std::string(protocol::transaction_state_topic),
          static_cast<int32_t>(settings.number(prefix + "num.partitions")),
          static_cast<int16_t>(settings.number(prefix + "replication.factor")),
          {},
          {{"cleanup.policy", "compact"},
           {"compression.type", "uncompressed"},
           {"min.insync.replicas", settings.text(prefix + "min.isr")},
           {"segment.bytes", settings.text(prefix + "segment.bytes")},
           {"unclean.leader.election.enable", "false"}}};
}

CreateTopicsRequest::CreatableTopic internal_topic(std::string_view name,
                                                   const config::BrokerSettings& settings) {
  if (name == protocol::offsets_topic) {
    return offsets_topic(settings);
  }
  return name == protocol::share_state_topic ? share_state_topic(settings)
                                             : transaction_state_topic(settings);
}

} // namespace

struct AutoCreation::Waiter {
  Done done;
  size_t attempts_left = 1;
  std::optional<std::string> refusal;

  void count_down() {
    if (--attempts_left == 0) {
      std::exchange(done, {})(refusal);
    }
  }
};

struct AutoCreation::Attempt {
  /// By topic; empty unless it has failed.
  std::map<std::string, std::string> refusals;
  /// Each with a topic that it waits for, for a request in progress.
  std::vector<std::pair<std::string, std::shared_ptr<Waiter>>> waiting;
  bool is_over = false;

  void tell(const std::string& topic, Waiter& waiter) const {
    if (const std::string& reason = refusals.at(topic); !reason.empty() && !waiter.refusal) {
      waiter.refusal = fmt::format("{}: {}", topic, reason);
    }
    waiter.count_down();
  }

  void end_waiting() {
    is_over = true;
    for (const auto& [topic, waiter] : std::exchange(waiting, {})) {
      tell(topic, *waiter);
    }
  }
};

void AutoCreation::create(Forwarder& controller, const Arrival* client, Topics topics, Done done) {
  Caller caller;
  if (client != nullptr) {
    // In the newest version a request past the quota is refused, and not only told to wait.
    caller = {.version = CreateTopicsRequest::schema.newest,
              .client_id = client->header.client_id,
              .principal = client->peer->principal,
              .is_auto_creation = true};
  }
  loop_.post(
      [this, &controller, caller, topics = std::move(topics), done = std::move(done)]() mutable {
        start(controller, caller, std::move(topics), std::move(done));
      });
}

void AutoCreation::start(Forwarder& controller, const Caller& caller, Topics topics, Done done) {
  const auto waiter = std::make_shared<Waiter>(Waiter{std::move(done)});
  const auto fresh = std::make_shared<Attempt>();
  Topics untried;
  for (const auto& topic : topics) {
    if (!attempts_.contains(topic.name)) {
      if (attempts_.size() >= max_attempted_topics) {
        continue;
      }
      attempts_.emplace(topic.name, fresh);
      fresh->refusals.emplace(topic.name, "");
      untried.push_back(topic);
    }
    ++waiter->attempts_left;
    if (Attempt& attempt = *attempts_.at(topic.name); attempt.is_over) {
      attempt.tell(topic.name, *waiter);
    } else {
      attempt.waiting.emplace_back(topic.name, waiter);
    }
  }
  waiter->count_down();
  if (!untried.empty()) {
    send(controller, caller, std::move(untried), fresh);
  }
}

void AutoCreation::send(Forwarder& controller, const Caller& caller, Topics topics,
                        const std::shared_ptr<Attempt>& attempt) {
  scheduler_.after(max_wait_ms, [weak = std::weak_ptr(attempt)] {
    if (const auto overdue = weak.lock()) {
      overdue->end_waiting();
    }
  });
  controller.send(
      CreateTopicsRequest{std::move(topics)},
      [this, attempt](const Result<protocol::CreateTopicsResponse>& response) {
        loop_.post([this, attempt, response] { conclude(*attempt, response); });
      },
      caller);
}

void AutoCreation::conclude(Attempt& attempt,
                            const Result<protocol::CreateTopicsResponse>& response) {
  if (response) {
    for (const auto& topic : response->topics) {
      const auto entry = attempt.refusals.find(topic.name);
      if (entry != attempt.refusals.end() && topic.error_code != ErrorCode::none &&
          topic.error_code != ErrorCode::topic_already_exists) {
        entry->second = topic.error_message.value_or(std::string(error_name(topic.error_code)));
      }
    }
  }
  static WarningLimiter throttle;
  for (auto& [name, reason] : attempt.refusals) {
    reason = response ? reason : response.error().message;
    if (reason.empty()) {
      attempts_.erase(name);
      continue;
    }
    if (throttle.allows()) {
      log_warning("cannot create {}: {}", name, reason);
    }
    scheduler_.after(rest_ms, [this, rested = name] { attempts_.erase(rested); });
  }
  attempt.end_waiting();
}

void with_internal_topic(Services& services, std::string_view name, Task then) {
  if (services.view()->image->topics.find(name) != nullptr) {
    then();
  } else {
    services.auto_creation.create(services.controller, nullptr,
                                  {internal_topic(name, services.view()->settings)},
                                  [then = std::move(then)](const auto&) { then(); });
  }
}

void create_missing_topics(const Envelope& call, const std::vector<std::string>& names, Task done) {
  Services& services = call.services;
  const auto view = services.view();
  AutoCreation::Topics internal;
  AutoCreation::Topics plain;
  for (const std::string& name : names) {
    protocol::is_internal_topic(name) ? internal.push_back(internal_topic(name, view->settings))
                                      : plain.push_back(plain_topic(name, view->settings));
  }
  const auto created = count_down(2, std::move(done));
  // All clients need the internal topics, so those do not wait for the quota of one.
  services.auto_creation.create(services.controller, nullptr, std::move(internal), created);
  services.auto_creation.create(services.controller, &call, std::move(plain), created);
}

} // namespace beck::broker
