#include "solvers/amr/hydro/scheme.hpp"

namespace flumen::amr {
namespace {

/// Second order with one Riemann solve a face (van Leer 1984).
class Hancock : public Scheme {
public:
    int copies() const override { return 2; }

    double advance(Stage& stage, Mesh& mesh, std::span<exec::FieldSet> states, double time, double dt) const override {
        return stage.run(mesh, {.in = states[0], .out = states[1], .time = time, .dt = dt, .predicts = true});
    }
};

/// The strong-stability-preserving Runge-Kutta method of second order (Shu and Osher 1988).
class RungeKutta2 : public Scheme {
public:
    int copies() const override { return 3; }

    double advance(Stage& stage, Mesh& mesh, std::span<exec::FieldSet> states, double time, double dt) const override {
        stage.run(mesh, {.in = states[0], .out = states[2], .time = time, .dt = dt, .share_of_result = 0.5});
        return stage.run(
            mesh,
            {.in = states[2], .out = states[1], .time = time + dt, .dt = dt, .start = states.data(), .blend = 0.5});
    }
};

const Schemes::Entry<Hancock> hancock{"hancock"};
const Schemes::Entry<RungeKutta2> runge_kutta_2{"rk2"};

}  // namespace
}  // namespace flumen::amr
