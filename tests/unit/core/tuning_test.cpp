#include "exec/tuning.hpp"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "comm/world.hpp"
#include "exec/array.hpp"
#include "exec/for_each.hpp"
#include "exec/tuned.hpp"
#include "run/solver.hpp"
#include "run/tuner.hpp"

namespace flumen::exec {
namespace {

TEST(Tuning, AChoiceHoldsForItsLaunchAndSizeIfItIsOffered) {
    use_tuning({{{"copy", "width", 7}, 8}});
    EXPECT_EQ(tuned("copy", "width", 100, {4, 8}), 8);
    EXPECT_EQ(tuned("copy", "width", 128, {4, 8}), 4);
    EXPECT_EQ(tuned("fill", "width", 100, {4, 8}), 4);
    EXPECT_EQ(tuned("copy", "width", 100, {4, 16}), 4);
    use_tuning({});
    EXPECT_EQ(tuned("copy", "width", 100, {4, 8}), 4);
}

constexpr int tiles = 1500;
constexpr int width = 5;

/// Counts, and then reverses each tile's numbers through its scratch.
std::vector<int> reversed_in_tiles() {
    Array<int> storage;
    storage.resize(std::size_t{tiles} * width);
    int* values = storage.data();
    for_each("count", storage.count(), [=] FLUMEN_DEVICE(int n) { values[n] = n; });
    for_each_tile("reverse", tiles, {.scratch_doubles = width}, [=] FLUMEN_DEVICE(const Team& team) {
        team.for_each(width, [&](int n) { team.scratch[n] = values[team.tile * width + n]; });
        team.barrier();
        team.for_each(width,
                      [&](int n) { values[team.tile * width + n] = static_cast<int>(team.scratch[width - 1 - n]); });
    });
    return storage.download();
}

TEST(Tuning, EveryOptionOfTheLoopsGivesTheRightResult) {
    const int usual_threads = comm::thread_count();
    comm::set_thread_count(2);
    start_timing_knobs();
    reversed_in_tiles();
    const auto knobs = stop_timing_knobs();
    EXPECT_GE(knobs.size(), 2U);
    for (const auto& [knob, time] : knobs)
        for (const int option : time.options) {
            use_tuning({{knob, option}});
            const auto values = reversed_in_tiles();
            for (int n = 0; n < tiles * width; ++n) ASSERT_EQ(values[n], n / width * width + width - 1 - n % width);
        }
    use_tuning({});
    comm::set_thread_count(usual_threads);
}

/// A solver of one number, whose two launches are slow unless they are tuned. One option of `spoil` is also wrong.
class Toy : public run::Solver {
public:
    std::vector<FieldInfo> fields() const override { return {{"value", ""}}; }
    std::vector<std::string> integral_names() const override { return {}; }
    void add_probe(const config::Section& /*probe*/) override {}
    run::SnapshotStager add_output(const config::Section& /*output*/, const std::vector<int>& /*fields*/) override {
        return {};
    }
    run::Estimate estimate(int /*ranks*/) const override { return {}; }
    void check() const override {}
    void start(const comm::Communicator& /*ranks*/) override {}
    void resume(const comm::Communicator& /*ranks*/, const io::CheckpointReader& /*checkpoint*/) override {}
    void start_from(const comm::Communicator& /*ranks*/, const io::CheckpointReader& /*checkpoint*/) override {}
    double time_step(const run::Clock& /*clock*/) override { return 1; }
    std::string time_step_limit() override { return ""; }
    std::int64_t cells() const override { return 1; }
    std::vector<double> integrals() override { return {}; }
    std::vector<double> probe_values() override { return {}; }
    std::map<std::string, double> results() override { return {}; }

    void advance(const run::Clock& /*clock*/, double /*dt*/) override {
        launch("wait", Wait{tuned("wait", "milliseconds", 1, {40, 0})});
        const int spoiled = tuned("spoil", "milliseconds", 1, {40, 0});
        launch("spoil", Wait{spoiled});
        value_ += spoiled;
    }
    void save(io::CheckpointWriter& checkpoint) override { checkpoint.write("value", "", {{1}, {0}, {1}}, &value_); }

private:
    struct Wait {
        int milliseconds;
        void operator()() const { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }
    };

    double value_ = 0;
};

class ToyKind : public run::SolverKind {
public:
    void declare_keys(config::Schema& /*schema*/) const override {}
    std::unique_ptr<run::Solver> make(config::Case& /*settings*/) const override { return std::make_unique<Toy>(); }
};

const run::Solvers::Entry<ToyKind> toy{"toy"};

TEST(Tuning, AnOptionThatChangesTheResultIsNeverChosen) {
    const config::CaseSource source{"solver = 'toy'\n[time]\nsteps = 1\n", "toy", ".", {}};
    const auto report = run::tune(source, 1, comm::Communicator(MPI_COMM_SELF));
    use_tuning({});
    const Knob spoil{"spoil", "milliseconds", 1};
    EXPECT_EQ(report.rejected, (Tuning{{spoil, 0}}));
    EXPECT_FALSE(report.winners.contains(spoil));
}

}  // namespace
}  // namespace flumen::exec
