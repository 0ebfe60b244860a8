function [coeff, latent, explained] = pcacov_of_data(X)
  % pcacov takes a covariance matrix, not data.
  [coeff, latent, explained] = pcacov(cov(X));
end
