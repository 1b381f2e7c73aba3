"""Decision tables: columns to integer codes, roles, bins and missing values."""
