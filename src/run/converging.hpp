// A solver that can look for a steady state instead of following time. Its steps are iterations, and the clock stands.
#pragma once

namespace flumen::run {

/// A second base of such a `Solver`. One that cannot converge throws from `advance`.
class Converging {
public:
    virtual ~Converging() = default;
    /// Whether the case asks for the steady state.
    virtual bool seeks_steady_state() const = 0;
    virtual bool has_converged() const = 0;
};

}  // namespace flumen::run
