// The command line of soft-cluster.
#include <CLI/CLI.hpp>
#include <charconv>
#include <iostream>
#include <new>

#include "fit/fit.hpp"
#include "input/cells.hpp"
#include "output/output_files.hpp"
#include "settings.hpp"

namespace {

using namespace tool;

constexpr const char* examples = R"(Examples:
  soft-cluster demo
  soft-cluster evclus distances.csv --precomputed -k 4 -o result.csv --report result.html
  soft-cluster fcm table.csv -k 2..8 --weight g6 --save model.json -o result.csv
  soft-cluster fcm penguins.csv -k 3 --ignore year --labels species --centers centers.csv
  soft-cluster predict model.json new.csv -o result.csv

soft-cluster COMMAND --help lists a command's options.)";

// CLI11 would read 010 as octal, -1 as the largest unsigned number, and 1,5 as 15.
template <class Number>
Number number_from(const char* option, const std::string& text) {
  if constexpr (std::is_integral_v<Number>) {
    Number value = 0;
    if (read_count(text) &&
        std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc{}) {
      return value;
    }
    throw CLI::ValidationError(option, in_quotes(text) + " is not a whole number of at least 0");
  } else {
    if (const auto value = read_plain_number(text)) return *value;
    throw CLI::ValidationError(option, in_quotes(text) + " is not a number such as 1.5");
  }
}

// Adds options to one command, under one heading of its help.
struct Group {
  CLI::App* command;
  std::string heading;

  CLI::Option* parsed(const char* name, const std::string& type,
                      const std::function<void(const std::string&)>& take, const char* help) const {
    return command->add_option_function<std::string>(name, take, help)
        ->type_name(type)
        ->group(heading);
  }
  CLI::Option* option(const char* name, const std::string& type, std::string& value,
                      const char* help) const {
    return parsed(name, type, [&value](const std::string& text) { value = text; }, help);
  }
  template <class Number>
  CLI::Option* option(const char* name, const char* type, std::optional<Number>& value,
                      const char* help) const {
    return parsed(
        name, type, [name, &value](const auto& text) { value = number_from<Number>(name, text); },
        help);
  }
  template <std::integral Count>
  CLI::Option* option(const char* name, const char* type, Count& value, const char* help) const {
    return parsed(
        name, type, [name, &value](const auto& text) { value = number_from<Count>(name, text); },
        help);
  }
  // CLI11's own lists would take the brackets from [Na].
  CLI::Option* list(const char* name, const char* type, std::vector<std::string>& items,
                    const char* help) const {
    const auto split = [&items](const std::string& text) {
      std::istringstream rest(text);
      for (std::string item; std::getline(rest, item, ',');) {
        if (!item.empty()) items.push_back(item);
      }
    };
    return parsed(name, type, split, help)->trigger_on_parse();
  }
  CLI::Option* choice(const char* name, std::string& value, const std::vector<std::string>& choices,
                      const char* help) const {
    std::string type;
    for (const std::string& word : choices) type += (type.empty() ? "" : "|") + word;
    return option(name, type, value, help)
        ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
  }
  template <class Setting, class Value = bool>
  CLI::Option* flag(const std::string& name, Setting& setting, const char* help,
                    Value value = true) const {
    return command->add_flag_callback(
                      name, [&setting, value] { setting = value; }, help)
        ->group(heading);
  }
  // --NAME and --no-NAME; returns the first.
  CLI::Option* either(const std::string& name, std::optional<bool>& setting, const char* help,
                      const char* opposite) const {
    CLI::Option* yes = flag("--" + name, setting, help);
    flag("--no-" + name, setting, opposite, false)->excludes(yes);
    return yes;
  }
};

void add_input(CLI::App* command, Settings& s) {
  command
      ->add_option("input", s.input,
                   "A table, or a .npy, .mtx or .arff file, also as .gz; - is standard input")
      ->type_name("FILE")
      ->required();
  InputOptions& in = s.reading;
  const Group columns{command, "Columns, by name or by number from 1"};
  columns.list("--columns", "A,B,C..F", in.columns, "The features [numbers, and yes or no]");
  columns.list("--ignore", "A,B,C..F", in.ignore, "Columns to leave out");
  columns.option("--names", "COLUMN", in.names, "The row names, or none");
  auto* labels = columns.option("--labels", "COLUMN", in.labels, "True classes; prints the ARI");
  columns.option("--labels-file", "FILE", s.labels_file, "The same, by row name or in order")
      ->excludes(labels);

  const Group layout{command, "Layout, where it is not recognised"};
  const auto add_character = [&](const char* name, char& value, const char* help,
                                 const std::map<std::string, char>& choices) {
    const auto set = [&value, choices](const std::string& key) { value = choices.at(key); };
    layout.parsed(name, "MARK", set, help)->check(CLI::IsMember(choices).description(""));
  };
  add_character("--separator", in.separator, "',' ';' '|' tab or space",
                {{",", ','}, {";", ';'}, {"|", '|'}, {"tab", '\t'}, {"space", ' '}});
  add_character("--decimal", in.decimal, "'.' or ','; also allows thousands separators",
                {{".", '.'}, {",", ','}});
  layout.option("--encoding", "NAME", in.encoding, "Such as utf-16 or windows-1252 [UTF-8]");
  layout.either("header", in.header, "The first row holds names", "The first row is data");
  layout.either("comments", in.comments, "Leave out lines that start with #", "They are rows");
  layout.flag("--transpose", in.transpose, "The objects are the columns of the file");
  layout.option("--skip", "N", in.skip, "Lines to leave out at the top");
  layout.option("--footer", "N", in.footer, "Lines to leave out at the end");
  layout.list("--drop-rows", "A,B", in.drop_rows,
              "Rows to leave out, by first cell or number; or none");
  layout.list("--missing", "TEXT", in.missing, "Further marks of a missing cell, such as -999");
}

void add_output(CLI::App* command, Settings& s, bool fits) {
  const Group output{command, "Output"};
  output.option("-o,--output", "FILE", s.output, "The result as CSV; - is standard output");
  output.option("--top", "N", s.top, "Keep only each row's N largest memberships");
  if (command->get_name() != "fcm")
    output.flag("--belief", s.belief, "Add belief and plausibility");
  output.option("--report", "FILE", s.report, "An HTML page with plots");
  if (fits) {
    output.option("--centers", "FILE", s.centers,
                  "The centres, or the most typical objects, as CSV");
    output.option("--save", "FILE", s.save,
                  command->get_name() == "evclus"
                      ? "The model as JSON, for predict. It holds the table's rows, so share it as "
                        "you would the data"
                      : "The model as JSON, for predict");
  }
  output.flag("--json", s.json, "Print the summary as JSON");
  Group{command, "Options"}.option("--threads,--n-threads", "N", s.threads, "[all cores]");
}

Group add_fit(CLI::App* command, Settings& s) {
  const Group table{command, "Preparing the table"};
  table.either("standardize", s.standardize,
               "Give each column mean 0 and variance 1 [if a few would decide everything]",
               "Keep the columns' units");
  auto* rows = table.flag("--standardize-rows", s.standardize_rows,
                          "The same for each row, to cluster profiles");
  table
      .list("--categorical", "A,B,C..F|all", s.reading.categorical,
            "Columns of categories to cluster too")
      ->excludes(rows);

  Group fit{command, "Fit"};
  fit.option("-k,--clusters,--n-clusters", "K|MIN..MAX", s.clusters,
             "A number, or a range to choose from [2..8, growing if need be]");
  fit.option("--seed,--random-state", "N", s.seed, "The same seed gives the same result [0]");
  fit.option("--n-init", "N", s.n_init, "A larger number searches longer for the best clusters");
  fit.option("--max-iter", "N", s.max_iter, "Iterations of each run");
  fit.option("--tol", "X", s.tol, "The relative improvement below which a run ends");
  return fit;
}

void add_evclus(CLI::App* command, Settings& s) {
  const Group fit = add_fit(command, s);
  auto* metric =
      fit.choice("--metric", s.metric, evclus_choices().metrics, "On features [euclidean]");
  fit.option("--scaling", "auto|ensemble|walks|max|gaussian|D0", s.scaling,
             "How dissimilarities map to [0, 1] [auto]");
  fit.choice("--focal-sets", s.focal_sets,
             {"simple", "empty", "neighbours", "neighbours+empty", "neighbouring_pairs",
              "neighbouring_pairs+empty", "pairs", "pairs+empty", "full"},
             "empty adds a mass for outliers, neighbours for the borders of close clusters, pairs "
             "for all borders, full every subset [simple]");
  auto* known = fit.option("--known-labels", "COLUMN", s.reading.known,
                           "The classes of some rows; the other cells are empty");
  fit.option("--known-labels-file", "FILE", s.known_file, "The same, by row name or in order")
      ->excludes(known);
  fit.option("--must-link", "FILE", s.must_link,
             "Pairs that belong together: two row names or numbers a line");
  fit.option("--cannot-link", "FILE", s.cannot_link, "Pairs that belong apart");
  fit.option("--init-masses", "FILE", s.start_file, "Start from these, such as an earlier result");
  auto* landmarks = fit.option("--landmarks,--n-landmarks", "N", s.landmarks,
                               "Fit N objects, and place the rest");
  fit.flag("--dense", s.dense, "Fit all pairs, however many")->excludes(landmarks);

  const Group given{command, "Dissimilarities instead of features"};
  const auto add_content = [&](const char* name, Content content, const char* help) {
    const auto set = [&s, content] { s.reading.content = std::max(s.reading.content, content); };
    return command->add_flag_callback(name, set, help)->group(given.heading);
  };
  auto* precomputed = add_content("--precomputed", Content::dissimilarities,
                                  "A square, a triangle, PHYLIP or pairs");
  auto* phylip = add_content("--phylip", Content::phylip, "PHYLIP, without recognition");
  auto* pairs =
      add_content("--pairs", Content::pairs, "Rows of two objects and a value")->excludes(phylip);
  auto* similarity = given.either("similarity", s.reading.similarity,
                                  "Any of these, with large values for objects that are alike",
                                  "They only seem to be similarities");
  auto* symmetrize =
      given.flag("--symmetrize", s.reading.symmetrize, "Average the two values of a pair");
  for (CLI::Option* option : {precomputed, phylip, pairs, similarity, symmetrize}) {
    option->excludes(metric)->excludes("--standardize", "--standardize-rows", "--categorical");
  }
  given.option("--absent", "unknown|far|D", s.reading.absent, "What a pair without a value is");
}

void add_fcm(CLI::App* command, Settings& s) {
  const Group fit = add_fit(command, s);
  const Choices choices = fcm_choices();
  fit.choice("--metric", s.metric, choices.metrics,
             "elliptic learns each cluster's shape [euclidean]");
  fit.choice("--weight", s.weight, choices.weights,
             "[g1] is classical; g2, g5, g6 and g7 give far clusters exactly 0");
  fit.option("-m", "X", s.m, "The parameter of g1 and g3 [2; for g1 less if centres would merge]");
  fit.option("--beta", "X", s.beta, "The parameter of g6 [0.5] and g7 [2], adapted likewise");
  fit.option("--noise,--noise-distance", "DISTANCE", s.noise,
             "Add a cluster for outliers at this distance");
  fit.option("--ridge", "X", s.ridge, "Keeps the shapes of --metric elliptic from becoming flat");
  fit.either(
      "set-aside-outliers", s.set_aside_outliers,
      "Keep far rows from moving any centre [unless -m, --beta, --noise or a start is given]",
      "Let every row count");
  fit.choice("--order", s.order, {"rows", "centers"},
             "Number the clusters by their first row, or by their centres [rows]");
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
    occupy_standard_streams();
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
