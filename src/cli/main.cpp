#include <CLI/CLI.hpp>
#include <iostream>

#include "cli/commands.hpp"
#include "exec/device.hpp"
#include "run/build_info.hpp"

namespace flumen::cli {
namespace {

std::function<ExitStatus()> chosen_action;

ExitStatus status_of(const std::exception& error) {
    const auto* known = dynamic_cast<const Error*>(&error);
    return known != nullptr ? known->status() : failed;
}

int run_command_line(int argc, char** argv) {
    CLI::App program("Simulates fluids and plasmas on GPUs and CPUs.", "flumen");
    program.set_version_flag("--version", run::program_name() + (exec::on_gpu ? ", CUDA" : ", CPU"));
    for (const auto add : {add_run, add_resume, add_check, add_new, add_import, add_keys, add_info, add_slice,
                           add_stats, add_export, add_plot, add_bench, add_replay, add_tune})
        add(program);
    program.require_subcommand(0, 1);
    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return program.exit(error) == 0 ? finished : bad_input;
    }
    if (chosen_action) return chosen_action();
    std::cerr << program.help();
    return bad_input;
}

}  // namespace

Command::Command(CLI::App& program, const std::string& name, const std::string& help)
    : app_(program.add_subcommand(name, help)) {}

void Command::required(const std::string& name, std::string& value, const std::string& help) const {
    app_->add_option(name, value, help)->required();
}
void Command::option(const std::string& name, std::string& value, const std::string& help) const {
    app_->add_option(name, value, help);
}
void Command::flag(const std::string& name, bool& value, const std::string& help) const {
    app_->add_flag(name, value, help);
}

void Command::option(const std::string& name, std::vector<std::string>& values, const std::string& help) const {
    app_->add_option(name, values, help)->allow_extra_args(!name.starts_with('-'));
}

void Command::positive_option(const std::string& name, int& value, const std::string& help) const {
    app_->add_option(name, value, help)->check(CLI::Range(1, 1 << 24));
}

void Command::does(std::function<ExitStatus()> action) const {
    app_->callback([action = std::move(action)] { chosen_action = action; });
}

ExitStatus with_mpi(const std::function<ExitStatus(comm::World&)>& work) {
    comm::World world;
    try {
        return work(world);
    } catch (const std::exception& error) {
        const bool together = world.all_failed();
        if (!together || world.ranks().is_root()) std::cerr << std::string(error.what()) + "\n";
        if (!together) comm::World::abort(status_of(error));
        return status_of(error);
    }
}

}  // namespace flumen::cli

int main(int argc, char** argv) {
    try {
        return flumen::cli::run_command_line(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return flumen::cli::status_of(error);
    }
}
