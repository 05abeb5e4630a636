"""The built-in data sets. Importing this package registers them."""
