name: sdm-evaluator-bsel-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - numpyro
  - arviz
