#include "protocol/api/streams_group_describe.h"

#include "broker/groups/group_description.h"
#include "broker/groups/services.h"

namespace beck::broker {

using namespace protocol;

template <> void handle(GroupCall<StreamsGroupDescribeRequest> call) {
  describe_each_group(std::move(call),
                      [](auto& shard, const std::string& id,
                         auto&) -> Result<StreamsGroupDescribeResponse::DescribedGroup> {
                        BECK_ASSIGN(const auto* const group, shard.streams_group(id));
                        return group->describe();
                      });
}

} // namespace beck::broker
