#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "solvers/amr/hydro/hllc.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"

namespace flumen::amr {
namespace {

const IdealGas gas(1.4);

double draw(double least, double most) {
    return least + (most - least) * 1e-6 * *rc::gen::resize(100, rc::gen::inRange(0, 1000000));
}

Primitive draw_state(double along_y) {
    return {{draw(0.1, 10), draw(-3, 3), along_y + draw(-3, 3), draw(-3, 3), draw(0.1, 10)}};
}

Conserved euler_flux_y(const Primitive& w) {
    const double mass = w[0] * w[2];
    return {mass, mass * w[1], mass * w[2] + w[4], mass * w[3],
            3.5 * w[4] * w[2] + 0.5 * mass * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3])};
}

bool are_close(const Conserved& a, const Conserved& b) {
    bool close = true;
    for (int n = 0; n < field::gas_count; ++n) close = close && std::abs(a[n] - b[n]) < 1e-12 * (100 + std::abs(b[n]));
    return close;
}

template <class Solver>
void check_solver() {
    const Primitive slow = draw_state(0);
    RC_ASSERT(are_close(Solver::template flux<1>(slow, slow, gas), euler_flux_y(slow)));
    const Primitive upward = draw_state(40);
    const Primitive downward = draw_state(-40);
    RC_ASSERT(are_close(Solver::template flux<1>(upward, draw_state(40), gas), euler_flux_y(upward)));
    RC_ASSERT(are_close(Solver::template flux<1>(draw_state(-40), downward, gas), euler_flux_y(downward)));

    Primitive mirrored = slow;
    mirrored[2] = -slow[2];
    const Conserved at_wall = Solver::template flux<1>(slow, mirrored, gas);
    RC_ASSERT(are_close(at_wall, {0, 0, at_wall[2], 0, 0}));
}

RC_GTEST_PROP(Hllc, IsConsistentUpwindAndTightAtWalls, ()) { check_solver<Hllc>(); }
RC_GTEST_PROP(Hll, IsConsistentUpwindAndTightAtWalls, ()) { check_solver<Hll>(); }

RC_GTEST_PROP(Hllc, CarriesAContactExactly, ()) {
    const Primitive left = draw_state(0);
    Primitive right = draw_state(0);
    right[2] = left[2];
    right[4] = left[4];
    RC_ASSERT(are_close(Hllc::flux<1>(left, right, gas), euler_flux_y(left[2] > 0 ? left : right)));
}

TEST(Limiter, TakesTheSlopeThatItsDefinitionNames) {
    EXPECT_EQ(half_slope(0, 1, 3, monotonised_central_limiter), 0.75);
    EXPECT_EQ(half_slope(0, -1, -9, monotonised_central_limiter), -1);
    EXPECT_EQ(half_slope(0, 2, 3, minmod_limiter), 0.5);
    EXPECT_EQ(half_slope(0, 1, 0.5, monotonised_central_limiter), 0);
    EXPECT_EQ(half_slope(1, 1, 3, monotonised_central_limiter), 0);
}

}  // namespace
}  // namespace flumen::amr
