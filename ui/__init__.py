"""The dock and its widgets. They show what the core computes, and do no arithmetic."""
