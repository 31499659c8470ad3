"""The Processing provider and its algorithms. Their names are a promise to users' models."""
