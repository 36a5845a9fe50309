#include "json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "values.hpp"

namespace relent::cli {
namespace {

using Json = nlohmann::ordered_json;

// JSON has no inf or nan, so they are strings.
Json encode(double value) { return std::isfinite(value) ? Json(value) : Json(to_text(value)); }

Json encode(std::optional<double> value) { return value ? encode(*value) : Json(); }

Json encode(Interval interval) {
  return Json::array({encode(interval.lower), encode(interval.upper)});
}

Json encode(const Warning& warning) {
  Json object{{"code", warning.code}, {"message", warning.message}};
  if (warning.pair) {
    object["pair"] = *warning.pair;
  }
  return object;
}

Json encode(const FamilyDescription& family) {
  return {{"name", family.name}, {"signature", family.signature}, {"aliases", family.aliases}};
}

Json encode(const StudyRow& row) {
  return {
      {"method", row.method},     {"n_samples", row.n_samples},       {"bias", encode(row.bias)},
      {"rmse", encode(row.rmse)}, {"coverage", encode(row.coverage)}, {"seconds", row.seconds}};
}

/// A standard error, in the shape of its parameter, with null where there is none.
Json encode_error(const ParameterValue& error) {
  if (error.kind() == ParameterValue::Kind::number) {
    return std::isnan(error.number()) ? Json() : encode(error.number());
  }
  Json items = Json::array();
  if (error.kind() == ParameterValue::Kind::vector) {
    std::ranges::transform(error.vector(), std::back_inserter(items), encode_error);
  } else {
    std::ranges::transform(error.matrix(), std::back_inserter(items), encode_error);
  }
  return items;
}

Json encode(const Fitted& fit) {
  Json errors = Json::object();
  for (const auto& [path, error] : fit.std_errors) {
    errors[path] = encode_error(error);
  }
  return {{"spec", fit.distribution.spec()},
          {"log_likelihood", encode(fit.log_likelihood)},
          {"aic", encode(fit.aic())},
          {"n_free", fit.n_free},
          {"std_errors", errors}};
}

Json encode(const EstimateWithPValue& estimate) {
  return {{"value", encode(estimate.value())},
          {"std_error", encode(estimate.std_error())},
          {"interval", encode(estimate.interval())},
          {"p_value", estimate.p_value()}};
}

/// Without `as_array`, there must be one item, which is written without brackets.
template <class Item>
Json encode(const std::vector<Item>& items, bool as_array = true) {
  if (!as_array) {
    return encode(items.front());
  }
  Json array = Json::array();
  for (const Item& item : items) {
    array.push_back(encode(item));
  }
  return array;
}

Json encode_columns(const std::vector<ColumnEstimate>& columns) {
  Json array = Json::array();
  for (const ColumnEstimate& column : columns) {
    Json object{{"name", column.name}};
    object.update(encode(column.estimate));
    object["adjusted_p_value"] = column.adjusted_p_value;
    object["warnings"] = encode(column.estimate.warnings());
    array.push_back(object);
  }
  return array;
}

// A warning may hold a path, which need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Adds a later member to the text of an object, an item at a time. A tree of a million items would
/// take several times the memory of their text.
template <class Item>
void append(std::string& text, std::string_view key, const std::vector<Item>& items,
            bool as_array) {
  text.append(",\"").append(key).append(as_array ? "\":[" : "\":");
  for (const Item& item : items) {
    text.append(&item == items.data() ? "" : ",").append(dump(encode(item)));
  }
  text.append(as_array ? "]" : "");
}

}  // namespace

std::string to_json(std::string_view name, const Estimate& estimate,
                    const std::vector<Warning>& file_warnings) {
  std::vector<Warning> warnings = estimate.warnings();
  warnings.insert(warnings.end(), file_warnings.begin(), file_warnings.end());
  const bool per_pair = estimate.reduction() == Reduction::none;
  std::string text = R"({"divergence":)" + dump(name);
  append(text, "value", estimate.values(), per_pair);
  append(text, "std_error", estimate.std_errors(), per_pair);
  append(text, "interval", estimate.intervals(), per_pair);
  text += R"(,"method":)" + dump(to_string(estimate.method())) + R"(,"n_samples":)" +
          dump(estimate.n_samples()) + R"(,"seed":)" + dump(estimate.seed());
  append(text, "warnings", warnings, true);
  if (!estimate.note().empty()) {
    text += R"(,"note":)" + dump(estimate.note());
  }
  text += "}\n";
  return text;
}

std::string to_json(const EstimateWithPValue& estimate, const std::vector<ColumnEstimate>& columns,
                    const std::vector<Warning>& file_warnings) {
  Json object = Json::parse(to_json("mi", estimate, file_warnings));
  object["p_value"] = estimate.p_value();
  if (!columns.empty()) {
    object["columns"] = encode_columns(columns);
  }
  return dump(object) + "\n";
}

std::string to_json(const Divergence& divergence, const Comparison& comparison,
                    const std::vector<Warning>& file_warnings) {
  std::vector<Warning> warnings = comparison.joint.warnings();
  warnings.insert(warnings.end(), file_warnings.begin(), file_warnings.end());
  return dump({{"divergence", divergence.name()},
               {"seed", comparison.joint.seed()},
               {"warnings", encode(warnings)},
               {"joint", encode(comparison.joint)},
               {"columns", encode_columns(comparison.columns)}}) +
         "\n";
}

std::string to_json(std::string_view name, const Approximation& approximation) {
  Json object = Json::parse(to_json(name, approximation.estimate, {}));
  object["spec"] = approximation.distribution.spec();
  return dump(object) + '\n';
}

std::string to_json(std::string_view name, const Study& study) {
  Json rates = Json::object();
  for (const StudyRate& rate : study.rates) {
    rates[rate.method] = encode(rate.rate);
  }
  const Json object{{"divergence", name},
                    {"reference", encode(study.reference.value())},
                    {"reference_error", encode(study.reference.std_error())},
                    {"reference_method", to_string(study.reference.method())},
                    {"reference_samples", study.reference.n_samples()},
                    {"reference_warnings", encode(study.reference.warnings())},
                    {"rows", encode(study.rows)},
                    {"rates", rates},
                    {"repeats", study.repeats},
                    {"seed", study.seed},
                    {"warnings", encode(study.warnings)}};
  return object.dump() + "\n";
}

std::string to_json(const std::vector<Fitted>& fits) { return encode(fits).dump() + "\n"; }

std::string to_json(const Description& description) {
  const bool multivariate = description.support.size() > 1;
  Json object{{"spec", description.spec}, {"support", encode(description.support, multivariate)}};
  for (const Description::Moment& moment : description.moments) {
    object[std::string(moment.name)] = encode(moment.values, multivariate);
  }
  object["entropy"] = encode(description.entropy);
  return object.dump() + "\n";
}

std::string to_json(const std::vector<FamilyDescription>& all) { return encode(all).dump() + "\n"; }

}  // namespace relent::cli
