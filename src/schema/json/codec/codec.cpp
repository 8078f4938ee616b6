#include "schema/json/codec/codec.h"

#include "schema/json/codec/compact_text.h"
#include "schema/json/codec/console_text.h"
#include "schema/json/codec/validation.h"
#include "schema/json/value_kinds.h"

#include <algorithm>

namespace beck::schema::json {
namespace {

bool is_deeper_than(const JsonValue& value, size_t levels) {
  if (value.extent <= levels || (!value.is_array() && !value.is_object())) {
    return false;
  }
  return levels == 0 || std::ranges::any_of(value, [&](const JsonValue& child) {
           return is_deeper_than(child, levels - 1);
         });
}

class JsonCodec final : public Codec {
public:
  JsonCodec(const Graph& graph, JsonStyle style)
      : root_(graph.root()), style_(style), evaluation_(graph) {}

  Status decode(ByteView payload, std::string& out) override {
    BECK_ASSIGN(const JsonValue* value, document_.parse(payload));
    if (style_ == JsonStyle::console) {
      return append_as_console_consumer(out, root_, *value, payload.size(), evaluation_);
    }
    if (is_compact(payload, *value)) {
      out += payload;
    } else {
      append_compact(out, *value);
    }
    return {};
  }

  Status encode(const JsonValue& value, Bytes& out) override {
    const size_t start = out.size();
    if (style_ == JsonStyle::console) {
      append_as_console_producer(out, value);
    } else {
      append_compact(out, value);
    }
    return check_value(value, out.size() - start);
  }

  Status check(ByteView payload) override {
    BECK_ASSIGN(const JsonValue* value, document_.parse(payload));
    return check_value(*value, payload.size());
  }

  std::optional<Status> check_briefly(ByteView payload) override {
    const Result<const JsonValue*> value = document_.parse(payload);
    if (!value) {
      return Status(value.error());
    }
    return check_within(Budget::brief, **value, payload.size());
  }

  ValueKinds kinds_of(std::optional<std::string_view> member) const override {
    return kinds_in_schema(root_, member);
  }

private:
  Status check_value(const JsonValue& value, size_t bytes) {
    return *check_within(Budget::full, value, bytes);
  }

  /// Nothing if a brief budget runs out. With the full one that is an error.
  std::optional<Status> check_within(Budget budget, const JsonValue& value, size_t bytes) {
    if (is_deeper_than(value, max_depth)) {
      return Status(failure("it is nested more than {} levels deep", max_depth));
    }
    evaluation_.reset(bytes, budget);
    if (validate(evaluation_, root_, value) && !evaluation_.stopped_by) {
      return Status();
    }
    if (budget == Budget::brief && evaluation_.has_run_out_of_budget()) {
      return std::nullopt;
    }
    return Status(explain(evaluation_.stopped_by.value_or(evaluation_.fault), value));
  }

  const Node& root_;
  JsonStyle style_;
  JsonDocument document_;
  Evaluation evaluation_;
};

} // namespace

std::unique_ptr<Codec> make_json_codec(const Graph& graph, JsonStyle style) {
  return std::make_unique<JsonCodec>(graph, style);
}

} // namespace beck::schema::json
