#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace pagefit {

/// The user asked for --help or --version, and has it. This is not a failure.
struct HelpShown {};

/// Declares options, then parses. It keeps CLI11, which is slow to compile, in one file.
class Arguments {
public:
    /// May throw InputError, whose message then follows the option's name.
    using Take = std::function<void(const std::string& value)>;

    Arguments(const std::string& program, const std::string& job, const std::string& example,
              std::vector<std::string> words);
    ~Arguments();

    /// The heading in the help for the options declared from here on.
    void group(std::string heading);

    void flag(const std::string& name, const std::string& help, bool& given);
    void flag(const std::string& name, const std::string& help, std::function<void()> take);
    void option(const std::string& name, const std::string& valueName, const std::string& help, Take take);
    void repeatedOption(const std::string& name, const std::string& valueName, const std::string& help,
                        Take take);
    /// Adds each value of a repeatable option to `paths`.
    void pathsOption(const std::string& name, const std::string& help,
                     std::vector<std::filesystem::path>& paths);
    /// The words that belong to no option.
    void positionals(const std::string& name, const std::string& help, Take take);
    /// Those words as files, with their wildcards filled in.
    void files(const std::string& help, std::vector<std::filesystem::path>& paths);

    /// Throws InputError or HelpShown.
    void parse();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace pagefit
