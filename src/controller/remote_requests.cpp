#include "controller/remote_requests.h"

#include "base/clock.h"
#include "controller/permissions.h"
#include "net/socket.h"
#include "protocol/api/describe_quorum.h"
#include "protocol/api/envelope.h"
#include "protocol/topic_name.h"

namespace beck::controller {
namespace {

using namespace protocol;

constexpr int64_t tick_ms = 50;
/// A little under the time that clients wait by default.
constexpr int64_t usual_timeout_ms = 25'000;
/// For what the broker asks while it keeps a client waiting, who is better told to try again.
constexpr int64_t short_timeout_ms = 2'000;
constexpr int64_t max_delay_ms = 1'000;
constexpr int32_t max_controller_backoff_ms = 250;

template <class Request>
Result<EnvelopeRequest> envelope_of(const Request& request, const Caller& caller) {
  const RequestHeader header{Request::schema.key, caller.version, 0, caller.client_id};
  BECK_ASSIGN(Bytes start, encode(header, request_header_version(Request::schema, caller.version)));
  BECK_ASSIGN(Bytes whole, encode(request, caller.version, std::move(start)));
  const security::Principal& who = *caller.principal;
  const DefaultPrincipalData named{who.name.substr(0, who.name.find(':')), std::string(who.user())};
  BECK_ASSIGN(Bytes principal, encode_versioned(named, 0));
  return EnvelopeRequest{std::move(whole), std::move(principal), net::address_bytes(who.host)};
}

template <class Request>
void send_over(net::EventLoop& loop, rpc::BrokerConnection& connection,
               const ControllerRequest<Request>& call, rpc::Done<typename Request::Response> done) {
  using Response = typename Request::Response;
  if (!call.caller) {
    connection.send(call.request, std::move(done));
    return;
  }
  Result<EnvelopeRequest> envelope = envelope_of(call.request, *call.caller);
  if (!envelope) {
    loop.post([done = std::move(done), error = envelope.error()] { done(error); });
    return;
  }
  connection.send(*std::move(envelope), [done = std::move(done), version = call.caller->version](
                                            Result<EnvelopeResponse> outer) {
    if (!outer) {
      done(outer.error());
    } else if (outer->error_code != ErrorCode::none) {
      done(failure(outer->error_code, "the controller answers {}", error_name(outer->error_code)));
    } else {
      done(decode_response<Response>(outer->response_data.value_or(""), version, 0));
    }
  });
}

/// Why the request should go again, if it should.
template <class Response>
std::optional<std::string> cause_to_retry(const Result<Response>& answer) {
  if (!answer) {
    const ErrorCode code = answer.code();
    return code == ErrorCode::network_exception || code == ErrorCode::request_timed_out ||
                   code == ErrorCode::not_controller
               ? std::optional(answer.error().message)
               : std::nullopt;
  }
  if constexpr (requires { answer->error_code; }) {
    if (answer->error_code == ErrorCode::not_controller) {
      return "the controller is no longer active";
    }
  }
  return std::nullopt;
}

} // namespace

RemoteRequests::RemoteRequests(net::EventLoop& loop, NodeId self,
                               const config::BrokerSettings& settings,
                               const security::ClientSecurity& security,
                               Callback<void(AnyControllerRequest)> serve_here)
    : loop_(loop), serve_here_(std::move(serve_here)), timer_(loop) {
  settings_.fill({.client_id = std::to_string(self.value),
                  .reconnect_backoff_max_ms = max_controller_backoff_ms,
                  .security = security});
  settings_[heartbeats].request_timeout_ms =
      static_cast<int32_t>(settings.get(config::key::broker_session_timeout_ms) / 2);
}

void RemoteRequests::send(AnyControllerRequest call) {
  std::visit([this](auto& each) { take(std::move(each)); }, call);
  transmit_waiting();
}

template <class Request> void RemoteRequests::take(ControllerRequest<Request> taken) {
  constexpr ConnectionKind kind =
      is_one_of<Request, BrokerRegistrationRequest, BrokerHeartbeatRequest> ? heartbeats
      : is_one_of<Request, AlterPartitionRequest, AllocateProducerIdsRequest,
                  AssignReplicasToDirsRequest, ControllerRegistrationRequest>
          ? partitions
          : admin;
  const bool is_urgent = (!taken.caller || taken.caller->is_auto_creation) &&
                         is_one_of<Request, CreateTopicsRequest, AllocateProducerIdsRequest>;
  const uint64_t id = ++last_id_;
  const auto call = std::make_shared<ControllerRequest<Request>>(std::move(taken));
  pending_.emplace(
      id,
      PendingRequest{kind, steady_clock_ms() + (is_urgent ? short_timeout_ms : usual_timeout_ms),
                     [this, id, call] { transmit(id, call); },
                     [call](const Error& error) { call->done(error); }});
}

template <class Request>
void RemoteRequests::transmit(uint64_t id,
                              const std::shared_ptr<ControllerRequest<Request>>& call) {
  using Answer = Result<typename Request::Response>;
  const ConnectionKind kind = pending_.at(id).kind;
  // This node's own controller has told the listener of a change before it answers.
  const auto on_answer = [this, id, call, lags = kind == admin && !leads_](Answer answer) {
    if (!note_response(id, cause_to_retry(answer))) {
      return;
    }
    if (lags && answer) {
      delay([call, answer = std::move(answer)]() mutable { call->done(std::move(answer)); });
    } else {
      call->done(std::move(answer));
    }
  };
  if (!leads_) {
    send_over(loop_, connection(kind), *call, on_answer);
    return;
  }
  serve_here_(ControllerRequest<Request>{call->request,
                                         [&loop = loop_, on_answer](Answer answer) {
                                           loop.post(
                                               [on_answer, answer = std::move(answer)]() mutable {
                                                 on_answer(std::move(answer));
                                               });
                                         },
                                         call->caller});
}

bool RemoteRequests::note_response(uint64_t id, std::optional<std::string> cause) {
  const auto pending = pending_.find(id);
  if (pending == pending_.end()) {
    return false;
  }
  if (cause) {
    pending->second.is_sent = false;
    pending->second.last_failure = *std::move(cause);
    return false;
  }
  pending_.erase(pending);
  return true;
}

void RemoteRequests::delay(Task release) {
  const uint64_t id = ++last_id_;
  delayed_.emplace(id,
                   DelayedResponse{Offset(), steady_clock_ms() + max_delay_ms, std::move(release)});
  connection(admin).send(DescribeQuorumRequest{{{std::string(metadata_topic), {{0}}}}},
                         [this, id](const Result<DescribeQuorumResponse>& quorum) {
                           const auto delayed = delayed_.find(id);
                           if (delayed == delayed_.end()) {
                             return;
                           }
                           const bool tells = quorum && !quorum->topics.empty() &&
                                              !quorum->topics[0].partitions.empty();
                           delayed->second.until =
                               tells ? quorum->topics[0].partitions[0].high_watermark : Offset(0);
                           release_due();
                         });
}

void RemoteRequests::on_leader(const std::optional<Address>& address) {
  if (address == leader_ && leads_ == !address) {
    return;
  }
  leader_ = address;
  leads_ = !address;
  for (auto& connection : connections_) {
    connection.reset();
  }
  for (auto& [id, pending] : pending_) {
    pending.is_sent = false;
  }
  transmit_waiting();
}

void RemoteRequests::on_commit(Offset end) {
  observed_end_ = end;
  release_due();
}

rpc::BrokerConnection& RemoteRequests::connection(ConnectionKind kind) {
  BECK_INVARIANT(leader_);
  std::optional<rpc::BrokerConnection>& slot = connections_[kind];
  return slot ? *slot : slot.emplace(loop_, *leader_, settings_[kind]);
}

void RemoteRequests::transmit_waiting() {
  for (auto& [id, pending] : pending_) {
    if ((leader_ || leads_) && !std::exchange(pending.is_sent, true)) {
      pending.transmit();
    }
  }
  if (!timer_.is_running() && !(pending_.empty() && delayed_.empty())) {
    timer_.start(tick_ms, [this] { tick(); });
  }
}

void RemoteRequests::release_due() {
  const int64_t now_ms = steady_clock_ms();
  std::erase_if(delayed_, [&](const auto& entry) {
    const DelayedResponse& delayed = entry.second;
    const bool is_due =
        now_ms >= delayed.deadline_ms || (delayed.until.is_set() && delayed.until <= observed_end_);
    if (is_due) {
      delayed.release();
    }
    return is_due;
  });
}

void RemoteRequests::tick() {
  const int64_t now_ms = steady_clock_ms();
  std::erase_if(pending_, [&](const auto& entry) {
    const PendingRequest& pending = entry.second;
    // This node's own controller answers, or else is deposed.
    const bool is_over = now_ms >= pending.deadline_ms && !(leads_ && pending.is_sent);
    if (is_over) {
      pending.fail(failure(ErrorCode::request_timed_out, "the controllers gave no answer: {}",
                           pending.is_sent ? "the active one is silent" : pending.last_failure));
    }
    return is_over;
  });
  release_due();
  transmit_waiting();
}

} // namespace beck::controller
