// Each command adds its options to the program, and gives back what to do if it is chosen.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "comm/world.hpp"
#include "config/error.hpp"

namespace CLI {
class App;
}

namespace flumen::cli {

/// A thin front for CLI11, whose header is slow to compile.
class Command {
public:
    Command(CLI::App& program, const std::string& name, const std::string& help);

    /// A name without dashes is a positional argument.
    void required(const std::string& name, std::string& value, const std::string& help) const;
    void option(const std::string& name, std::string& value, const std::string& help) const;
    void option(const std::string& name, std::vector<std::string>& values, const std::string& help) const;
    void positive_option(const std::string& name, int& value, const std::string& help) const;
    void flag(const std::string& name, bool& value, const std::string& help) const;
    void overrides(std::vector<std::string>& values) const { option("--set", values, "Change a key: table.key=value"); }
    void does(std::function<ExitStatus()> action) const;

private:
    CLI::App* app_;
};

/// Runs `work` under MPI. An error is printed once, and ends all ranks, whichever of them it struck.
ExitStatus with_mpi(const std::function<ExitStatus(comm::World&)>& work);

void add_run(CLI::App& program);
void add_resume(CLI::App& program);
void add_check(CLI::App& program);
void add_new(CLI::App& program);
void add_import(CLI::App& program);
void add_keys(CLI::App& program);
void add_info(CLI::App& program);
void add_slice(CLI::App& program);
void add_stats(CLI::App& program);
void add_export(CLI::App& program);
void add_plot(CLI::App& program);
void add_bench(CLI::App& program);
void add_replay(CLI::App& program);
void add_tune(CLI::App& program);

}  // namespace flumen::cli
