#include "protocol/api/share_acknowledge.h"

#include "broker/share/services.h"
#include "broker/share/share_leaders.h"
#include "coordinator/share/share_sessions.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(ShareCall<ShareAcknowledgeRequest> call) {
  coordinator::ShareSessions& delivery = call.services.share_sessions;
  ShareAcknowledgeRequest& asked = call.request;
  ShareFetchRequest request{.group_id = asked.group_id,
                            .member_id = asked.member_id,
                            .share_session_epoch = asked.share_session_epoch,
                            .max_bytes = 0,
                            .is_renew_ack = asked.is_renew_ack,
                            .topics = std::move(asked.topics)};
  delivery.acknowledge(std::move(request), [call = std::move(call)](
                                               const ShareFetchResponse& outcome) mutable {
    ShareAcknowledgeResponse response{0, outcome.error_code, outcome.error_message,
                                      outcome.acquisition_lock_timeout_ms};
    for (const auto& topic : outcome.responses) {
      response.responses.push_back({topic.topic_id});
      for (const auto& each : topic.partitions) {
        response.responses.back().partitions.push_back(
            {each.partition_index, each.acknowledge_error_code, each.acknowledge_error_message});
      }
    }
    point_to_share_leaders(response, call);
    call.reply(response);
  });
}

} // namespace beck::broker
