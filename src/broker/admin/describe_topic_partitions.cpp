#include "protocol/api/describe_topic_partitions.h"

#include "broker/admin/services.h"
#include "broker/endpoints.h"
#include "protocol/topic_name.h"
#include "replica/cluster_view.h"

#include <algorithm>

namespace beck::broker {

using namespace protocol;

namespace {

/// The topics from the cursor on. No names means all.
std::set<std::string> names_of(const DescribeTopicPartitionsRequest& request,
                               const metadata::ClusterImage& image) {
  std::set<std::string> names;
  for (const auto& topic : request.topics) {
    names.insert(topic.name);
  }
  if (request.topics.empty()) {
    image.topics.for_each([&](const std::string& name, const auto&) { names.insert(name); });
  }
  if (request.cursor) {
    names.erase(names.begin(), names.lower_bound(request.cursor->topic_name));
  }
  return names;
}

} // namespace

template <> void handle(AdminCall<DescribeTopicPartitionsRequest> call) {
  const DescribeTopicPartitionsRequest& request = call.request;
  const auto view = call.services.view();
  const metadata::ClusterImage& image = *view->image;
  std::set<std::string> names = names_of(request, image);
  const DescribeTopicPartitionsRequest::Cursor cursor =
      request.cursor.value_or(DescribeTopicPartitionsRequest::Cursor());
  DescribeTopicPartitionsResponse response;
  if (request.cursor && (cursor.partition_index < 0 ||
                         (!request.topics.empty() && !names.contains(cursor.topic_name)))) {
    for (const auto& topic : request.topics) {
      response.topics.push_back({ErrorCode::invalid_request, topic.name});
    }
    call.reply(response);
    return;
  }

  std::erase_if(names, [&](const std::string& name) {
    const bool is_hidden =
        !call.access.allows(security::Operation::describe, security::ResourceType::topic, name);
    if (is_hidden && !request.topics.empty()) {
      response.topics.push_back({ErrorCode::topic_authorization_failed, name});
    }
    return is_hidden;
  });
  int64_t room =
      std::clamp<int64_t>(request.response_partition_limit, 1,
                          view->settings.get(config::key::max_request_partition_size_limit));
  for (auto name = names.begin(); name != names.end() && !response.next_cursor; ++name) {
    if (room == 0) {
      response.next_cursor = DescribeTopicPartitionsResponse::Cursor{*name, 0};
      break;
    }
    DescribeTopicPartitionsResponse::Topic& described =
        response.topics.emplace_back(DescribeTopicPartitionsResponse::Topic{
            .name = *name,
            .is_internal = is_internal_topic(*name),
            .topic_authorized_operations =
                call.access.operations_on(security::ResourceType::topic, *name)});
    const metadata::Topic* topic = image.topics.find(*name);
    if (topic == nullptr) {
      described.error_code = check_topic_name(*name) ? ErrorCode::unknown_topic_or_partition
                                                     : ErrorCode::invalid_topic_exception;
      continue;
    }
    described.topic_id = topic->id;
    const int32_t first = *name == cursor.topic_name ? cursor.partition_index : 0;
    described.partitions =
        metadata::describe_partitions(*topic, first, room, availability_for(image, *call.peer));
    room -= std::ssize(described.partitions);
    const int32_t next = first + static_cast<int32_t>(described.partitions.size());
    if (next < std::ssize(topic->partitions)) {
      response.next_cursor = DescribeTopicPartitionsResponse::Cursor{*name, next};
    }
  }
  call.reply(response);
}

} // namespace beck::broker
