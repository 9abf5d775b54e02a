#include "app/options/arguments.h"

#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "io/files/letters/wildcards.h"
#include "io/files/paths.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

namespace pagefit {

struct Arguments::State {
    CLI::App app;
    std::vector<std::string> words;
    std::string heading = "Options";

    CLI::Option* add(const std::string& name, const std::string& help, Take take)
    {
        const auto takeAll = [name, take = std::move(take)](const CLI::results_t& values) {
            try {
                std::ranges::for_each(values, take);
            } catch (const InputError& error) {
                throw InputError(name + ": " + error.what());
            }
            return true;
        };
        return app.add_option(name, takeAll, help)->group(heading);
    }

    [[nodiscard]] std::string unknownWordMessage() const
    {
        const std::string word = app.remaining().at(0);
        return "'" + word.substr(0, word.find('=')) + "' is not an option of this command.";
    }

    /// CLI11's own words for these two slips are hard to follow.
    [[nodiscard]] std::string mismatchMessage(const std::string& original) const
    {
        const CLI::Option* option = app.get_option_no_throw(original.substr(0, original.find(':')));
        if (option == nullptr)
            return original + '.';
        return option->get_name() + (original.ends_with("missing")
                                         ? " needs a value: " + option->get_type_name() + '.'
                                         : " is given more than once.");
    }
};

Arguments::Arguments(const std::string& program, const std::string& job, const std::string& example,
                     std::vector<std::string> words)
    : m_state(std::make_unique<State>())
{
    m_state->words = std::move(words);
    m_state->app.name(program)->description(job)->footer("Example:\n  " + example);
    m_state->app.set_version_flag("--version", std::string("pagefit ") + version,
                                  "Print the version and exit");
    m_state->app.allow_windows_style_options(false);
    m_state->app.get_formatter()->column_width(32);
}

Arguments::~Arguments() = default;

void Arguments::group(std::string heading)
{
    m_state->heading = std::move(heading);
}

void Arguments::flag(const std::string& name, const std::string& help, bool& given)
{
    flag(name, help, [&given] { given = true; });
}

void Arguments::flag(const std::string& name, const std::string& help, std::function<void()> take)
{
    m_state->app.add_flag_callback(name, std::move(take), help)->group(m_state->heading);
}

void Arguments::option(const std::string& name, const std::string& valueName, const std::string& help,
                       Take take)
{
    m_state->add(name, help, std::move(take))->type_name(valueName);
}

void Arguments::repeatedOption(const std::string& name, const std::string& valueName, const std::string& help,
                               Take take)
{
    m_state->add(name, help, std::move(take))->type_name(valueName)->take_all();
}

void Arguments::pathsOption(const std::string& name, const std::string& help,
                            std::vector<std::filesystem::path>& paths)
{
    repeatedOption(name, "PATH", help,
                   [&paths](const std::string& text) { paths.push_back(pathFromText(text)); });
}

void Arguments::positionals(const std::string& name, const std::string& help, Take take)
{
    m_state->add(name, help, std::move(take))
        ->expected(1, CLI::detail::expected_max_vector_size)
        ->allow_extra_args();
}

void Arguments::files(const std::string& help, std::vector<std::filesystem::path>& paths)
{
    positionals("FILE", help, [&paths](const std::string& text) {
        std::ranges::move(pathsMatching(pathFromText(text)), std::back_inserter(paths));
    });
}

void Arguments::parse()
{
    std::vector<std::string> reversed(m_state->words.rbegin(), m_state->words.rend());
    const std::string advice = " See " + m_state->app.get_name() + " --help.";
    try {
        m_state->app.parse(reversed);
    } catch (const CLI::Success& request) {
        m_state->app.exit(request);
        throw HelpShown();
    } catch (const CLI::ExtrasError&) {
        throw InputError(m_state->unknownWordMessage() + advice);
    } catch (const CLI::ArgumentMismatch& error) {
        throw InputError(m_state->mismatchMessage(error.what()) + advice);
    } catch (const CLI::ParseError& error) {
        throw InputError(error.what() + ('.' + advice));
    }
}

} // namespace pagefit
