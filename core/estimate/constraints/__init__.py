"""Make a fit's estimates obey what else is known, on either path: limits, totals, products, symmetry and order."""
