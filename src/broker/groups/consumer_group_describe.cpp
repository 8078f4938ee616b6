#include "protocol/api/consumer_group_describe.h"

#include "broker/groups/group_description.h"
#include "broker/groups/services.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<ConsumerGroupDescribeRequest> call) {
  describe_each_group(std::move(call),
                      [](auto& shard, const std::string& id,
                         auto& effects) -> Result<ConsumerGroupDescribeResponse::DescribedGroup> {
                        BECK_ASSIGN(const auto* const group, shard.consumer_group(id));
                        return group->describe(*effects.cluster);
                      });
}

} // namespace beck::broker
