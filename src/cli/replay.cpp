#include "exec/replay.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "config/text.hpp"
#include "exec/device.hpp"

namespace flumen::cli {

void add_replay(CLI::App& program) {
    static struct {
        std::string file;
        int runs = 10;
        bool json = false;
    } given;
    const Command command(program, "replay", "Run one captured launch alone, check it and time it");
    command.required("FILE", given.file, "From `flumen run --capture`");
    command.positive_option("--runs", given.runs, "How often; default: 10");
    command.flag("--json", given.json, "As JSON");
    command.does([] {
        exec::select_device(0);
        exec::Replay replay = exec::replay(given.file, given.runs);
        std::ranges::sort(replay.seconds);
        const double median = replay.seconds[replay.seconds.size() / 2];
        if (given.json) {
            const nlohmann::ordered_json json{
                {"name", replay.name},          {"same_bits", replay.same_bits}, {"seconds", median},
                {"runs", given.runs},           {"arrays", replay.arrays},       {"bytes", replay.bytes},
                {"device", exec::device_name()}};
            fmt::print("{}\n", json.dump(2));
        } else {
            fmt::print("{} on {}, with {} arrays of {}\n", replay.name, exec::device_name(), replay.arrays,
                       config::format_bytes(static_cast<double>(replay.bytes)));
            fmt::print("Time: {:.4g} ms, the median of {} runs; fastest {:.4g} ms\n", 1e3 * median, given.runs,
                       1e3 * replay.seconds.front());
            fmt::print("Result: {}\n",
                       replay.same_bits ? "the same bits as when captured" : "DIFFERS from the captured one");
        }
        return replay.same_bits ? finished : failed;
    });
}

}  // namespace flumen::cli
