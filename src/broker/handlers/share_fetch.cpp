#include "protocol/api/share_fetch.h"

#include "broker/handler.h"
#include "coordinator/share/share_delivery.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(Call<ShareFetchRequest> call) {
  coordinator::ShareDelivery& delivery = call.services.share_delivery;
  const uint64_t connection = call.peer->connection;
  ShareFetchRequest request = std::move(call.request);
  delivery.fetch(std::move(request), connection,
                 [call = std::move(call)](const ShareFetchResponse& response) mutable {
                   call.reply(response);
                 });
}

} // namespace beck::broker
