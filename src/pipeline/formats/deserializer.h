#pragma once

#include "base/callback.h"
#include "pipeline/plugin_properties.h"

namespace beck::pipeline {

/// Appends the text of a key, a value or a header's value, or fails if the bytes are of another
/// type.
using Deserializer = Callback<Status(ByteView bytes, std::string& out)>;

/// The one of Kafka's deserializer classes that the property `name` names, configured by the
/// properties that start with "NAME.". Unset if the bytes are to be printed as they are.
Result<Deserializer> make_deserializer(PluginProperties& properties, const std::string& name);

} // namespace beck::pipeline
