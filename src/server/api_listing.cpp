#include "server/api_listing.h"

#include "metadata/features.h"

#include <algorithm>

namespace beck::server {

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

} // namespace

ApiVersionsResponse::ApiVersion advertised(const Schema& schema) {
  // Older librdkafka compresses only if it sees Produce 0, which it never sends (KAFKA-18659).
  const bool is_produce = schema.key == 0;
  return {schema.key, is_produce ? Version{0} : schema.oldest, schema.newest};
}

ApiVersionsResponse list_features(const ApiVersionsRequest& request, Version version,
                                  const metadata::ClusterImage& image, int16_t kraft_version) {
  if (version >= names_software_since && !(is_valid_label(request.client_software_name) &&
                                           is_valid_label(request.client_software_version))) {
    return {.error_code = ErrorCode::invalid_request};
  }
  ApiVersionsResponse response;
  response.finalized_features_epoch = (image.end_offset - 1).value;
  for (const metadata::Feature& feature : metadata::features) {
    const std::string name(feature.name);
    if (feature.oldest > 0 || version >= accepts_level_zero_since) {
      response.supported_features.push_back({name, feature.oldest, feature.newest});
    }
    const int16_t level =
        name == metadata::kraft_version_feature ? kraft_version : image.feature_level(name);
    if (level > 0) {
      response.finalized_features.push_back({name, level, level});
    }
  }
  return response;
}

} // namespace beck::server
