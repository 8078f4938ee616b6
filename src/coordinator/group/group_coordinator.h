#pragma once

#include "coordinator/group/group_shard.h"
#include "coordinator/runtime.h"

namespace beck::coordinator {

/// GroupShards on a Runtime. Any thread may call it, and callbacks run on the runtime's loop.
class GroupCoordinator {
public:
  GroupCoordinator(const config::BrokerSettings& settings, net::EventLoop& loop, Executor& worker);

  /// To be told of every view, in order, before clients can see it.
  void follow(const replica::ClusterView& earlier,
              std::shared_ptr<const replica::ClusterView> view);

  /// Runs `operate(GroupShard&, Responder<Response>, Effects&)` on the group's shard, for an
  /// operation that may answer later.
  template <class Response, class Done, class Operate>
  void start(std::string group_id, Done done, Operate operate) {
    runtime_.submit(
        std::move(group_id),
        Runtime::answering(Responder<Response>(std::move(done)),
                           [operate = std::move(operate)](const Runtime::Context& shard,
                                                          Responder<Response> responder) mutable {
                             operate(static_cast<GroupShard&>(shard.machine), std::move(responder),
                                     shard.effects);
                           }));
  }

  /// Gives `done` what `operate(GroupShard&, Effects&)` returns, once that is committed.
  template <class Response, class Operate, class Done>
  void run(std::string group_id, Operate operate, Done done) {
    start<Response>(std::move(group_id), std::move(done),
                    [operate = std::move(operate)](GroupShard& shard, Responder<Response> responder,
                                                   Effects& effects) {
                      effects.reply(responder, operate(shard, effects));
                    });
  }

  /// As GroupShard::commit_in_transaction.
  void commit_in_transaction(const Runtime::Writer& writer, protocol::OffsetCommitRequest request,
                             Callback<void(Result<protocol::OffsetCommitResponse>)> done);
  void write_marker(int32_t shard, const record::TransactionMarker& marker,
                    Callback<void(Status)> done) {
    runtime_.write_marker(shard, marker, Responder<void>(std::move(done)));
  }

  using Listed = std::vector<protocol::ListGroupsResponse::ListedGroup>;
  /// Calls `on_shard` for each shard, and then `done`.
  void list(protocol::ListGroupsRequest request, Callback<void(Result<Listed>)> on_shard,
            Task done);

private:
  Runtime runtime_;
};

} // namespace beck::coordinator
