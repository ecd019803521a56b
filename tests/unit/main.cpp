// The unit tests run on any number of ranks.
#include <gtest/gtest.h>

#include <cstdlib>

#include "comm/world.hpp"

int main(int argc, char** argv) {
    setenv("RC_PARAMS", "seed=2027 max_success=30", 0);  // all ranks must draw the same cases
    testing::InitGoogleTest(&argc, argv);
    const flumen::comm::World world;
    world.select_device();
    return RUN_ALL_TESTS();
}
