#include "protocol/api/api_versions.h"

#include "broker/api_table.h"
#include "broker/forwarder.h"
#include "metadata/features.h"
#include "replica/cluster_view.h"

#include <algorithm>

namespace beck::broker {

using namespace protocol;

namespace {

constexpr Version names_software_since = 3;
/// Older clients fail on a feature whose lowest level is 0.
constexpr Version accepts_level_zero_since = 4;

bool is_valid_label(std::string_view label) {
  const auto is_alphanumeric = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0;
  };
  return !label.empty() && is_alphanumeric(label.front()) && is_alphanumeric(label.back()) &&
         std::ranges::all_of(label,
                             [&](char c) { return is_alphanumeric(c) || c == '-' || c == '.'; });
}

ApiVersionsResponse::ApiVersion advertised(const Schema& schema) {
  // Older librdkafka compresses only if it sees Produce 0, which it never sends (KAFKA-18659).
  const bool is_produce = schema.key == 0;
  return {schema.key, is_produce ? Version{0} : schema.oldest, schema.newest};
}

void add_features(const Envelope& caller, ApiVersionsResponse& response) {
  const auto view = caller.services.view();
  response.finalized_features_epoch = (view->image->end_offset - 1).value;
  for (const metadata::Feature& feature : metadata::features) {
    const std::string name(feature.name);
    if (feature.oldest > 0 || caller.version() >= accepts_level_zero_since) {
      response.supported_features.push_back({name, feature.oldest, feature.newest});
    }
    const int16_t level = name == metadata::kraft_version_feature
                              ? caller.services.controller.kraft_version()
                              : view->image->feature_level(name);
    if (level > 0) {
      response.finalized_features.push_back({name, level, level});
    }
  }
}

} // namespace

template <> void handle(Call<ApiVersionsRequest> call) {
  if (call.version() >= names_software_since &&
      !(is_valid_label(call.request.client_software_name) &&
        is_valid_label(call.request.client_software_version))) {
    call.reply({.error_code = ErrorCode::invalid_request});
    return;
  }
  ApiVersionsResponse response;
  for (const Api& api : served_apis()) {
    response.api_keys.push_back(advertised(*api.schema));
  }
  add_features(call, response);
  call.reply(response);
}

void refuse_api_versions(Envelope envelope) {
  const ApiVersionsResponse response{ErrorCode::unsupported_version,
                                     {advertised(ApiVersionsRequest::schema)}};
  envelope.slot.finish(encode_response(response, 0, envelope.header.correlation_id));
}

} // namespace beck::broker
