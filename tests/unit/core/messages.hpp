#pragma once

#include <gtest/gtest.h>

#include <string>

#include "config/error.hpp"

/// Whether reading is refused with a message that holds `words`.
template <class Read>
testing::AssertionResult is_refused(const Read& read, const std::string& words) {
    try {
        read();
    } catch (const flumen::InputError& error) {
        if (std::string(error.what()).find(words) != std::string::npos) return testing::AssertionSuccess();
        return testing::AssertionFailure() << "\"" << error.what() << "\" lacks \"" << words << "\"";
    }
    return testing::AssertionFailure() << "accepted, and not refused with \"" << words << "\"";
}
