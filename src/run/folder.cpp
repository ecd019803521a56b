#include "run/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <regex>
#include <thread>
#include <vector>

#include "config/error.hpp"
#include "io/snapshot.hpp"

namespace flumen::run {
namespace {

constexpr const char* checkpoint_names = R"(step_(\d{8,18}))";
constexpr const char* snapshot_names = R"([\w-]+_(\d{8,18})(\.vtkhdf|\.h5)?)";
constexpr const char* capture_names = R"(.+_(\d{8,18})\.capture)";
constexpr const char* table_names = R"([\w-]+\.csv)";
constexpr const char* superseded_names = R"((\d{3,9}))";
constexpr const char* time_series_names = R"([\w-]+\.\w+\.series)";

/// The entries of a folder whose names match, by the step in their name.
std::multimap<std::int64_t, fs::path> matching(const fs::path& folder, const std::string& names) {
    std::multimap<std::int64_t, fs::path> found;
    if (!fs::is_directory(folder)) return found;
    const std::regex pattern(names);
    for (const auto& entry : fs::directory_iterator(folder)) {
        const std::string name = entry.path().filename().string();
        if (std::smatch match; std::regex_match(name, match, pattern))
            found.emplace(match[1].matched ? std::stoll(match[1]) : 0, entry.path());
    }
    return found;
}

void remove_unfinished(const fs::path& folder, const std::string& names) {
    for (const auto& [step, path] : matching(folder, names + R"(\.partial)")) fs::remove_all(path);
}

void remove_matching(const fs::path& folder, const std::string& names) {
    for (const auto& [step, path] : matching(folder, names)) io::remove_whole(path);
    remove_unfinished(folder, names);
    if (fs::is_directory(folder) && !fs::is_symlink(folder) && fs::is_empty(folder)) fs::remove(folder);
}

void move_into(const fs::path& folder, const fs::path& path) {
    // snapshots/ may be a link to another file system, which a rename cannot leave.
    std::error_code problem;
    fs::rename(path, folder / path.filename(), problem);
    if (!problem) return;
    fs::copy(path, folder / path.filename(), fs::copy_options::recursive);
    io::remove_whole(path);
}

/// The copies under inputs/ that a run's case names.
std::vector<fs::path> inputs_of(const fs::path& case_file) {
    std::vector<fs::path> inputs;
    const std::string text = fs::exists(case_file) ? io::read_file(case_file) : "";
    const std::regex pattern(R"re("(inputs/[^"/]+)")re");
    for (std::sregex_iterator match(text.begin(), text.end(), pattern); match != std::sregex_iterator(); ++match)
        inputs.push_back(case_file.parent_path() / (*match)[1].str());
    return inputs;
}

}  // namespace

RunFolder::~RunFolder() {
    if (lock_ >= 0) close(lock_);
}

std::string RunFolder::with_step(const std::string& name, std::int64_t step) {
    return fmt::format("{}_{:08}", name, step);
}
fs::path RunFolder::checkpoint(std::int64_t step) const { return path_ / "checkpoints" / with_step("step", step); }
fs::path RunFolder::capture(const std::string& launch, std::int64_t step) const {
    return path_ / "captures" / (with_step(launch, step) + ".capture");
}

std::multimap<std::int64_t, fs::path> RunFolder::checkpoints() const {
    return matching(path_ / "checkpoints", checkpoint_names);
}
std::multimap<std::int64_t, fs::path> RunFolder::snapshots() const {
    return matching(snapshot_folder(), snapshot_names);
}

void RunFolder::refuse_foreign_files() const {
    if (fs::exists(path_) && !fs::is_directory(path_))
        throw InputError("{}: is a file; --out needs a folder", path_.string());
    if (holds_run() || fs::exists(lock_file())) return;
    for (const auto& path : {case_file(), series(), summary(), log(), path_ / "inputs", path_ / "tables",
                             path_ / "checkpoints", snapshot_folder()})
        if (fs::exists(path) && !(fs::is_directory(path) && fs::is_empty(path)))
            throw InputError("{}: is not part of a run, and a run here would write over it; choose another --out",
                             path.string());
}

void RunFolder::lock() {
    if (lock_ >= 0) return;
    std::error_code problem;
    fs::create_directories(path_, problem);
    lock_ = problem ? -1 : open(lock_file().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock_ < 0)
        throw InputError("{}: cannot be written: {}", path_.string(),
                         problem ? problem.message() : std::generic_category().message(errno));
    // A job that was just killed needs a moment to end. A file system that has no locks answers with another
    // error, and the run goes on.
    for (int tries = 0; flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++tries) {
        if (tries == 100) throw InputError("{}: another job is running in this folder", path_.string());
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}

void RunFolder::clear() const {
    remove_matching(path_ / "checkpoints", checkpoint_names);
    remove_matching(snapshot_folder(), time_series_names);
    remove_matching(snapshot_folder(), snapshot_names);
    remove_matching(path_ / "tables", table_names);
    remove_matching(path_ / "captures", capture_names);
    remove_matching(path_ / "superseded", superseded_names);
    for (const auto& input : inputs_of(case_file())) fs::remove(input);
    for (const auto& path : {series(), summary(), log(), stop_file(), history()}) fs::remove(path);
}

void RunFolder::write_case(const config::Case& settings) const {
    for (const auto& [name, content] : settings.inputs()) {
        fs::create_directories((path_ / name).parent_path());
        io::replace_file(path_ / name, content);
    }
    io::replace_file(case_file(), settings.to_toml());
}

void RunFolder::write_tables(const std::map<std::string, std::string>& tables) const {
    for (const auto& [name, content] : tables) {
        fs::create_directories(path_ / "tables");
        io::replace_file(path_ / "tables" / name, content);
    }
}

void RunFolder::keep_newest_checkpoints(std::int64_t count) const {
    for (auto all = checkpoints(); std::ssize(all) > count; all.erase(all.begin()))
        io::remove_whole(all.begin()->second);
}

void RunFolder::remove_unfinished_checkpoints() const { remove_unfinished(path_ / "checkpoints", checkpoint_names); }

std::optional<fs::path> RunFolder::set_aside_after(std::int64_t step, bool series_goes_beyond) const {
    remove_unfinished_checkpoints();
    remove_unfinished(snapshot_folder(), snapshot_names);
    // Checkpoints go first, since each vouches for the output up to its step, and a kill may come at any moment.
    std::vector<fs::path> later;
    const auto add_later = [&](const std::multimap<std::int64_t, fs::path>& all) {
        for (auto entry = all.upper_bound(step); entry != all.end(); ++entry) later.push_back(entry->second);
    };
    add_later(checkpoints());
    const bool tables_are_later = !later.empty() && fs::exists(path_ / "tables");
    add_later(snapshots());

    std::optional<fs::path> aside;
    if (!later.empty() || series_goes_beyond) {
        const auto earlier = matching(path_ / "superseded", superseded_names);
        aside = path_ / "superseded" / fmt::format("{:03}", earlier.empty() ? 1 : earlier.rbegin()->first + 1);
        fs::create_directories(*aside);
        if (series_goes_beyond) fs::copy(series(), *aside);
        if (tables_are_later) fs::copy(path_ / "tables", *aside / "tables");
        for (const fs::path& path : later) move_into(*aside, path);
    }
    for (const auto& [none, list] : matching(snapshot_folder(), time_series_names)) io::prune_time_series(list);
    return aside;
}

}  // namespace flumen::run
