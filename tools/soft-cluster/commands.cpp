// The course of each command: read, prepare, fit or predict, describe, write.
#include <algorithm>
#include <cerrno>

#include "blank_rows.hpp"
#include "describe.hpp"
#include "fit/fit.hpp"
#include "input/cells.hpp"
#include "input/readers.hpp"
#include "known_classes.hpp"
#include "output/output_files.hpp"
#include "output/summary.hpp"
#include "output/tables.hpp"
#include "report/report.hpp"
#include "sample.hpp"

namespace tool {
namespace {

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

// A file that names the objects of the input, and so has its encoding.
template <class Read>
auto read_about(const Dataset& data, const std::string& path, const Settings& settings,
                const Read& read) {
  return read_file(path, [&](const Bytes& bytes) {
    return read(decoded(bytes, settings.reading.encoding).view, data);
  });
}

Dataset read_input(const Settings& settings, const std::optional<ModelColumns>& model = {}) {
  InputOptions options = settings.reading;
  if (options.similarity || options.symmetrize)
    options.content = std::max(options.content, Content::dissimilarities);
  if (options.transpose && options.content != Content::features)
    throw InputError("--transpose is for tables of features, not for dissimilarities");
  options.model = model;
  options.numbers_only = settings.standardize_rows;
  options.keeps_text = !settings.report.empty();
  options.doubts_features = !model && settings.metric.empty();
  Dataset data =
      read_file(settings.input, [&](const Bytes& bytes) { return read_dataset(bytes, options); });
  if (!settings.labels_file.empty()) {
    data.labels = read_about(data, settings.labels_file, settings, read_labels);
  } else if (data.labels.codes.empty() && !options.labels.empty()) {
    throw InputError("dissimilarities have no column of labels. Give --labels-file");
  }
  if (!settings.known_file.empty()) {
    data.known = read_about(data, settings.known_file, settings, read_labels);
  } else if (data.known.codes.empty() && !options.known.empty()) {
    throw InputError("dissimilarities have no column of known classes. Give --known-labels-file");
  }
  return data;
}

// The centres of --centers, or any table with the model's columns.
Numbers read_centers(const Bytes& file, ModelColumns columns) {
  InputOptions options{.footer = 0, .drop_rows = {"none"}, .model = columns};
  Bytes bytes = file;
  // Without its title, the column of cluster numbers holds row names, whatever the features are.
  constexpr std::string_view title = "cluster";
  Text below{bytes.view};
  if (below.take_line().starts_with(concat(title, ',')) && below.bytes.starts_with("0,")) {
    bytes.view.remove_prefix(title.size());
    options.header = true;
    options.ignore = {"1"};
  }
  if (columns.standardize_rows) columns = {};  // the centres are profiles already
  return prepared(read_dataset(bytes, options), columns);
}

// The rows of `given` in the order of the objects, by name. Rows that are unnamed, or numbered
// otherwise than the objects, keep their order.
Numbers in_order_of(const Dataset& data, const Dataset& given) {
  std::vector<std::string> names(data.n_objects);
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = data.name(i);
  const NameIndex rows(given.names);
  const auto is_known = [&](const std::string& name) { return !rows.find(name).empty(); };
  const bool has_row_numbers =
      std::all_of(given.names.begin(), given.names.end(), read_count) &&
      std::is_sorted(given.names.begin(), given.names.end(),
                     [](auto& a, auto& b) { return read_count(a) < read_count(b); });
  if (given.names == names ||
      (has_row_numbers && !std::all_of(names.begin(), names.end(), is_known)))
    return given.values;
  std::vector<double> values;
  for (const std::string& name : names) {
    const std::span found = rows.find(name);
    if (found.size() != 1) {
      throw InputError(counted(found.size(), "row"), " have the name ", in_quotes(name),
                       ". Correct the names, or keep only the masses, in the input's order");
    }
    for (std::size_t j = 0; j < given.values.columns; ++j)
      values.push_back(given.values(found[0], j));
  }
  return Numbers::owning(std::move(values), names.size(), given.values.columns);
}

// The masses of a result file, or all columns of any other.
Numbers read_masses(const Bytes& bytes, const Dataset& data) {
  InputOptions options{.footer = 0, .drop_rows = {"none"}, .model = ModelColumns{}};
  for (const std::string& name : read_dataset(bytes, options).columns) {
    if (name.starts_with("mass_") || name == "ignorance") options.columns.push_back(name);
  }
  return in_order_of(data, read_dataset(bytes, options));
}

Numbers read_start(const Settings& settings, const Dataset& data, const ModelColumns& columns) {
  if (settings.start_file.empty()) return {};
  return read_file(settings.start_file, [&](const Bytes& bytes) {
    return settings.command == Command::fcm ? read_centers(bytes, columns)
                                            : read_masses(bytes, data);
  });
}

std::pair<std::ptrdiff_t, std::optional<std::ptrdiff_t>> cluster_range(std::string_view text,
                                                                       std::size_t n) {
  if (text.empty()) return {2, std::nullopt};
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

Problem pose_problem(const Dataset& data, const ModelColumns& columns, const Settings& settings) {
  const auto [k_min, k_max] = cluster_range(settings.clusters, data.n_objects);
  Problem problem{data,
                  data.form == Form::features ? prepared(data, columns) : Numbers{},
                  k_min,
                  k_max,
                  data.n_missing > 0,
                  read_start(settings, data, columns),
                  data.weights};
  if (problem.scans() && (problem.start.rows > 0 || !data.weights.empty())) {
    throw InputError("with sample weights or a given start, -k must be one number");
  }
  if (!data.known.codes.empty()) add_known_classes(problem, !settings.clusters.empty());
  if (!settings.must_link.empty()) {
    problem.must_link = read_about(data, settings.must_link, settings, read_object_pairs);
  }
  if (!settings.cannot_link.empty()) {
    problem.cannot_link = read_about(data, settings.cannot_link, settings, read_object_pairs);
  }
  return problem;
}

// Opened before the work, so that a bad path costs no time.
struct Outputs {
  explicit Outputs(const Settings& s)
      : files({s.input, s.model, s.labels_file, s.known_file, s.start_file, s.must_link,
               s.cannot_link}),
        result(files.open(s.output)),
        centers(files.open(s.centers)),
        report(files.open(s.report)),
        model(files.open(s.save)) {}

  // Whoever closed the stream wants no summary.
  void finish(const std::string& text) {
    files.commit();
    std::FILE* const summary = files.take_standard_output() ? stderr : stdout;
    if ((std::fputs(text.c_str(), summary) < 0 || std::fflush(summary) != 0) && errno != EBADF) {
      throw InputError("cannot print the summary");
    }
  }

  OutputFiles files;
  OutputFile* result;
  OutputFile* centers;
  OutputFile* report;
  OutputFile* model;
};

void deliver(const Settings& settings, const ReportInput& input, Outputs& out) {
  const auto& [data, clustered, metric, has_profiles, result] = input;
  if (out.result) {
    write_result(data, result, settings.top.value_or(0),
                 [&](std::string_view text) { out.result->write(text); });
  }
  if (out.centers) out.centers->write(centers_csv(data, result));
  if (out.report) {
    const std::string name = file_title(settings.input);
    out.report->write(valid_utf8(report_html(name.substr(name.rfind('/') + 1), input)));
  }
  out.finish(settings.json ? summary_json(data, result) : summary_text(result));
}

void run_fit(const Settings& settings, Outputs& out) {
  Dataset data = read_input(settings);
  const ModelColumns columns = plan_columns(data, settings, data.notes);
  const Problem problem = pose_problem(data, columns, settings);
  const BlankRows blanks(data);
  const auto method = settings.command == Command::evclus ? fit_evclus : fit_fcm;
  Fit fit = method(blanks.without(problem), settings);
  fit.result = blanks.put_back(std::move(fit.result));
  fit.result.centers = restored(fit.result.centers, columns);
  describe(data, columns, fit.result);
  if (!problem.known.empty()) fit.result.facts.push_back({"classes", class_names(problem)});
  if (out.model) out.model->write(save_model({fit.model, columns}));
  const bool has_profiles = columns.standardize_rows || settings.metric == "correlation";
  deliver(settings, {data, problem.values, settings.metric, has_profiles, fit.result}, out);
}

void run_predict(const Settings& settings, Outputs& out) {
  const Saved saved =
      read_file(settings.model, [](const Bytes& bytes) { return load_model(bytes.view); });
  const Dataset data = read_input(settings, saved.columns);
  const Numbers values = prepared(data, saved.columns);
  const BlankRows blanks(data);
  Clustering result = blanks.put_back(predict(*saved.model, blanks.without(values), settings));
  describe(data, saved.columns, result);
  const std::string metric = metric_of(*saved.model);
  const bool has_profiles = saved.columns.standardize_rows || metric == "correlation";
  deliver(settings, {data, values, metric, has_profiles, result}, out);
}

void run_demo(const Settings& settings, Outputs& out) {
  const std::string csv = demo_sample();
  const Dataset data = read_dataset({csv}, {.labels = "group"});
  std::string text(demo_introduction);
  for (const auto method : {fit_evclus, fit_fcm}) {
    Clustering result = method({data, data.values, 3, 3}, settings).result;
    describe(data, {}, result);
    text += '\n' + summary_text(result) + '\n' + last_rows_text(data, result, n_telling_rows);
    if (out.report && method == fit_evclus) {
      out.report->write(report_html("the built-in sample", {data, data.values, "", false, result}));
    }
  }
  if (out.result) out.result->write(csv);
  out.finish(text + "\nFor a file of your own: soft-cluster --help\n");
}

}  // namespace

void run_command(const Settings& settings) {
  if (settings.top == 0U) throw InputError("--top must be at least 1");
  Outputs out(settings);
  if (settings.command == Command::demo) return run_demo(settings, out);
  if (settings.command == Command::predict) return run_predict(settings, out);
  run_fit(settings, out);
}

}  // namespace tool
