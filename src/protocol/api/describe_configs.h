#pragma once

#include "protocol/field.h"

// The settings of topics, brokers and other resources, and where each value comes from.

namespace beck::protocol {

struct DescribeConfigsResponse;

struct DescribeConfigsRequest {
  static constexpr Schema schema{"DescribeConfigsRequest", 32, 1, 4, 4};
  using Response = DescribeConfigsResponse;

  struct Resource {
    int8_t resource_type = 0;
    std::string resource_name;
    std::optional<std::vector<std::string>> configuration_keys = std::vector<std::string>();

    static void fields(auto& m, auto& v) {
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
      v(m.configuration_keys, Field("ConfigurationKeys"));
    }
  };

  std::vector<Resource> resources;
  bool include_synonyms = false;
  bool include_documentation = false;

  static void fields(auto& m, auto& v) {
    v(m.resources, Field("Resources"));
    v(m.include_synonyms, Field("IncludeSynonyms"));
    v(m.include_documentation, Field("IncludeDocumentation").since(3));
  }
};

struct DescribeConfigsResponse {
  static constexpr Schema schema{"DescribeConfigsResponse", 32, 1, 4, 4};

  struct Synonym {
    std::string name;
    std::optional<std::string> value = std::string();
    int8_t source = 0;

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.value, Field("Value"));
      v(m.source, Field("Source"));
    }
  };

  struct ResourceResult {
    std::string name;
    std::optional<std::string> value = std::string();
    bool read_only = false;
    int8_t config_source = -1;
    bool is_sensitive = false;
    std::vector<Synonym> synonyms;
    int8_t config_type = 0;
    std::optional<std::string> documentation = std::string();

    static void fields(auto& m, auto& v) {
      v(m.name, Field("Name"));
      v(m.value, Field("Value"));
      v(m.read_only, Field("ReadOnly"));
      v(m.config_source, Field("ConfigSource"));
      v(m.is_sensitive, Field("IsSensitive"));
      v(m.synonyms, Field("Synonyms"));
      v(m.config_type, Field("ConfigType").since(3));
      v(m.documentation, Field("Documentation").since(3));
    }
  };

  struct DescribeConfigsResult {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message = std::string();
    int8_t resource_type = 0;
    std::string resource_name;
    std::vector<ResourceResult> configs;

    static void fields(auto& m, auto& v) {
      v(m.error_code, Field("ErrorCode"));
      v(m.error_message, Field("ErrorMessage"));
      v(m.resource_type, Field("ResourceType"));
      v(m.resource_name, Field("ResourceName"));
      v(m.configs, Field("Configs"));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<DescribeConfigsResult> results;

  static void fields(auto& m, auto& v) {
    v(m.throttle_time_ms, Field("ThrottleTimeMs"));
    v(m.results, Field("Results"));
  }
};

} // namespace beck::protocol
