// The command line of soft-cluster.
#include <CLI/CLI.hpp>
#include <iostream>
#include <new>

#include "input/cells.hpp"
#include "output/output_files.hpp"
#include "settings.hpp"

namespace {

using namespace tool;

constexpr const char* examples = R"(Examples:
  soft-cluster demo
  soft-cluster evclus distances.csv --precomputed -k 4 -o result.csv --report result.html
  soft-cluster fcm table.csv -k 2..8 --weight g6 --save model.json -o result.csv
  soft-cluster fcm iris.csv -k 3 --standardize --labels species --json
  soft-cluster predict model.json new.csv -o result.csv

soft-cluster COMMAND --help lists a command's options.)";

// Adds options to one command, under one heading of its help.
struct Group {
  CLI::App* command;
  std::string heading;

  template <class Value>
  CLI::Option* option(const char* name, const char* type, Value& value, const char* help) const {
    return command->add_option(name, value, help)->type_name(type)->group(heading);
  }
  CLI::Option* list(const char* name, const char* type, std::vector<std::string>& items,
                    const char* help) const {
    return option(name, type, items, help)->delimiter(',')->allow_extra_args(false);
  }
  CLI::Option* choice(const char* name, std::string& value, const std::vector<std::string>& choices,
                      const char* help) const {
    std::string type;
    for (const std::string& word : choices) type += (type.empty() ? "" : "|") + word;
    return option(name, type.c_str(), value, help)
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
  }
  CLI::Option* flag(const char* name, std::function<void()> set, const char* help) const {
    return command->add_flag_callback(name, std::move(set), help)->group(heading);
  }
};

// CLI11 would read -1 as the largest unsigned number.
std::string require_count(const std::string& text) {
  return read_count(text) ? "" : "must be a whole number of at least 0";
}

void add_input(CLI::App* command, Settings& s) {
  command->add_option("input", s.input, "A table or a .npy file; - is standard input")
      ->type_name("FILE")
      ->required();
  InputOptions& in = s.reading;
  const Group columns{command, "Columns, by name or by number from 1"};
  columns.list("--columns", "A,B,C..F", in.columns, "The features [all numeric columns]");
  columns.list("--ignore", "A,B,C..F", in.ignore, "Columns to leave out");
  columns.option("--names", "COLUMN", in.names, "The row names, or none");
  auto* labels = columns.option("--labels", "COLUMN", in.labels, "True classes; prints the ARI");
  columns.option("--labels-file", "FILE", s.labels_file, "The same, one for each line")
      ->excludes(labels);

  const Group layout{command, "Layout, where it is not recognised"};
  const auto add_character = [&](const char* name, char& value, const char* help,
                                 const std::map<std::string, char>& choices) {
    const auto set = [&value, choices](const std::string& key) { value = choices.at(key); };
    command->add_option_function<std::string>(name, set, help)
        ->check(CLI::IsMember(choices).description(""))
        ->type_name("MARK")
        ->group(layout.heading);
  };
  add_character("--separator", in.separator, "',' ';' '|' tab or space",
                {{",", ','}, {";", ';'}, {"|", '|'}, {"tab", '\t'}, {"space", ' '}});
  add_character("--decimal", in.decimal, "'.' or ','; also allows thousands separators",
                {{".", '.'}, {",", ','}});
  auto* header = layout.flag(
      "--header", [&] { in.header = true; }, "The first row holds names");
  layout
      .flag(
          "--no-header", [&] { in.header = false; }, "The first row is data")
      ->excludes(header);
  layout.option("--skip", "N", in.skip, "Lines to leave out at the top")->check(require_count);
  layout.option("--footer", "N", in.footer, "Lines to leave out at the end")->check(require_count);
  layout.list("--missing", "TEXT", in.missing, "Further marks of a missing cell, such as -999");
}

void add_output(CLI::App* command, Settings& s, bool fits) {
  const Group output{command, "Output"};
  output.option("-o,--output", "FILE", s.output, "The result as CSV; - is standard output");
  output.option("--report", "FILE", s.report, "An HTML page with plots");
  if (fits) output.option("--save", "FILE", s.save, "The model as JSON, for predict");
  output.flag(
      "--json", [&] { s.json = true; }, "Print the summary as JSON");
  Group{command, "Options"}.option("--threads", "N", s.threads, "[all cores]");
}

Group add_fit(CLI::App* command, Settings& s) {
  Group fit{command, "Fit"};
  fit.option("-k,--clusters", "K|MIN..MAX", s.clusters,
             "A number, or a range to choose from [2..8]");
  fit.flag(
      "--standardize", [&] { s.standardize = true; }, "Give each feature mean 0 and variance 1");
  fit.option("--seed", "N", s.seed, "The same seed gives the same result [0]")
      ->check(require_count);
  fit.option("--n-init", "N", s.n_init, "Independent starts, of which the best is kept");
  fit.option("--max-iter", "N", s.max_iter, "Iterations of each run");
  fit.option("--tol", "X", s.tol, "The relative improvement below which a run ends");
  return fit;
}

void add_evclus(CLI::App* command, Settings& s) {
  const Group fit = add_fit(command, s);
  auto* metric = fit.choice("--metric", s.metric, {"euclidean", "manhattan", "cosine"},
                            "On features [euclidean]");
  fit.option("--scaling", "auto|max|D0", s.scaling, "How dissimilarities map to [0, 1] [auto]");
  fit.choice("--focal-sets", s.focal_sets, {"simple", "empty", "pairs", "pairs+empty", "full"},
             "empty adds a mass for outliers, pairs for borders, full every subset [simple]");
  fit.option("--init-masses", "FILE", s.start_file, "Start from these, such as an earlier result");
  auto* landmarks =
      fit.option("--landmarks", "N", s.landmarks, "Fit N objects, and place the rest");
  fit.flag(
         "--dense", [&] { s.dense = true; }, "Fit all pairs, however many")
      ->excludes(landmarks);

  const Group given{command, "Dissimilarities instead of features"};
  const auto add_content = [&](const char* name, Content content, const char* help) {
    const auto set = [&s, content] { s.reading.content = std::max(s.reading.content, content); };
    return given.flag(name, set, help)->excludes(metric)->excludes("--standardize");
  };
  add_content("--precomputed", Content::dissimilarities, "A square, a triangle, PHYLIP or pairs");
  auto* phylip = add_content("--phylip", Content::phylip, "PHYLIP, without recognition");
  add_content("--pairs", Content::pairs, "Rows of two objects and a value")->excludes(phylip);
  given.option("--absent", "unknown|far|D", s.reading.absent, "What a pair is that is not listed");
}

void add_fcm(CLI::App* command, Settings& s) {
  const Group fit = add_fit(command, s);
  fit.choice("--weight", s.weight, {"g1", "g2", "g3", "g4", "g5", "g6", "g7"},
             "[g1] is classical; g2, g5, g6 and g7 give far clusters exactly 0");
  fit.option("-m", "X", s.m, "The parameter of g1 and g3 [2; for g1 less if centres would merge]");
  fit.option("--beta", "X", s.beta, "The parameter of g6 [0.5] and g7 [2], adapted likewise");
  fit.option("--noise", "DISTANCE", s.noise, "Add a cluster for outliers at this distance");
  fit.option("--sample-weights", "COLUMN", s.reading.weights, "How much each row counts");
  fit.option("--init-centers", "FILE", s.start_file, "Start from these K rows");
}

void add_commands(CLI::App& app, Settings& s) {
  const auto add = [&](const char* name, Command which, const char* help) {
    return app.add_subcommand(name, help)->callback([&s, which] { s.command = which; });
  };
  auto* evclus =
      add("evclus", Command::evclus, "Evidential clustering of features or dissimilarities");
  auto* fcm = add("fcm", Command::fcm, "Fuzzy c-means of features");
  auto* predict = add("predict", Command::predict, "Assign new objects with a saved model");
  add_evclus(evclus, s);
  add_fcm(fcm, s);
  predict->add_option("model", s.model, "Written by --save")->type_name("FILE")->required();
  for (CLI::App* command : {evclus, fcm, predict}) {
    add_output(command, s, command != predict);
    add_input(command, s);
  }
  const Group demo{add("demo", Command::demo, "Run both methods on a built-in sample"), "Output"};
  demo.option("-o,--output", "FILE", s.output, "Save the sample as CSV, to try the other commands");
  demo.option("--report", "FILE", s.report, "The HTML page of the EVCLUS fit");
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int failed = 1, misused = 2;
  Settings settings;
  CLI::App app("Soft clustering, from a file to memberships and a report.", "soft-cluster");
  app.footer(examples);
  app.get_formatter()->column_width(32);
  app.set_version_flag("--version", "soft-cluster " SOFT_CLUSTER_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app, settings);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      std::cerr << app.help();
      return misused;
    }
    remove_drafts_on_signals();
    run_command(settings);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : misused;
  } catch (const std::bad_alloc&) {
    std::cerr << "soft-cluster: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "soft-cluster: " << error.what() << '\n';
  }
  return failed;
}
