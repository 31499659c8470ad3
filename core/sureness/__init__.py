"""How far an evaluation can be trusted."""
