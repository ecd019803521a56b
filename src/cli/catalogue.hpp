// The case files that are built into the program.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/error.hpp"
#include "config/text.hpp"
#include "run/build_info.hpp"

namespace flumen::cli {

class Catalogue {
public:
    /// `folder` is "examples" or "bench". Cases are named as "amr/sedov".
    explicit Catalogue(const std::string& folder) : folder_(folder) {
        for (const auto& [path, text] : run::embedded_files())
            if (path.starts_with(folder + "/") && path.ends_with(".toml"))
                cases_[std::filesystem::path(path).lexically_relative(folder).replace_extension().string()] = text;
    }

    const std::map<std::string, std::string>& cases() const { return cases_; }

    /// The files beside a case that it names, by those names.
    std::map<std::string, std::string> files_of(const std::string& name) const {
        std::map<std::string, std::string> files;
        for (const auto& [path, content] : run::embedded_files()) {
            const std::string beside = std::filesystem::path(path).lexically_relative((folder_ / name).parent_path());
            if (!beside.starts_with("..") && cases_.at(name).find('"' + beside + '"') != std::string::npos)
                files[beside] = content;
        }
        return files;
    }

    /// The solver's name may be left out where that is clear.
    std::string full_name(const std::string& typed) const {
        const std::string name = typed.ends_with(".toml") ? typed.substr(0, typed.size() - 5) : typed;
        std::vector<std::string> all;
        std::vector<std::string> matches;
        for (const auto& [known, text] : cases_) {
            all.push_back(known);
            if (known == name || known.ends_with("/" + name)) matches.push_back(known);
        }
        if (matches.size() != 1)
            throw InputError("there is no case \"{}\"{}", typed,
                             config::suggestion_or_list(name, matches.empty() ? all : matches));
        return matches.front();
    }

    /// The comment on a case's first line.
    static std::string title(const std::string& text) { return config::trimmed(text.substr(1, text.find('\n'))); }

private:
    std::filesystem::path folder_;
    std::map<std::string, std::string> cases_;
};

}  // namespace flumen::cli
