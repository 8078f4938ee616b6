#include "protocol/api/share_fetch.h"

#include "broker/authorization.h"
#include "broker/auto_creation.h"
#include "broker/share/services.h"
#include "broker/share/share_leaders.h"
#include "coordinator/share/share_sessions.h"
#include "protocol/topic_name.h"

namespace beck::broker {

using namespace protocol;

namespace {

void fetch(ShareCall<ShareFetchRequest> call) {
  coordinator::ShareSessions& delivery = call.services.share_sessions;
  coordinator::ShareSessions::Connection connection{call.peer->connection,
                                                    call.slot.watch_connection()};
  ShareFetchRequest request = std::move(call.request);
  auto check_topic = [access = call.access](const metadata::ClusterImage& image, Uuid topic) {
    return check_topic_id(access, image, Operation::read, topic);
  };
  delivery.fetch(std::move(request), std::move(connection), std::move(check_topic),
                 [call = std::move(call)](ShareFetchResponse response) mutable {
                   point_to_share_leaders(response, call);
                   call.reply(response);
                 });
}

} // namespace

template <> void handle(ShareCall<ShareFetchRequest> call) {
  const ShareServices& services = call.services;
  if (call.request.share_session_epoch != share_session_epoch::open) {
    fetch(std::move(call));
    return;
  }
  services.auto_creation.with_internal_topic(
      share_state_topic, [call = std::move(call)]() mutable { fetch(std::move(call)); });
}

} // namespace beck::broker
