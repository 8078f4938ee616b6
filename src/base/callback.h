#pragma once

#include <concepts>
#include <memory>
#include <utility>

namespace beck {

template <class Signature> class Callback;

/// A std::function that may hold what can only be moved, such as a reply.
template <class Return, class... Args> class Callback<Return(Args...)> {
public:
  Callback() = default;

  template <class F>
    requires(!std::is_same_v<F, Callback> && std::is_invocable_r_v<Return, F&, Args...>)
  Callback(F function)
      : target_(static_cast<void*>(new F(static_cast<F&&>(function))), destroy<F>),
        invoke_(invoke<F>) {}

  explicit operator bool() const { return target_ != nullptr; }
  Return operator()(Args... args) const {
    return invoke_(target_.get(), std::forward<Args>(args)...);
  }

private:
  template <class F> static void destroy(void* target) { delete static_cast<F*>(target); }
  template <class F> static Return invoke(void* target, Args&&... args) {
    return (*static_cast<F*>(target))(static_cast<Args&&>(args)...);
  }

  std::unique_ptr<void, void (*)(void*)> target_{nullptr, nullptr};
  Return (*invoke_)(void*, Args&&...) = nullptr;
};

using Task = Callback<void()>;

/// A member that tells callbacks whether its owner still exists. A watch may be carried to any
/// thread, but only the owner's thread may act on its answer.
class Lifetime {
public:
  Lifetime() = default;
  Lifetime(const Lifetime&) = delete;
  Lifetime& operator=(const Lifetime&) = delete;

  using Watch = std::weak_ptr<const void>;
  Watch watch() const { return token_; }

  /// `function`, made to do nothing once the owner is gone.
  template <class F> auto guard(F function) const {
    return [watch = watch(), function = std::move(function)](auto&&... args) mutable {
      if (!watch.expired()) {
        function(std::forward<decltype(args)>(args)...);
      }
    };
  }

private:
  std::shared_ptr<const void> token_ = std::make_shared<char>();
};

} // namespace beck
