// An adapter for Armadillo's princomp. To use it as a template, change `greeting` and `answer`.
// See docs/protocol.md. It needs nlohmann's JSON and Boost's base64, which are headers only.
#include <armadillo>
#include <boost/beast/core/detail/base64.hpp>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

using json = nlohmann::json;
namespace base64 = boost::beast::detail::base64;

// Armadillo stores columns and the protocol rows, hence the transposes.
arma::mat decode(const json& array) {
  const std::string text = array["data"];
  std::string bytes(base64::decoded_size(text.size()), '\0');
  base64::decode(bytes.data(), text.data(), text.size());
  arma::mat columns(array["shape"][1].get<arma::uword>(), array["shape"][0].get<arma::uword>());
  bytes.copy(reinterpret_cast<char*>(columns.memptr()), columns.n_elem * sizeof(double));
  return columns.t();
}

json encode(const arma::mat& values) {
  const arma::mat rows = values.t();
  std::string text(base64::encoded_size(rows.n_elem * sizeof(double)), '\0');
  base64::encode(text.data(), rows.memptr(), rows.n_elem * sizeof(double));
  return {{"dtype", "float64"}, {"shape", {values.n_rows, values.n_cols}}, {"data", text}};
}

json greeting() {
  return {{"protocol", 1}, {"versions", {{"armadillo", arma::arma_version::as_string()}}}};
}

json answer(const arma::mat& X) {
  arma::mat coeff, score;
  arma::vec latent, tsquared;
  if (!arma::princomp(coeff, score, latent, tsquared, X)) {
    throw std::runtime_error("princomp: the decomposition failed");
  }
  return {{"components", encode(coeff)},
          {"scores", encode(score)},
          {"variances", encode(latent)},
          {"t_squared", encode(tsquared)}};
}

int main() {
  std::ios::sync_with_stdio(false);
  std::string line;
  std::getline(std::cin, line);  // The hello, of which nothing is needed.
  std::cout << greeting() << std::endl;
  while (std::getline(std::cin, line)) {
    const json request = json::parse(line);
    json reply = {{"id", request["id"]}};
    try {
      reply["outputs"] = answer(decode(request["X"]));
    } catch (const std::exception& error) {
      reply["error"] = error.what();
    }
    std::cout << reply << std::endl;
  }
}
