// Values of one step, kept for the writing thread. A GPU with memory to spare keeps them itself, and that thread
// fetches them while the steps go on. Otherwise they go to the host at once.
#pragma once

#include <cstddef>
#include <memory>

#include "exec/device.hpp"
#include "io/scratch.hpp"

namespace flumen::io {

class StagedCopy {
public:
    explicit StagedCopy(std::size_t count);

    /// Sets `count` values, from the `first` on.
    void take(std::size_t first, const double* on_device, std::size_t count);
    /// For the writing thread, once. The values last until it calls this on another copy.
    const double* fetch();

private:
    std::size_t count_;
    std::unique_ptr<void, void (*)(void*)> on_device_{nullptr, exec::release};
    Scratch on_host_;
};

}  // namespace flumen::io
