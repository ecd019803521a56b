#include "run/restart.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <sstream>

namespace flumen::run {
namespace {

/// As the root sees them.
std::vector<std::int64_t> checkpoint_steps(const RunFolder& folder, const comm::Communicator& ranks) {
    std::string text;
    ranks.on_root([&] { text = fmt::format("{}", fmt::join(std::views::keys(folder.checkpoints()), " ")); });
    std::istringstream words(ranks.broadcast(text));
    return {std::istream_iterator<std::int64_t>(words), {}};
}

}  // namespace

std::pair<std::string, std::optional<std::int64_t>> split_at_step(const std::string& text) {
    const auto at = text.find_last_not_of("0123456789");
    const auto digits = text.size() - at - 1;
    if (at == std::string::npos || text[at] != '@' || digits == 0 || digits > 18) return {text, std::nullopt};
    return {text.substr(0, at), std::stoll(text.substr(at + 1))};
}

std::unique_ptr<io::CheckpointReader> open_newest_checkpoint(const RunFolder& folder, const comm::Communicator& ranks,
                                                             Log& log) {
    const auto steps = checkpoint_steps(folder, ranks);
    std::string damage;
    for (const auto step : std::views::reverse(steps)) {
        try {
            return std::make_unique<io::CheckpointReader>(folder.checkpoint(step), ranks);
        } catch (const io::DamagedCheckpoint& error) {
            log.line(fmt::format("The checkpoint of step {} is damaged, and is skipped: {}", step, error.what()));
            damage += fmt::format("\n{}", error.what());
        }
    }
    if (!steps.empty()) throw InputError("{}: every checkpoint is damaged:{}", folder.path().string(), damage);
    return nullptr;
}

std::unique_ptr<io::CheckpointReader> open_parent(const std::string& from, const comm::Communicator& ranks, Log& log) {
    if (fs::exists(io::Manifest::path_in(from))) return std::make_unique<io::CheckpointReader>(from, ranks);
    const auto [path, step] = fs::exists(from) ? std::pair(from, std::optional<std::int64_t>()) : split_at_step(from);
    const RunFolder parent(path);
    const auto steps = checkpoint_steps(parent, ranks);
    if (steps.empty()) throw InputError("--from {}: there is no checkpoint in {}", from, path);
    if (!step) return open_newest_checkpoint(parent, ranks, log);
    if (std::ranges::count(steps, *step) == 0)
        throw InputError("--from {}: there is no checkpoint of step {}; there are: {}", from, *step,
                         fmt::join(steps, ", "));
    return std::make_unique<io::CheckpointReader>(parent.checkpoint(*step), ranks);
}

}  // namespace flumen::run
