#include "protocol/api/share_group_describe.h"

#include "broker/groups/group_description.h"
#include "broker/groups/services.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<ShareGroupDescribeRequest> call) {
  describe_each_group(std::move(call),
                      [](auto& shard, const std::string& id,
                         auto& effects) -> Result<ShareGroupDescribeResponse::DescribedGroup> {
                        BECK_ASSIGN(const auto* const group, shard.share_group(id));
                        return group->describe(effects.cluster->image());
                      });
}

} // namespace beck::broker
