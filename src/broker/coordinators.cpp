#include "broker/coordinators.h"

namespace beck::broker {

Coordinators::Coordinators(NodeId self, const config::BrokerSettings& settings,
                           const security::ClientSecurity& security, Threads threads,
                           Callback<Result<ProducerId>()> new_producer_id)
    : peers(self, settings, threads.loop, security), log_ends(peers),
      groups(settings, threads.loop, threads.shard_loader),
      share_states(settings, threads.loop, threads.shard_loader),
      share_persister(peers, share_states),
      share_sessions(self, threads.loop, threads.workers, share_persister),
      transactions(settings, peers, threads.shard_loader, coordinator::MarkerWriter(groups),
                   std::move(new_producer_id)),
      verifier(settings, peers, transactions) {}

void Coordinators::follow(const replica::ClusterView& earlier,
                          const std::shared_ptr<const replica::ClusterView>& view) {
  peers.follow(view);
  share_states.follow(earlier, view);
  share_sessions.follow(view);
  groups.follow(earlier, view);
  transactions.follow(view);
}

} // namespace beck::broker
