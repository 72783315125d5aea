"""The default method on the sparse path: Bayesian matrix factorisation by Gibbs sampling. It needs torch and SciPy.

    z_ij = a_i + b_j + u_i . v_j + noise_ij

It follows Salakhutdinov and Mnih 2008, "Bayesian probabilistic matrix factorization using Markov chain Monte Carlo",
with a prior mean that is a regression on each line's features (prior.py) and noise that differs by row, by column and
by cell (noise.py). Lines are drawn from their normal equations (regression.py), or for many ratings by conjugate
gradients (conjugate.py). Start at fit.py.

A side's parameters are (1 + rank, lines) in single precision, the effects first. Lists of two hold the rows' array and
then the columns'.
"""
