// Preloaded into a tool, it stands in for a name server that does not know "unknown.invalid", and
// takes a minute to say so of names like "silent.invalid".

#include <dlfcn.h>
#include <netdb.h>
#include <string_view>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved.
extern "C" int getaddrinfo(const char* host, const char* service, const addrinfo* hints,
                           addrinfo** found) {
  const std::string_view name = host != nullptr ? host : "";
  if (!name.ends_with(".invalid") || (hints->ai_flags & AI_NUMERICHOST) != 0) {
    static const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, __func__));
    return real(host, service, hints, found);
  }
  if (name.starts_with("silent")) {
    sleep(60);
  }
  return EAI_NONAME;
}
