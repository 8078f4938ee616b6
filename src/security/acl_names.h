#pragma once

#include "base/json_writer.h"
#include "security/acl.h"

// The parts of an ACL as Kafka's script takes and prints them.

namespace beck::security {

/// In the order of their numbers.
constexpr std::string_view operation_choices =
    "All,Read,Write,Create,Delete,Alter,Describe,ClusterAction,DescribeConfigs,AlterConfigs,"
    "IdempotentWrite,CreateTokens,DescribeTokens,TwoPhaseCommit";

/// As --operation takes it. `operation` is one of those.
std::string_view choice_of(Operation operation);

/// In either case, and as it is printed too: DESCRIBE_CONFIGS.
std::optional<Operation> operation_named(std::string_view name);
std::optional<PatternType> pattern_type_named(std::string_view name);

std::string_view script_name_of(ResourceType type);
std::string_view script_name_of(PatternType type);
std::string_view script_name_of(Operation operation);
std::string_view script_name_of(Permission permission);

void write_fields(JsonWriter& json, const Acl& acl);

} // namespace beck::security
