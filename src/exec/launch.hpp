// Named launches. Timers, profiler ranges and replay all know a kernel by its name.
#pragma once

#include <cstddef>
#include <type_traits>
#include <typeinfo>

namespace flumen::exec {

/// How to run one type of launch from its bytes.
struct LaunchType {
    LaunchType(const char* type_name, std::size_t bytes, void (*call)(const void*));

    const char* id;
    std::size_t size;
    void (*run)(const void* launch);

    /// Null if this program has none.
    static const LaunchType* find(const char* id);
};

namespace detail {

template <class Launch>
struct TypeOf {
    static void run(const void* launch) { (*static_cast<const Launch*>(launch))(); }
    static inline const LaunchType type{typeid(Launch).name(), sizeof(Launch), run};
};

void run_launch(const char* name, const LaunchType& type, const void* launch);

}  // namespace detail

/// Calls `work()`, which starts one kernel. All that the kernel reads must be in `work` or in an Array it points to.
template <class Launch>
void launch(const char* name, const Launch& work) {
    static_assert(std::is_trivially_copyable_v<Launch>, "a kernel may capture only numbers and views");
    detail::run_launch(name, detail::TypeOf<Launch>::type, &work);
}

}  // namespace flumen::exec
