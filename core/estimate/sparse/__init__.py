"""Tables too large to hold densely: work and memory follow the known cells, never rows times columns."""
