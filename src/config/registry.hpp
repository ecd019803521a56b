// Plug-ins: implementations of an interface, registered by name and chosen in the case file.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/schema.hpp"

namespace flumen::config {

/// To register, at namespace scope: `const Registry<Base, Args...>::Entry<Mine> entry{"mine", {its keys}};`
template <class Interface, class... Args>
class Registry {
public:
    template <class Implementation>
    struct Entry {
        explicit Entry(const std::string& name, std::vector<Key> keys = {}) {
            plugins()[name] = {[](Args... args) { return std::make_unique<Implementation>(args...); }, std::move(keys)};
        }
    };

    static std::unique_ptr<Interface> make(const std::string& name, Args... args) {
        return plugins().at(name).make(args...);
    }

    static std::vector<std::string> names() {
        std::vector<std::string> all;
        all.reserve(plugins().size());
        for (const auto& [name, plugin] : plugins()) all.push_back(name);
        return all;
    }

    /// The keys that the plug-ins bring with them.
    static std::vector<Key> keys() {
        std::vector<Key> all;
        for (const auto& [name, plugin] : plugins()) all.insert(all.end(), plugin.keys.begin(), plugin.keys.end());
        return all;
    }

private:
    struct Plugin {
        std::function<std::unique_ptr<Interface>(Args...)> make;
        std::vector<Key> keys;
    };

    static std::map<std::string, Plugin>& plugins() {
        static std::map<std::string, Plugin> registered;
        return registered;
    }
};

}  // namespace flumen::config
