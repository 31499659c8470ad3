"""A map's skill at every threshold, and the rules that choose one."""
