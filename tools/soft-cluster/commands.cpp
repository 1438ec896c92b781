// The course of each command: read, fit or predict, describe, write.
#include <algorithm>
#include <map>

#include "fit/fit.hpp"
#include "input/cells.hpp"
#include "input/readers.hpp"
#include "input/standardize.hpp"
#include "output/output_files.hpp"
#include "output/text.hpp"
#include "report/report.hpp"
#include "sample.hpp"

namespace tool {
namespace {

using soft_clustering::ModelColumns;

std::string file_title(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

// Puts the file's name before any complaint about it.
template <class Read>
auto read_file(const std::string& path, const Read& read) {
  try {
    return read(load_file(path));
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    throw InputError(file_title(path), ": ", error.what());
  }
}

Dataset read_data(const std::string& path, const InputOptions& options) {
  return read_file(path, [&](const Bytes& bytes) { return read_dataset(bytes, options); });
}

Dataset read_input(const Settings& settings, const ModelColumns& columns = {}) {
  InputOptions options = settings.reading;
  options.model_columns = columns.names;
  Dataset data = read_data(settings.input, options);
  if (settings.labels_file.empty()) {
    if (data.labels.empty() && !options.labels.empty()) {
      throw InputError("dissimilarities have no column of labels. Give --labels-file");
    }
    return data;
  }
  data.labels = read_file(settings.labels_file, [&](const Bytes& bytes) {
    return read_labels(bytes.view, data.n_objects);
  });
  return data;
}

Numbers as_clustered(const Dataset& data, const ModelColumns& columns) {
  const std::size_t width = std::max(columns.names.size(), columns.mean.size());
  if (width != 0 && width != data.columns.size()) {
    throw InputError("the model has ", counted(width, "column"), ", but the file gives ",
                     data.columns.size(), ": ", listed(data.columns), ". Choose with --columns");
  }
  return standardized(data.values, columns.mean, columns.scale);
}

// New objects for a model of dissimilarities have a column for each fitted object.
ModelColumns model_columns(const Dataset& data, bool standardize) {
  ModelColumns columns;
  if (data.columns_are_named) columns.names = data.columns;
  if (data.form != Form::features) columns.names = data.names;
  if (standardize) {
    const Moments moments(data.values);
    columns.mean = moments.mean;
    columns.scale = moments.scale();
  }
  return columns;
}

// Centres have the model's columns; masses are those of a result file, or all columns.
Numbers read_start(const Settings& settings, const ModelColumns& columns) {
  if (settings.start_file.empty()) return {};
  if (settings.command == Command::fcm) {
    return as_clustered(read_data(settings.start_file, {.model_columns = columns.names}), columns);
  }
  InputOptions options;
  for (const std::string& name : read_data(settings.start_file, {}).columns) {
    if (name.starts_with("mass_") || name == "ignorance") options.columns.push_back(name);
  }
  return read_data(settings.start_file, options).values;
}

std::pair<std::ptrdiff_t, std::ptrdiff_t> cluster_range(std::string_view text, std::size_t n) {
  if (text.empty()) return {2, std::clamp<std::size_t>(n - 1, 2, 8)};
  const std::size_t dots = text.find("..");
  const std::size_t low = read_count(text.substr(0, dots)).value_or(0);
  const std::size_t high = dots == text.npos ? low : read_count(text.substr(dots + 2)).value_or(0);
  if (low < 1 || high < low || (low == 1 && high > 1)) {
    throw InputError("-k is ", in_quotes(text),
                     ", not a number such as 4 or a range from 2 up, such as 2..8");
  }
  if (high > n) {
    throw InputError("-k asks for ", high, " clusters of ", counted(n, "object"),
                     "; rows are objects");
  }
  return {low, high};
}

// Objects without a true label do not count.
void add_agreement(const Dataset& data, Clustering& result) {
  std::map<std::string_view, int> classes;
  std::vector<int> truth, found;
  for (std::size_t i = 0; i < data.labels.size(); ++i) {
    const std::string& label = data.labels[i];
    if (label.empty() || label == "NA" || lower_case(label) == "nan") continue;
    truth.push_back(classes.try_emplace(label, static_cast<int>(classes.size())).first->second);
    found.push_back(result.labels[i]);
  }
  if (truth.empty()) throw InputError("no object has a true label");
  result.facts.push_back({"ari", adjusted_rand_index(truth, found)});
  if (truth.size() < data.n_objects)
    result.facts.push_back({"n_labelled", std::uint64_t{truth.size()}});
}

void describe(const Dataset& data, const ModelColumns& columns, Clustering& result) {
  std::vector<Fact> facts{{"n_objects", std::uint64_t{data.n_objects}}};
  if (data.form == Form::features) {
    facts.push_back({"columns_used", data.columns});
    if (!data.unused_columns.empty()) facts.push_back({"columns_not_used", data.unused_columns});
    facts.push_back({"standardized", !columns.mean.empty()});
  }
  facts.push_back({data.form == Form::features ? "missing_cells" : "unknown_pairs",
                   std::uint64_t{data.n_missing}});
  facts.push_back({"n_clusters", std::uint64_t{result.n_clusters()}});
  facts.push_back({"cluster_sizes", result.sizes()});
  result.facts.insert(result.facts.begin(), facts.begin(), facts.end());
  result.notes.insert(result.notes.begin(), data.notes.begin(), data.notes.end());
  if (!data.labels.empty()) add_agreement(data, result);
}

// Opened before the work, so that a bad path costs no time.
struct Outputs {
  explicit Outputs(const Settings& s)
      : files({s.input, s.model, s.labels_file, s.start_file}),
        result(files.open(s.output)),
        report(files.open(s.report)),
        model(files.open(s.save)),
        summary(s.output == "-" || s.report == "-" || s.save == "-" ? stderr : stdout) {}

  void finish(const std::string& text) {
    files.commit();
    if (std::fputs(text.c_str(), summary) < 0 || std::fflush(summary) != 0) {
      throw InputError("cannot print the summary");
    }
  }

  OutputFiles files;
  OutputFile* result;
  OutputFile* report;
  OutputFile* model;
  std::FILE* summary;
};

void deliver(const Settings& settings, const Dataset& data, const Numbers& clustered,
             const Clustering& result, Outputs& out) {
  if (out.result)
    write_result(data, result, [&](std::string_view text) { out.result->write(text); });
  if (out.report) {
    const std::string name = file_title(settings.input);
    out.report->write(report_html(name.substr(name.rfind('/') + 1), data, clustered, result));
  }
  out.finish(settings.json ? summary_json(result) : summary_text(result));
}

void run_fit(const Settings& settings, Outputs& out) {
  const Dataset data = read_input(settings);
  const ModelColumns columns = model_columns(data, settings.standardize);
  const auto [k_min, k_max] = cluster_range(settings.clusters, data.n_objects);
  const Problem problem{data, standardized(data.values, columns.mean, columns.scale), k_min, k_max,
                        read_start(settings, columns)};
  if (problem.scans() && (problem.start.rows > 0 || !data.weights.empty())) {
    throw InputError("with sample weights or a given start, -k must be one number");
  }
  Fit fit = (settings.command == Command::evclus ? fit_evclus : fit_fcm)(problem, settings);
  describe(data, columns, fit.result);
  if (out.model) out.model->write(save_model({fit.model, columns}));
  deliver(settings, data, problem.values, fit.result, out);
}

void run_predict(const Settings& settings, Outputs& out) {
  const Saved saved =
      read_file(settings.model, [](const Bytes& bytes) { return load_model(bytes.view); });
  const Dataset data = read_input(settings, saved.columns);
  const Numbers values = as_clustered(data, saved.columns);
  Clustering result = predict(*saved.model, values, settings);
  describe(data, saved.columns, result);
  deliver(settings, data, values, result, out);
}

void run_demo(const Settings& settings, Outputs& out) {
  const std::string csv = demo_sample();
  const Dataset data = read_dataset({csv}, {.labels = "group"});
  std::string text = "A built-in sample: three groups of points, and two points between them.\n";
  for (const auto method : {fit_evclus, fit_fcm}) {
    Clustering result = method({data, data.values, 3, 3}, settings).result;
    describe(data, {}, result);
    text += '\n' + summary_text(result) + '\n' + last_rows_text(data, result, n_telling_rows);
    if (out.report && method == fit_evclus) {
      out.report->write(report_html("the built-in sample", data, data.values, result));
    }
  }
  if (out.result) out.result->write(csv);
  out.finish(text + "\nFor a file of your own: soft-cluster --help\n");
}

}  // namespace

void run_command(const Settings& settings) {
  Outputs out(settings);
  if (settings.command == Command::demo) return run_demo(settings, out);
  if (settings.command == Command::predict) return run_predict(settings, out);
  run_fit(settings, out);
}

}  // namespace tool
