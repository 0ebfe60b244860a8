function [coeff, score, latent] = eig_cov(X)
  % PCA as textbooks write it, in MATLAB or Octave. eig returns ascending eigenvalues.
  [coeff, D] = eig(cov(X));
  score = (X - mean(X, 1)) * coeff;
  latent = diag(D);
end
