#pragma once

#include "base/callback.h"
#include "broker/services.h"
#include "net/scheduler.h"
#include "protocol/api/create_topics.h"

namespace beck::controller {
struct Caller;
}

namespace beck::broker {

struct Arrival;
struct Envelope;

/// Has the controller create topics that nobody has asked for in so many words. Clients ask again
/// and again meanwhile, so a topic is tried once at a time, and rests after a failure. Any thread
/// may call it.
class AutoCreation {
public:
  using Topics = std::vector<protocol::CreateTopicsRequest::CreatableTopic>;
  /// Gets the reason for which the first of the topics that could not be made was not.
  using Done = Callback<void(const std::optional<std::string>& refusal)>;

  AutoCreation(net::EventLoop& loop, net::Scheduler& scheduler)
      : loop_(loop), scheduler_(scheduler) {}

  /// `done` runs on its loop, once the controller has answered or has been silent for too long.
  /// The topics count against the controller_mutation_rate of `client`, unless that is null.
  void create(Forwarder& controller, const Arrival* client, Topics topics, Done done);

private:
  struct Waiter;
  /// One request to the controller.
  struct Attempt;

  using Caller = std::optional<controller::Caller>;

  void start(Forwarder& controller, const Caller& caller, Topics topics, Done done);
  void send(Forwarder& controller, const Caller& caller, Topics topics,
            const std::shared_ptr<Attempt>& attempt);
  void conclude(Attempt& attempt, const Result<protocol::CreateTopicsResponse>& response);

  net::EventLoop& loop_;
  net::Scheduler& scheduler_;
  /// For each topic that is being tried, or is resting.
  std::map<std::string, std::shared_ptr<Attempt>> attempts_;
};

/// Creates topics because a client has asked about them: internal ones in their own shape, and the
/// rest with the defaults, and against its quota. `done` runs on another thread. By then the view
/// has those that could be made, unless this broker is behind the controller.
void create_missing_topics(const Envelope& call, const std::vector<std::string>& names, Task done);

/// Runs `then` at once if a coordinator's topic exists, and otherwise after trying to create it.
void with_internal_topic(Services& services, std::string_view name, Task then);

} // namespace beck::broker
