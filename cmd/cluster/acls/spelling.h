#pragma once

#include "base/json_writer.h"
#include "cmd/cluster/acls/rules.h"

// ACLs and their parts as Kafka's script takes and prints them.

namespace beck::cmd::acls {

/// In the order of their numbers.
constexpr std::string_view operation_choices =
    "All,Read,Write,Create,Delete,Alter,Describe,ClusterAction,DescribeConfigs,AlterConfigs,"
    "IdempotentWrite,CreateTokens,DescribeTokens,TwoPhaseCommit";

/// As --operation takes it. `operation` is one of those.
std::string_view choice_of(security::Operation operation);

/// In either case, and as it is printed too: DESCRIBE_CONFIGS.
std::optional<security::Operation> operation_named(std::string_view name);
std::optional<security::PatternType> pattern_type_named(std::string_view name);

std::string_view script_name_of(security::ResourceType type);
std::string text_of(const Resource& resource);
/// The part that is not the resource.
std::string entry_of(const security::Acl& acl);
/// Each entry after a tab, and before a newline.
std::string lines_of(const std::set<security::Acl>& acls);

void write_fields(JsonWriter& json, const security::Acl& acl);

} // namespace beck::cmd::acls
