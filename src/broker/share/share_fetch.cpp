#include "protocol/api/share_fetch.h"

#include "broker/authorization.h"
#include "broker/auto_creation.h"
#include "broker/share/share_leaders.h"
#include "coordinator/share/share_delivery.h"
#include "protocol/topic_name.h"

namespace beck::broker {

using namespace protocol;

namespace {

void fetch(Call<ShareFetchRequest> call) {
  coordinator::ShareDelivery& delivery = call.services.share_delivery;
  const uint64_t connection = call.peer->connection;
  ShareFetchRequest request = std::move(call.request);
  auto check_topic = [access = call.access](const metadata::ClusterImage& image, Uuid topic) {
    return check_topic_id(access, image, Operation::read, topic);
  };
  delivery.fetch(std::move(request), connection, std::move(check_topic),
                 [call = std::move(call)](ShareFetchResponse response) mutable {
                   point_to_share_leaders(response, call);
                   call.reply(response);
                 });
}

} // namespace

template <> void handle(Call<ShareFetchRequest> call) {
  Services& services = call.services;
  if (call.request.share_session_epoch != share_session_epoch::open) {
    fetch(std::move(call));
    return;
  }
  with_internal_topic(services, share_state_topic,
                      [call = std::move(call)]() mutable { fetch(std::move(call)); });
}

} // namespace beck::broker
