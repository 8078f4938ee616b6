#include "calls.h"
#include "quorum/messages.h"

// What a node's process sees of the world, and the world of it.

namespace beck::simulation {
namespace {

using namespace protocol;

template <class Request, class Reply>
void serve(Cluster& cluster, Node& node, Request request, Reply reply) {
  Callback<void(Result<typename Request::Response>)> done = reply;
  if constexpr (std::same_as<Request, ApiVersionsRequest>) {
    done(ApiVersionsResponse{.supported_features = {{std::string(metadata::kraft_version_feature),
                                                     0, quorum::newest_kraft_version}}});
    return;
  } else if constexpr (std::same_as<Request, VoteRequest>) {
    done = [&cluster, &node, bid = *quorum::entry_in(request.topics),
            reply](const Result<VoteResponse>& answer) {
      if (node.is_alive() && !bid.pre_vote && answer &&
          quorum::entry_in(answer->topics)->vote_granted) {
        cluster.checker.on_vote(node.key(), bid.replica_epoch,
                                {bid.replica_id, bid.replica_directory_id});
      }
      reply(answer);
    };
  }
  node.process()->handle(quorum::AnyRaftRequest(
      quorum::RaftRequest<Request>{std::move(request), std::move(done), listener_name}));
}

} // namespace

int64_t Node::steady_ms() const {
  return stage_.now_ms() + clock_offset_ms_;
}

int64_t Node::wall_ms() const {
  constexpr int64_t beginning_ms = 1'700'000'000'000;
  return beginning_ms + steady_ms();
}

void Node::send(const Address& address, quorum::AnyRaftRequest sent) {
  if (!is_alive()) {
    return;
  }
  Node& callee = cluster_.node(NodeId(address.port));
  const auto post = [&]<class Request>(quorum::RaftRequest<Request>& each) {
    if constexpr (std::same_as<Request, VoteRequest>) {
      if (const auto* bid = quorum::entry_in(each.request.topics); !bid->pre_vote) {
        cluster_.checker.on_vote(key_, bid->replica_epoch, key_);
      }
    } else if constexpr (std::same_as<Request, AddRaftVoterRequest>) {
      stage_.note(Event::request_to_join, id());
    }
    auto take_answer = [this, life = life_, from = callee.id(),
                        done = std::move(each.done)](Result<Bytes> bytes) mutable {
      if (life == life_) {
        run([this, from, done = std::move(done), bytes = std::move(bytes)] {
          stage_.trace("{} <- {} {}{}", id(), from, Request::Response::schema.name,
                       bytes ? "" : ": " + bytes.error().message);
          done(from_wire<typename Request::Response>(bytes));
        });
      }
    };
    call(
        cluster_, id(), callee, each.request,
        [&cluster = cluster_, &callee](Request request, auto reply) {
          serve(cluster, callee, std::move(request), std::move(reply));
        },
        std::move(take_answer));
  };
  std::visit(post, sent);
}

void Node::receive(const std::shared_ptr<Call>& call, Task serve) {
  if (!is_alive()) {
    refuse(call);
    return;
  }
  std::erase_if(unanswered_, [](const auto& each) { return each.expired() || !each.lock()->done; });
  unanswered_.push_back(call);
  run(std::move(serve));
}

void Node::reply(const std::shared_ptr<Call>& call, Result<Bytes> answer) {
  if (is_alive()) {
    cluster_.network.carry(id(), call->caller, [call, answer = std::move(answer)]() mutable {
      call->finish(std::move(answer));
    });
  }
}

/// A machine without power is silent instead.
void Node::refuse(const std::shared_ptr<Call>& call) {
  if (has_power_) {
    cluster_.network.carry(id(), call->caller, [call] {
      call->finish(Error{ErrorCode::network_exception, "the connection is closed"});
    });
  }
}

void Node::run_in_background(Task work, Task then) {
  const auto delay_ms = [this] {
    return stage_.chance.between(0, stage_.chance.one_of<int64_t>({5, cluster_.plan.beat_ms()}));
  };
  stage_.after(delay_ms(),
               later([this, delay_ms, work = std::move(work), then = std::move(then)]() mutable {
                 work();
                 stage_.note(Event::snapshot_taken, id());
                 stage_.after(delay_ms(), later(std::move(then)));
               }));
}

void Node::on_commit(Offset end, Image image) {
  published_.emplace_back(end, std::move(image));
}

} // namespace beck::simulation
