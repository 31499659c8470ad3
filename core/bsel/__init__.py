"""The Bayesian spatially expanded logistic model (BSEL) of Ruete and Leynaud (2015)."""
