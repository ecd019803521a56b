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

std::pair<std::string, std::optional<std::int64_t>> folder_and_step(const std::string& text) {
    if (fs::exists(text)) return {text, std::nullopt};
    return split_at_step(text);
}

std::unique_ptr<io::CheckpointReader> open_checkpoint(const RunFolder& folder, std::optional<std::int64_t> step,
                                                      const comm::Communicator& ranks, Log& log) {
    const auto steps = checkpoint_steps(folder, ranks);
    if (step && std::ranges::count(steps, *step) == 0)
        throw InputError("{}: there is no checkpoint of step {}; there are: {}", folder.path().string(), *step,
                         steps.empty() ? "none" : fmt::format("{}", fmt::join(steps, ", ")));
    if (step) return std::make_unique<io::CheckpointReader>(folder.checkpoint(*step), ranks);
    std::string damage;
    for (const auto newest : std::views::reverse(steps)) {
        try {
            return std::make_unique<io::CheckpointReader>(folder.checkpoint(newest), ranks);
        } catch (const io::DamagedCheckpoint& error) {
            log.line(fmt::format("The checkpoint of step {} is damaged, and is skipped: {}", newest, error.what()));
            damage += fmt::format("\n{}", error.what());
        }
    }
    if (!steps.empty()) throw InputError("{}: every checkpoint is damaged:{}", folder.path().string(), damage);
    return nullptr;
}

std::unique_ptr<io::CheckpointReader> open_parent(const std::string& from, const comm::Communicator& ranks, Log& log) {
    if (fs::exists(io::Manifest::path_in(from))) return std::make_unique<io::CheckpointReader>(from, ranks);
    const auto [path, step] = folder_and_step(from);
    auto parent = open_checkpoint(RunFolder(path), step, ranks, log);
    if (!parent) throw InputError("--from {}: there is no checkpoint in {}", from, path);
    return parent;
}

}  // namespace flumen::run
