#include "controller/refusals.h"

namespace beck::controller {

using namespace protocol;

namespace {

template <class Request>
typename Request::Response refuse_resources(const Request& request, const Error& error) {
  typename Request::Response response;
  for (const auto& resource : request.resources) {
    response.responses.push_back(
        {error.code, error.message, resource.resource_type, resource.resource_name});
  }
  return response;
}

} // namespace

CreateTopicsResponse refusal(const CreateTopicsRequest& request, const Error& error) {
  CreateTopicsResponse response;
  for (const auto& topic : request.topics) {
    response.topics.push_back({topic.name, Uuid(), error.code, error.message});
  }
  return response;
}

CreatePartitionsResponse refusal(const CreatePartitionsRequest& request, const Error& error) {
  CreatePartitionsResponse response;
  for (const auto& topic : request.topics) {
    response.results.push_back({topic.name, error.code, error.message});
  }
  return response;
}

DeleteTopicsResponse refusal(const DeleteTopicsRequest& request, const Error& error) {
  DeleteTopicsResponse response;
  for (const auto& topic : request.topics) {
    response.responses.push_back({topic.name, topic.topic_id, error.code, error.message});
  }
  for (const std::string& name : request.topic_names) {
    response.responses.push_back({name, Uuid(), error.code, error.message});
  }
  return response;
}

AlterConfigsResponse refusal(const AlterConfigsRequest& request, const Error& error) {
  return refuse_resources(request, error);
}

IncrementalAlterConfigsResponse refusal(const IncrementalAlterConfigsRequest& request,
                                        const Error& error) {
  return refuse_resources(request, error);
}

AlterPartitionReassignmentsResponse refusal(const AlterPartitionReassignmentsRequest& request,
                                            const Error& error) {
  AlterPartitionReassignmentsResponse response{.error_code = error.code,
                                               .error_message = error.message};
  for (const auto& topic : request.topics) {
    response.responses.push_back({topic.name});
    for (const auto& partition : topic.partitions) {
      response.responses.back().partitions.push_back(
          {partition.partition_index, error.code, error.message});
    }
  }
  return response;
}

ElectLeadersResponse refusal(const ElectLeadersRequest& request, const Error& error) {
  ElectLeadersResponse response{.error_code = error.code};
  if (!request.topic_partitions) {
    return response;
  }
  for (const auto& [topic, partitions] : *request.topic_partitions) {
    response.replica_election_results.push_back({topic});
    for (const int32_t index : partitions) {
      response.replica_election_results.back().partition_result.push_back(
          {index, error.code, error.message});
    }
  }
  return response;
}

DescribeQuorumResponse refusal(const DescribeQuorumRequest& request, const Error& error) {
  const bool is_of_partition = error.code == ErrorCode::not_leader_or_follower ||
                               error.code == ErrorCode::unknown_topic_or_partition;
  if (!is_of_partition) {
    return {error.code, error.message};
  }
  DescribeQuorumResponse response;
  for (const auto& topic : request.topics) {
    response.topics.push_back({topic.topic_name});
    for (const auto& [index] : topic.partitions) {
      response.topics.back().partitions.push_back({index, error.code, error.message});
    }
  }
  return response;
}

CreateAclsResponse refusal(const CreateAclsRequest& request, const Error& error) {
  return {0, std::vector(request.creations.size(),
                         CreateAclsResponse::Outcome{error.code, error.message})};
}

DeleteAclsResponse refusal(const DeleteAclsRequest& request, const Error& error) {
  return {0, std::vector(request.filters.size(),
                         DeleteAclsResponse::FilterResult{error.code, error.message})};
}

AlterUserScramCredentialsResponse refusal(const AlterUserScramCredentialsRequest& request,
                                          const Error& error) {
  std::set<std::string> users;
  for (const auto& change : request.deletions) {
    users.insert(change.name);
  }
  for (const auto& change : request.upsertions) {
    users.insert(change.name);
  }
  AlterUserScramCredentialsResponse response;
  for (const std::string& user : users) {
    response.results.push_back({user, error.code, error.message});
  }
  return response;
}

AlterClientQuotasResponse refusal(const AlterClientQuotasRequest& request, const Error& error) {
  AlterClientQuotasResponse response;
  for (const auto& entry : request.entries) {
    response.entries.push_back({error.code, error.message});
    for (const auto& [type, name] : entry.entity) {
      response.entries.back().entity.push_back({type, name});
    }
  }
  return response;
}

} // namespace beck::controller
