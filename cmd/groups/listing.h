#pragma once

#include "client/admin/partition_lag.h"
#include "cmd/groups/selection.h"

// The parts of the actions list and describe that do not depend on the kind of group.

namespace beck::cmd::groups {

/// Lists share or streams groups, of which --state may name some of `states`.
Status list_with_states(std::string_view kind, std::span<const std::string_view> states,
                        const Arguments& arguments, Output& output);

/// All groups share the counter, and so its ration of records to read.
using DescribeOne = Status (*)(client::Admin&, client::LagCounter&, const std::string& group,
                               const Arguments&, Output&);

/// Describes each selected group, and goes on when one fails.
Status describe_each(std::string_view kind, DescribeOne describe, const Arguments& arguments,
                     Output& output);

} // namespace beck::cmd::groups
