"""The paper's simulation, and the example made from it."""
