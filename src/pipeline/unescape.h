#pragma once

#include <string>
#include <string_view>

namespace beck::pipeline {

/// Turns \n, \r, \t, \0, \\ and \xHH in a flag's value into their bytes, as kcat does.
std::string unescape(std::string_view text);

} // namespace beck::pipeline
